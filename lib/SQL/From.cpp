// Translates a SELECT's tables, joins and filter.

#include "SQL/GraphBuilder.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

/// Returns a column over the rows of its own table.
Term SelectBuilder::read(const Expr &name, Field field) {
  const Source &source = sources[field.table];
  auto readColumn = [&](const ColumnType &type, StringRef column) {
    Term term = Term::of(
        type, b.create<ColumnOp>(b.getColumn(type), source.table, column));
    term.source = &name;
    return term;
  };
  if (source.subplan)
    return readColumn(source.subplan->getColumn(field.column).type,
                      source.subplan->names[field.column]);
  if (source.inlined) {
    Term term = source.inlined->getOutput(field.column);
    // As a column, a number no longer takes its type from its neighbours.
    return term.isConstant() || term.isNull()
               ? Term::of(term.type, b.emit(term))
               : term;
  }

  const Schema &schema =
      b.catalog.schemas.at(select.tables[field.table].number);
  const std::string &column = schema.names[field.column];
  const Schema::Type &type = schema.types[field.column];
  if (!type.usable)
    query.refuse(name.at,
                 type.reason.empty()
                     ? "the type " + type.name + " of the column '" + column +
                           "'"
                     : "a column of such values (" + type.reason + ")");
  Term term = readColumn(*type.usable, column);
  term.reason = type.reason;
  return term;
}

void SelectBuilder::addFirstTable() {
  const TableRef &first = select.tables[0];
  Source &source = sources.emplace_back();
  if (!first.select) {
    if (!owner.groups && !graph.plan.getBody()->getNumArguments())
      query.refuse(select.outputs.front().value->at,
                   "returning or limiting the rows of the fact table '" +
                       first.name.text +
                       "', with no aggregate and no GROUP BY,");
    Value fact = owner.groups && owner.mayReadFact ? graph.findFactTable(first)
                                                   : nullptr;
    owner.phase = fact ? Phase::Base : Phase::Joined;
    source.table = owner.op.addTable(fact ? fact : graph.addJoinedTable(first));
    return;
  }
  // The order of rows is nothing to a grouping.
  const Select &inner = *first.select;
  if (!graph.getScope(inner).groups() && !inner.limit &&
      (inner.order.empty() || owner.groups)) {
    source.inlined = std::make_unique<SelectBuilder>(graph, owner, inner);
    filters = source.inlined->filters;
    return;
  }
  source.subplan = &graph.getSubplan(inner, first.alias, owner.mayReadFact);
  source.table = owner.op.addTable(source.subplan->op);
  owner.phase =
      source.subplan->phase == Phase::Joined ? Phase::Joined : Phase::Later;
}

void SelectBuilder::addJoin(size_t table) {
  const Expr &on = *select.tables[table].on;
  if (on.kind != Expr::Kind::Compare || on.text.front() != '=')
    query.refuse(on.at, "a join on anything but one equality");
  const Expr *near = on.operands[0], *far = on.operands[1];
  if (scope.get(*near).tables[table])
    std::swap(near, far);
  std::optional<Field> field = scope.get(*far).field;
  if (!field || field->table != table || scope.get(*near).tables[table] ||
      scope.get(*near).tables.none())
    query.refuse(on.at, "a join that does not compare a column of '" +
                            select.tables[table].alias +
                            "' with the tables before it");

  const TableRef &joined = select.tables[table];
  Source &source = sources.emplace_back();
  // The fact rows are read once, so only what comes after that can join to
  // them.
  if (joined.select)
    source.subplan = &graph.getSubplan(*joined.select, joined.alias,
                                       owner.phase == Phase::Later);
  source.table = owner.op.addTable(
      source.subplan ? source.subplan->op : graph.addJoinedTable(joined));

  Term key = evaluateRows(*near, "ON"), target = read(*far, *field);
  b.at = on.at;
  if (!key.isInteger() || !target.isInteger()) {
    ColumnType common = b.unify({key, target});
    key = b.convert(key, common);
    target = b.convert(target, common);
  }
  source.link = b.create<LinkOp>(b.emit(key), target.column);
}

void SelectBuilder::addFilters() {
  // Only the main SELECT is sure that what it computes will be used.
  bool isMain = &select == &query.getMain();
  for (size_t table = 1; table < sources.size(); ++table) {
    bool isLeft = select.tables[table].isLeft;
    if (isLeft && isMain && scope.isUsed(table))
      continue;
    Value matched = b.create<IsValidOp>(sources[table].link);
    // A repeated key would repeat rows, so even an unused join must look.
    filters.push_back(isLeft ? b.create<OrOp>(matched, b.create<NotOp>(matched))
                             : matched);
  }
  if (select.where)
    filters.push_back(b.emitCondition(evaluateRows(*select.where, "WHERE")));
  if (!filters.empty())
    where = b.combine<AndOp>(filters);
}
