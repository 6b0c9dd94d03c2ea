// Translates a SELECT's tables, joins and filter.

#include "SQL/GraphBuilder.h"
#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

/// Returns a column over the rows of its own table.
Term SelectBuilder::read(const Expr &name, Field field) {
  const Source &source = sources[field.table];
  if (source.subplan)
    return owner.read(*source.subplan, source.table, field.column);
  if (source.inlined) {
    Term term = b.settle(source.inlined->getOutput(field.column));
    // As a column, a number no longer takes its type from its neighbours.
    return term.isConstant() || term.isNull()
               ? Term::of(term.type, b.emit(term))
               : term;
  }

  const Schema &schema =
      b.catalog.schemas.at(select.tables[field.table].number);
  const std::string &column = schema.names[field.column];
  const Schema::Type &type = schema.types[field.column];
  if (type.isLacking)
    query.fail(ErrorCode::PlanMismatch, name.at,
               "the state cannot answer this: it has no key, filter or fold of "
               "the column '" +
                   column + "'");
  if (!type.usable)
    query.refuse(name.at,
                 type.reason.empty()
                     ? "the type " + type.name + " of the column '" + column +
                           "'"
                     : "a column of such values (" + type.reason + ")");
  Term term =
      Term::of(*type.usable, b.create<ColumnOp>(b.getColumn(*type.usable),
                                                source.table, column));
  term.reason = type.reason;
  return term;
}

Term SelectBuilder::readJoined(const Expr &name, Field field) {
  const Source &source = sources[field.table];
  Term term = read(name, field);
  if (source.link)
    term = term.movedTo(b.create<GatherOp>(term.column, source.link));
  return source.matches ? b.nullUnless(term, source.matches) : term;
}

void SelectBuilder::addFirstTable(size_t table) {
  const TableRef &first = select.tables[table];
  Source &source = sources[table];
  if (!first.select) {
    Value fact = owner.groups && owner.mayReadFact ? graph.findFactTable(first)
                                                   : nullptr;
    owner.phase = fact ? Phase::Base : Phase::Joined;
    source.table = owner.op.addTable(fact ? fact : graph.addJoinedTable(first));
    return;
  }
  // The order of rows is nothing to a grouping.
  const Select &inner = *first.select;
  if (!graph.scopes.get(inner).groups() && !inner.isDistinct && !inner.limit &&
      !inner.offset && !inner.firstPerKeys &&
      (inner.order.empty() || owner.groups)) {
    source.inlined = std::make_unique<SelectBuilder>(graph, owner, inner);
    source.inlined->addOutputs();
    filters = source.inlined->filters;
    return;
  }
  source.subplan = &graph.getSubplan(inner, first.alias, owner.mayReadFact);
  source.table = owner.addTable(*source.subplan);
}

void SelectBuilder::addJoin(const Join &join) {
  const TableRef &joined = select.tables[join.table];
  Source &source = sources[join.table];
  // The fact rows are read once, so only what comes after that can join to
  // them.
  if (joined.select)
    source.subplan = &graph.getSubplan(*joined.select, joined.alias,
                                       owner.phase == Phase::Later);
  source.table = source.subplan
                     ? owner.addTable(*source.subplan)
                     : owner.op.addTable(graph.addJoinedTable(joined));

  std::vector<Term> near, far;
  for (const Join::Key &key : join.keys) {
    near.push_back(evaluateRows(*key.near, "ON"));
    far.push_back(b.settle(evaluate(*key.far, JoinedRows)));
    b.at = key.test->at;
  }
  // A row that a test of its own columns rules out may repeat a key.
  std::vector<const Expr *> others;
  for (const Expr *test : join.tests) {
    const Binding &binding = scope.get(*test);
    if (far.empty() || binding.tables.count() != 1 ||
        !binding.tables[join.table] || binding.hasSubquery || binding.aggregate)
      others.push_back(test);
    else
      far[0] =
          b.nullUnless(far[0], b.emitCondition(evaluate(*test, JoinedRows)));
  }
  source.link = far.empty() ? owner.linkToOnlyRow(*source.subplan, source.table)
                            : buildLink(b, near, far);
  if (others.empty())
    return;
  source.matches =
      b.combine<AndOp>(llvm::map_to_vector(others, [&](const Expr *test) {
        return b.emitCondition(evaluateRows(*test, "ON"));
      }));
}

void SelectBuilder::addFilters(const JoinOrder &order) {
  // Only the main SELECT is sure that what it computes will be used.
  bool isMain = &select == &query.getMain();
  for (const Join &join : order.joins) {
    bool isOptional = scope.isOptional(join.table);
    if (isOptional && isMain && scope.isUsed(join.table))
      continue;
    Value matched = b.create<IsValidOp>(sources[join.table].link);
    // A repeated key would repeat rows, so even an unused join must look.
    filters.push_back(isOptional
                          ? b.create<OrOp>(matched, b.create<NotOp>(matched))
                          : matched);
  }
  for (const Expr *test : order.filters)
    filters.push_back(b.emitCondition(evaluateRows(*test, "WHERE or ON")));
  if (!filters.empty())
    where = b.combine<AndOp>(filters);
}
