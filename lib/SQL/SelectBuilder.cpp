// Translates one SELECT's expressions.

#include "SQL/SelectBuilder.h"

#include "Planning/Describe.h"
#include "SQL/GraphBuilder.h"
#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

SelectBuilder::SelectBuilder(GraphBuilder &graph, SubplanBuilder &owner,
                             const Select &select)
    : graph(graph), owner(owner), query(graph.query), select(select),
      scope(graph.scopes.get(select)), b(owner.b),
      sources(select.tables.size()) {
  const JoinOrder &order = graph.getJoinOrder(select);
  addFirstTable(order.first);
  for (const Join &join : order.joins)
    addJoin(join);
  addFilters(order);
  addKeys();
}

/// Doing this early also keeps nested SELECTs off one stack.
void SelectBuilder::addOutputs() {
  for (const Output &output : scope.getOutputs())
    if (!scope.isFromStar(output))
      evaluateOutput(*output.value);
}

SubplanBuilder &SelectBuilder::getLate() {
  if (!late) {
    late = &graph.addSubplan(owner.op.getName(), owner.mayReadFact,
                             select.isDistinct, b.at);
    owner.op.setName("groups");
    late->addTable(owner);
  }
  return *late;
}

bool SelectBuilder::isLate(const Term &term) const {
  return late && term.column &&
         Value(term.column).getParentBlock() == late->op.getBody();
}

Term SelectBuilder::bringToLast(const Term &term) {
  if (!late || term.form != Term::Form::Column || isLate(term))
    return term;
  Value &column = brought[term.column];
  if (!column)
    column = late->read(owner, late->op.getBody()->getArgument(0),
                        owner.addColumn(fold::describe(term.column), term))
                 .column;
  return term.movedTo(column);
}

Term SelectBuilder::evaluateRows(const Expr &expr, StringRef clause) {
  if (const Expr *call = scope.get(expr).aggregate)
    query.fail(ErrorCode::InvalidPlan, call->at,
               "expected no aggregate in " + clause + ", got " + call->text);
  return b.settle(evaluate(expr, Rows));
}

Aggregate SelectBuilder::evaluateArguments(const Expr &call) {
  Aggregate aggregate{.call = call, .by = by, .where = where};
  for (const Expr *operand : call.operands) {
    bool isPair = call.folds(Encoding::Packed) && !aggregate.arguments.empty();
    if (operand->kind != Expr::Kind::Tuple || (!isPair && !call.isCount())) {
      aggregate.arguments.push_back(evaluateRows(*operand, "another"));
      continue;
    }
    std::vector<Term> parts;
    for (const Expr *part : operand->operands)
      parts.push_back(evaluateRows(*part, "another"));
    if (isPair)
      llvm::append_range(aggregate.arguments, parts);
    else
      aggregate.arguments.push_back(b.call("tuple_with_nulls", parts));
  }
  for (const Ordering &ordering : call.order)
    aggregate.order.push_back({evaluateRows(*ordering.value, "another"),
                               ordering.isDescending.value_or(false),
                               ordering.hasNullsFirst.value_or(false)});
  if (call.filter)
    aggregate.where =
        b.narrow(where, b.emitCondition(evaluateRows(*call.filter, "FILTER")));
  b.at = call.at;
  checkAggregate(b, aggregate);
  return aggregate;
}

Term SelectBuilder::compute(const Expr &expr, Domain domain) {
  if (domain == Groups)
    if (std::optional<Term> label = findLabel(expr))
      return *label;
  if (expr.isAggregate()) {
    Aggregate aggregate = evaluateArguments(expr);
    if (needsSideTable(aggregate))
      return linkToSideTable(aggregate);
    std::optional<Term> folded = buildAggregate(b, aggregate);
    return folded ? *folded : linkToPick(expr);
  }
  if (expr.function == Function::Grouping)
    return buildGrouping(expr);
  if (expr.select)
    return buildSubquery(expr, domain);
  if (expr.kind != Expr::Kind::Column) {
    std::vector<Term> operands;
    for (const Expr *operand : expr.operands)
      operands.push_back(evaluate(*operand, domain));
    bool comesLate =
        llvm::any_of(operands, [&](const Term &term) { return isLate(term); });
    if (comesLate)
      for (Term &operand : operands)
        operand = bringToLast(operand);
    TermBuilder &host = comesLate ? late->b : b;
    host.at = expr.at;
    return buildExpression(host, expr, operands);
  }

  const Binding &binding = scope.get(expr);
  if (binding.field && domain != Groups)
    return domain == Rows ? readJoined(expr, *binding.field)
                          : read(expr, *binding.field);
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
  if (!expr.operands.empty() || expr.select || expr.kind == Expr::Kind::Column)
    terms[domain].try_emplace(&expr, term);
  return term;
}

Term SelectBuilder::evaluateOutput(const Expr &expr) {
  return evaluate(expr, scope.groups() ? Groups : Rows);
}

Term SelectBuilder::getOutput(size_t output) {
  return evaluateOutput(*scope.getOutputs()[output].value);
}
