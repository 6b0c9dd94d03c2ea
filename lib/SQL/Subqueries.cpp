// Translates the subqueries in expressions, as links to their results.

#include "SQL/GraphBuilder.h"
#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

namespace {
/// A subquery's result, linked by its last columns.
class LinkedResult {
public:
  LinkedResult(GraphBuilder &graph, SubplanBuilder &host, const Select &select,
               ArrayRef<Term> keys)
      : host(host), producer(graph.getSubplan(select, "subquery",
                                              host.phase == Phase::Later)),
        table(host.findOrAddTable(producer)) {
    size_t width = graph.scopes.get(select).getOutputs().size();
    std::vector<Term> targets;
    for (size_t column = width - keys.size(); column < width; ++column)
      targets.push_back(host.read(producer, table, column));
    link = keys.empty() ? host.linkToOnlyRow(producer, table)
                        : buildLink(host.b, keys, targets);
  }

  Value hasRow() const { return host.b.create<IsValidOp>(link); }
  Term getValue() const {
    Term value = host.read(producer, table, 0);
    return Term::of(value.type, host.b.create<GatherOp>(value.column, link));
  }

private:
  SubplanBuilder &host;
  SubplanBuilder &producer;
  Value table, link;
};
} // namespace

Term SelectBuilder::buildSubquery(const Expr &expr, Domain domain) {
  const Subquery &subquery = *scope.get(expr).subquery;
  SubplanBuilder &host = domain == Groups ? getLate() : owner;
  TermBuilder &own = host.b;
  std::vector<Term> operands;
  for (const Expr *operand : llvm::concat<const Expr *const>(
           llvm::to_vector_of<const Expr *>(expr.operands),
           subquery.outerKeys)) {
    Term term = b.settle(evaluate(*operand, domain));
    operands.push_back(domain == Groups ? bringToLast(term) : term);
  }
  own.at = expr.at;
  LinkedResult rows(graph, host, *subquery.rows, operands);

  if (expr.kind == Expr::Kind::Subquery) {
    Term value = rows.getValue();
    if (!subquery.ifEmpty && !subquery.isZeroIfEmpty)
      return value;
    Term otherwise =
        subquery.ifEmpty
            ? LinkedResult(graph, host, *subquery.ifEmpty, {}).getValue()
            : Term::constant(kInt64, wide(0));
    return buildChoice(own, rows.hasRow(), {value, otherwise});
  }
  // A filter treats null as false.
  Value isFound = rows.hasRow();
  if (expr.kind == Expr::Kind::Exists ||
      llvm::is_contained(
          getConjuncts(domain == Groups ? select.having : select.where), &expr))
    return Term::mask(isFound);

  // That is null if there are no values.
  Value hasNull = LinkedResult(graph, host, *subquery.nulls,
                               ArrayRef(operands).drop_front())
                      .getValue()
                      .column;
  Value isMissing = own.create<NotOp>(buildIsValid(own, operands[0]));
  Value hasValues = own.create<IsValidOp>(hasNull);
  Value isUnknown =
      own.create<OrOp>(hasNull, own.create<AndOp>(isMissing, hasValues));
  return Term::mask(own.create<NullIfOp>(
      isFound, own.create<AndOp>(isUnknown, own.create<NotOp>(isFound))));
}
