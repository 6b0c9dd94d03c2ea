// Builds one subplan, and the columns that others read of it.

#include "SQL/SubplanBuilder.h"

#include "Dialect/ColumnBuilder.h"
#include "SQL/GraphBuilder.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

SubplanBuilder::SubplanBuilder(GraphBuilder &graph, StringRef name,
                               bool mayReadFact, bool groups)
    : op(OpBuilder::atBlockEnd(graph.plan.getBody())
             .create<SubplanOp>(graph.plan.getLoc(), name)),
      b(graph.query, graph.scopes.catalog, op.getBody(), graph.opCount),
      mayReadFact(mayReadFact), groups(groups), graph(graph) {}

void SubplanBuilder::Result::addOrder(Value column, bool isDescending,
                                      bool hasNullsFirst) {
  order.push_back(column);
  descending.push_back(isDescending);
  nullsFirst.push_back(hasNullsFirst);
}

Value SubplanBuilder::addTable(SubplanBuilder &producer) {
  if (op.getTables().empty())
    phase = producer.phase == Phase::Joined ? Phase::Joined : Phase::Later;
  return op.addTable(producer.op);
}

Value SubplanBuilder::findOrAddTable(SubplanBuilder &producer) {
  Value &table = subqueries[&producer];
  return table ? table : table = addTable(producer);
}

Term SubplanBuilder::read(SubplanBuilder &producer, Value table,
                          size_t column) {
  const ColumnType &type = producer.getColumn(column).type;
  return Term::of(type, b.create<ColumnOp>(b.getColumn(type), table,
                                           producer.columns[column].name));
}

Value SubplanBuilder::linkToOnlyRow(SubplanBuilder &producer, Value table) {
  std::optional<size_t> &row = producer.rowColumn;
  if (!row)
    row = producer.addColumn("row", Term::constant({TypeKind::Bool}, wide(1)));
  Value key = b.emitBool(true);
  return b.create<LinkOp>(key, read(producer, table, *row).column);
}

size_t SubplanBuilder::addColumn(std::string name, std::function<Term()> make) {
  while (!places.try_emplace(StringRef(name).lower(), columns.size()).second)
    name += "_" + std::to_string(columns.size());
  columns.push_back({std::move(name), std::move(make)});
  return columns.size() - 1;
}

const Term &SubplanBuilder::getColumn(size_t column) {
  std::optional<Term> &term = columns[column].term;
  if (!term) {
    Term made = b.settle(columns[column].make());
    term = Term::of(made.type, b.emit(made));
  }
  return *term;
}

void SubplanBuilder::markUsed(StringRef name) {
  columns[places.at(name.lower())].isUsed = true;
}

void SubplanBuilder::makeLast(std::vector<std::string> names) {
  for (auto [column, name] : llvm::zip_equal(columns, names)) {
    column.name = name;
    column.isUsed = true;
  }
}

void SubplanBuilder::finish() {
  SmallVector<Value> values;
  SmallVector<StringRef> names;
  for (size_t column = 0; column < columns.size(); ++column)
    if (columns[column].isUsed) {
      values.push_back(getColumn(column).column);
      names.push_back(columns[column].name);
    }
  // Its rows may be all that is wanted of it.
  if (values.empty()) {
    values.push_back(b.emitBool(true));
    names.push_back("row");
  }
  auto getFlags = [&](ArrayRef<bool> flags) {
    return flags.empty() ? nullptr : b.ops.getDenseBoolArrayAttr(flags);
  };
  Value count;
  if (groups)
    count = b.create<GroupOp>(Kind::Count, ValueRange(), result.by,
                              result.where, nullptr);
  ++graph.opCount;
  auto end = b.ops.create<ResultOp>(
      b.ops.getUnknownLoc(), values, b.ops.getStrArrayAttr(names), count,
      result.having, result.order, getFlags(result.descending),
      getFlags(result.nullsFirst), result.limit, result.offset,
      result.isDistinct);
  eraseDeadOps(*op.getBody());
  // Without keys the one group always exists, but a grouping needs some fold.
  if (!result.by &&
      (!op.getOps<FinalizeOp>().empty() || !op.getOps<StatisticOp>().empty())) {
    end.getGroupsMutable().clear();
    eraseDeadOps(*op.getBody());
  }
}
