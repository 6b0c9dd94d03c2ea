// Translates one SELECT's expressions, and what follows its grouping.

#include "SQL/SelectBuilder.h"

#include "SQL/GraphBuilder.h"
#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

SelectBuilder::SelectBuilder(GraphBuilder &graph, SubplanBuilder &owner,
                             const Select &select)
    : graph(graph), owner(owner), query(graph.query), select(select),
      scope(graph.getScope(select)), b(owner.b) {
  addFirstTable();
  for (size_t table = 1; table < select.tables.size(); ++table)
    addJoin(table);
  addFilters();
  addKeys();
  // What a `*` stands for may be of any type, as long as nothing reads it. The
  // rest is checked now, which also keeps nested SELECTs off one stack.
  for (const Output &output : scope.getOutputs())
    if (!scope.isFromStar(output))
      evaluateOutput(*output.value);
}

//===----------------------------------------------------------------------===//
// Expressions
//===----------------------------------------------------------------------===//

Term SelectBuilder::evaluateRows(const Expr &expr, StringRef clause) {
  if (const Expr *call = scope.get(expr).aggregate)
    query.fail(ErrorCode::InvalidPlan, call->at,
               "expected no aggregate in " + clause + ", got " + call->text);
  return evaluate(expr, Rows);
}

Term SelectBuilder::aggregate(const Expr &call) {
  bool hasOrder = call.folds(Encoding::Packed);
  std::vector<Term> arguments;
  for (const Expr *operand : call.operands) {
    bool isPair =
        hasOrder && !arguments.empty() && operand->kind == Expr::Kind::Tuple;
    if (isPair)
      for (const Expr *part : operand->operands)
        arguments.push_back(evaluateRows(*part, "another"));
    else
      arguments.push_back(evaluateRows(*operand, "another"));
  }
  // With `where` on the left, the passes see that a filter only narrows it.
  Value selected = where;
  if (call.filter) {
    Value filter = b.emitCondition(evaluateRows(*call.filter, "FILTER"));
    selected = where ? b.create<AndOp>(where, filter) : filter;
  }
  b.at = call.at;
  return buildAggregate(b, call, arguments, by, selected);
}

Term SelectBuilder::compute(const Expr &expr, Domain domain) {
  if (domain == Groups)
    if (std::optional<Term> label = findLabel(expr))
      return *label;
  if (expr.isAggregate())
    return aggregate(expr);
  if (expr.function == Function::Grouping)
    return buildGrouping(expr);
  if (expr.kind != Expr::Kind::Column) {
    std::vector<Term> operands;
    for (const Expr *operand : expr.operands)
      operands.push_back(evaluate(*operand, domain));
    b.at = expr.at;
    return buildExpression(b, expr, operands);
  }

  const Binding &binding = scope.get(expr);
  if (binding.field && domain == Rows) {
    Term term = read(expr, *binding.field);
    if (Value link = sources[binding.field->table].link)
      term.column = b.create<GatherOp>(term.column, link);
    return term;
  }
  if (!binding.aliased)
    query.fail(ErrorCode::InvalidPlan, expr.at,
               "expected the column '" + expr.text +
                   "' in GROUP BY, or inside an aggregate");
  return evaluate(*binding.aliased, domain);
}

Term SelectBuilder::evaluate(const Expr &expr, Domain domain) {
  if (auto found = terms[domain].find(&expr); found != terms[domain].end())
    return found->second;
  b.at = expr.at;
  Term term = compute(expr, domain);
  // An alias of a literal stays that literal.
  if (expr.kind != Expr::Kind::Column || term.form == Term::Form::Column)
    term.source = &expr;
  if (!expr.operands.empty() || expr.kind == Expr::Kind::Column)
    terms[domain].try_emplace(&expr, term);
  return term;
}

Term SelectBuilder::evaluateOutput(const Expr &expr) {
  return evaluate(expr, scope.groups() ? Groups : Rows);
}

Term SelectBuilder::getOutput(size_t output) {
  return evaluateOutput(*scope.getOutputs()[output].value);
}

//===----------------------------------------------------------------------===//
// The result
//===----------------------------------------------------------------------===//

static IntegerAttr readLimit(TermBuilder &b, const Expr *limit) {
  if (!limit)
    return {};
  int64_t rows = 0;
  if (limit->kind != Expr::Kind::Number ||
      limit->text.find_first_of(".e") != std::string::npos)
    b.query.refuse(limit->at, "a LIMIT that is not a whole number");
  if (StringRef(limit->text).getAsInteger(10, rows) || rows < 0)
    b.query.fail(ErrorCode::InvalidPlan, limit->at,
                 "expected a LIMIT from 0 to 2^63 - 1, got " + limit->text);
  return b.ops.getI64IntegerAttr(rows);
}

void SelectBuilder::addResultClauses() {
  if (!scope.groups())
    having = where;
  else if (select.having)
    having = b.emitCondition(evaluate(*select.having, Groups));
  for (const Ordering &ordering : select.order) {
    if (ordering.value)
      order.push_back(b.emit(
          evaluateOutput(scope.findOutput(*ordering.value, /*byName=*/true))));
    else
      for (size_t output = 0; output < scope.getOutputs().size(); ++output)
        order.push_back(b.emit(getOutput(output)));
    descending.resize(order.size(), ordering.isDescending);
    nullsFirst.resize(order.size(), ordering.hasNullsFirst);
  }
  limit = readLimit(b, select.limit);
}

ResultOp SelectBuilder::addResult(ArrayRef<Value> columns,
                                  ArrayRef<StringRef> names) {
  auto getFlags = [&](ArrayRef<bool> flags) {
    return flags.empty() ? nullptr : b.ops.getDenseBoolArrayAttr(flags);
  };
  Value groups;
  if (scope.groups())
    groups = b.create<GroupOp>(Kind::Count, ValueRange(), by, where, nullptr);
  ++graph.opCount;
  return b.ops.create<ResultOp>(
      b.ops.getUnknownLoc(), columns, b.ops.getStrArrayAttr(names), groups,
      having, order, getFlags(descending), getFlags(nullsFirst), limit);
}
