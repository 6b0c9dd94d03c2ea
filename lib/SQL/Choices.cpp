// Builds CASE, and the functions that choose one of their arguments.

#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

Term sql::buildChoice(TermBuilder &b, ArrayRef<Value> conditions,
                      Terms results) {
  ColumnType type = b.unify(results);
  if (!type.isBytes()) {
    Value chosen = b.emit(results.back(), type);
    for (size_t i = conditions.size(); i--;)
      chosen =
          b.create<SelectOp>(conditions[i], b.emit(results[i], type), chosen);
    return Term::of(type, chosen);
  }
  Term chosen = b.convert(b.asText(results.back()), type);
  for (size_t i = conditions.size(); i--;) {
    Term arm = b.convert(b.asText(results[i]), type);
    chosen = chosen.isNull()
                 ? b.nullUnless(arm, conditions[i])
                 : b.call("select", {Term::mask(conditions[i]), arm, chosen});
  }
  return chosen;
}

Term sql::buildCase(TermBuilder &b, Terms operands) {
  SmallVector<Value> conditions;
  std::vector<Term> results;
  for (; operands.size() > 1; operands = operands.drop_front(2)) {
    conditions.push_back(b.emitCondition(operands[0]));
    results.push_back(operands[1]);
  }
  results.push_back(operands.front());
  return buildChoice(b, conditions, results);
}

/// Returns the value that beats the others by `symbol`. Any value beats null.
static Term buildExtreme(TermBuilder &b, StringRef symbol, Terms values) {
  ColumnType type = b.unify(values);
  Term best = b.convert(values[0], type);
  for (const Term &value : values.drop_front()) {
    Term other = b.convert(value, type);
    Value beats = buildComparison(b, symbol, other, best);
    Value wins = b.create<OrOp>(beats, b.create<NotOp>(buildIsValid(b, best)));
    best = buildChoice(b, wins, {other, best});
  }
  return best;
}

std::optional<Term> sql::rewriteChoice(TermBuilder &b, StringRef name,
                                       Terms x) {
  if (name == "coalesce") {
    auto conditions =
        llvm::map_to_vector(x.drop_back(), [&](const Term &operand) {
          return buildIsValid(b, operand);
        });
    return buildChoice(b, conditions, x);
  }
  if (name == "if")
    return buildCase(b, x);
  if (name == "nullif")
    return buildChoice(
        b,
        buildComparison(b, "=", x[0],
                        x[0].type.isBytes() ? b.asText(x[1]) : x[1]),
        {Term(), x[0]});
  if (name == "greatest" || name == "least")
    return buildExtreme(b, name == "least" ? "<" : ">", x);
  return std::nullopt;
}
