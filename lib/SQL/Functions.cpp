// Builds a call of any function in the table.

#include "SQL/Operators.h"
#include "Support/Names.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::sql;

void sql::checkArguments(TermBuilder &b, const Expr &call, size_t fewest,
                         size_t most) {
  size_t actual = call.operands.size();
  if (actual >= fewest && actual <= most)
    return;
  size_t expected = actual < fewest ? fewest : most;
  StringRef bound = fewest == most    ? ""
                    : actual < fewest ? "at least "
                                      : "at most ";
  b.query.fail(ErrorCode::InvalidPlan, call.at,
               "expected " + bound + Twine(expected) + " argument" +
                   (expected == 1 ? "" : "s") + " for " + call.text + ", got " +
                   Twine(actual));
}

/// An omitted literal is 0 or empty.
static Attribute readLiteral(TermBuilder &b, LiteralKind kind,
                             const Term *argument) {
  if (argument && argument->form == Term::Form::Column)
    b.refuse("a pattern, format or option that is not a constant");
  if (kind == LiteralKind::Text) {
    if (!argument)
      return b.ops.getStringAttr("");
    Term text = b.asText(*argument);
    if (!text.isString())
      b.mismatch(text, "a string");
    return text.text;
  }
  if (argument && !(argument->isConstant() && argument->isInteger() &&
                    argument->stored.isSignedIntN(32)))
    b.mismatch(*argument, "a small integer");
  return b.ops.getI64IntegerAttr(argument ? argument->stored.getSExtValue()
                                          : 0);
}

static Term readOperand(TermBuilder &b, TypeClass takes, const Term &argument) {
  Term operand = takes == TypeClass::Text ? b.asText(argument) : argument;
  if (operand.isNull() && !belongsTo(operand.type, takes))
    for (const ColumnType &type : {kText, kDate, kInt64})
      if (belongsTo(type, takes))
        operand.type = type;
  if (!belongsTo(operand.type, takes))
    b.mismatch(operand, describe(takes));
  return operand;
}

Term sql::buildFunction(TermBuilder &b, StringRef name, Terms arguments) {
  const ScalarFunction &function = *findScalarFunction(name);
  if (arguments.size() == 1 && arguments[0].isNull() && function.result)
    return {.type = *function.result};
  size_t count =
      function.literals.empty() ? arguments.size() : function.operands.size();
  std::vector<Term> operands;
  for (auto [index, argument] : llvm::enumerate(arguments.take_front(count)))
    operands.push_back(
        readOperand(b, function.getOperandClass(index), argument));
  SmallVector<Attribute> literals;
  for (auto [index, kind] : llvm::enumerate(function.literals))
    literals.push_back(readLiteral(b, kind,
                                   count + index < arguments.size()
                                       ? &arguments[count + index]
                                       : nullptr));

  // A formula computes as arithmetic does.
  if (function.formula) {
    ColumnType common = b.unify(operands);
    if (belongsTo(common, TypeClass::Integer) && common.bits < 64)
      common = kInt64;
    for (Term &operand : operands)
      operand = b.convert(operand, common);
  }
  return b.call(name, operands, literals);
}

Term sql::buildCall(TermBuilder &b, const Expr &call, Terms given) {
  StringRef name = call.scalar->name;
  if (name == "time_bucket" && given.size() > 2)
    b.refuse("time_bucket with " + Twine(given.size()) + " arguments");
  auto [fewest, most] = call.scalar->countArguments();
  checkArguments(b, call, fewest, most);
  std::vector<Term> arguments;
  for (const Term &argument : given)
    arguments.push_back(isAmong(name, "time_bucket date_add") ? argument
                        : name.starts_with("concat") ? buildText(b, argument)
                                                     : b.settle(argument));
  if (name == "mod")
    return buildArithmetic(b, "%", arguments[0], arguments[1]);
  for (auto rewrite : {rewriteChoice, rewriteRounding, rewriteTime})
    if (std::optional<Term> rewritten = rewrite(b, name, arguments))
      return *rewritten;
  return buildFunction(b, name, arguments);
}
