// Turns a query's SELECTs into the subplans of a plan.

#include "SQL/GraphBuilder.h"

#include "Support/Names.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

const JoinOrder &GraphBuilder::getJoinOrder(const Select &select) {
  if (!joinOrders.contains(&select))
    joinOrders.emplace(&select, orderJoins(scopes, select));
  return joinOrders.at(&select);
}

SubplanBuilder &GraphBuilder::addSubplan(StringRef name, bool mayReadFact,
                                         bool groups, size_t at) {
  query.checkLimit(producers.size() + 1, kMaxSubplans, at,
                   "subqueries, statistics and picks of text to compute");
  auto subplan =
      std::make_unique<SubplanBuilder>(*this, name, mayReadFact, groups);
  Value table = subplan->op;
  return *(producers[table] = std::move(subplan));
}

void GraphBuilder::close(SubplanBuilder &subplan) {
  subplan.op->remove();
  plan.getBody()->push_back(subplan.op);
}

SubplanBuilder &GraphBuilder::getSubplan(const Select &select, StringRef name,
                                         bool mayReadFact) {
  std::unique_ptr<SelectBuilder> &built = selects[{&select, mayReadFact}];
  if (!built) {
    SubplanBuilder &first = addSubplan(
        name, mayReadFact, scopes.get(select).groups() || select.isDistinct,
        select.outputs[0].value->at);
    built = std::make_unique<SelectBuilder>(*this, first, select);
    built->addOutputs();
    built->addResult();
  }
  return built->getLastSubplan();
}

Value GraphBuilder::addJoinedTable(const TableRef &table) {
  query.checkLimit(plan.getBody()->getNumArguments() + 1, kMaxArguments,
                   table.name.at, "uses of tables");
  return plan.addArgument(TableType::get(plan.getContext()), table.name.text);
}

Value GraphBuilder::findFactTable(const TableRef &table) {
  if (!plan.getBody()->getNumArguments())
    return addJoinedTable(table);
  if (isSameTable(plan.getArgumentName(0), table.name.text))
    return plan.getBody()->getArgument(0);
  return nullptr;
}

void GraphBuilder::markUsedColumns(SubplanOp reader) {
  for (ColumnOp column : reader.getOps<ColumnOp>()) {
    unsigned index = cast<BlockArgument>(column.getTable()).getArgNumber();
    if (auto found = producers.find(reader.getTables()[index]);
        found != producers.end())
      found->second->markUsed(column.getName());
  }
}

void GraphBuilder::inlineOnlySubplan(SubplanOp subplan) {
  for (BlockArgument table : subplan.getBody()->getArguments())
    table.replaceAllUsesWith(subplan.getTables()[table.getArgNumber()]);
  plan.getBody()->getOperations().splice(plan.getBody()->end(),
                                         subplan.getBody()->getOperations());
  subplan.erase();
}

void GraphBuilder::build() {
  const Select &main = query.getMain();
  SubplanBuilder &last = getSubplan(main, "result", /*mayReadFact=*/true);
  last.makeLast(getOutputNames(scopes.get(main)));
  auto ops = llvm::to_vector(plan.getOps<SubplanOp>());
  // Readers come first, so that no subplan computes what none of them uses.
  for (SubplanOp op : llvm::reverse(ops)) {
    producers.at(op)->finish();
    markUsedColumns(op);
  }
  if (producers.size() == 1)
    inlineOnlySubplan(last.op);
  else
    OpBuilder::atBlockEnd(plan.getBody())
        .create<YieldOp>(plan.getLoc(), last.op.getResult());
  if (findExcess(plan))
    query.checkLimit(kMaxDepth + 1, kMaxDepth, main.outputs.front().value->at,
                     "operations in a chain");
}
