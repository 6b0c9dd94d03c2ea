// Turns a query's SELECTs into the subplans of a plan.

#include "SQL/GraphBuilder.h"

#include "Dialect/ColumnBuilder.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

/// As in DuckDB, a second `a` becomes `a_1`.
static Scope::Names makeDistinct(Scope::Names names) {
  llvm::StringMap<unsigned> repeats;
  for (std::string &name : names)
    for (std::string given = name;
         !repeats.try_emplace(StringRef(name).lower()).second;)
      name = given + "_" + std::to_string(++repeats[StringRef(given).lower()]);
  return names;
}

static Scope::Names getOutputNames(const Scope &scope) {
  Scope::Names names;
  for (const Output &output : scope.getOutputs())
    names.push_back(scope.getName(output));
  return names;
}

//===----------------------------------------------------------------------===//
// One subplan
//===----------------------------------------------------------------------===//

SubplanBuilder::SubplanBuilder(GraphBuilder &graph, SubplanOp op,
                               const Select &top, bool mayReadFact)
    : op(op), b(graph.query, graph.catalog, op.getBody(), graph.opCount),
      mayReadFact(mayReadFact), groups(graph.getScope(top).groups()),
      names(makeDistinct(getOutputNames(graph.getScope(top)))),
      columns(names.size()), isUsed(names.size()) {
  select = std::make_unique<SelectBuilder>(graph, *this, top);
  select->addResultClauses();
}

const Term &SubplanBuilder::getColumn(size_t output) {
  if (!columns[output]) {
    Term term = select->getOutput(output);
    columns[output] = Term::of(term.type, b.emit(term));
  }
  return *columns[output];
}

void SubplanBuilder::finish() {
  SmallVector<Value> values;
  SmallVector<StringRef> labels;
  for (unsigned output : isUsed.set_bits()) {
    values.push_back(getColumn(output).column);
    labels.push_back(names[output]);
  }
  // Its rows may be all that is wanted of it.
  if (values.empty()) {
    values.push_back(b.emitBool(true));
    labels.push_back("row");
  }
  ResultOp result = select->addResult(values, labels);
  eraseDeadOps(*op.getBody());
  // Without keys the one group always exists, but a grouping needs some fold.
  if (!select->hasKeys() && !op.getOps<FinalizeOp>().empty()) {
    result.getGroupsMutable().clear();
    eraseDeadOps(*op.getBody());
  }
}

//===----------------------------------------------------------------------===//
// The graph
//===----------------------------------------------------------------------===//

Scope::Names GraphBuilder::getColumnNames(const TableRef &table) {
  if (!table.select)
    return catalog.schemas.at(table.number).names;
  Scope::Names names = getOutputNames(getScope(*table.select));
  if (table.columns.size() > names.size())
    query.fail(ErrorCode::InvalidPlan, table.name.at,
               "expected at most " + Twine(names.size()) +
                   " names for the columns of '" + table.alias + "', got " +
                   Twine(table.columns.size()));
  llvm::copy(table.columns, names.begin());
  return makeDistinct(std::move(names));
}

const Scope &GraphBuilder::getScope(const Select &select) {
  if (auto found = scopes.find(&select); found != scopes.end())
    return found->second;
  std::vector<Scope::Names> columns;
  for (const TableRef &table : select.tables)
    columns.push_back(getColumnNames(table));
  return scopes.try_emplace(&select, query, select, std::move(columns))
      .first->second;
}

SubplanBuilder &GraphBuilder::getSubplan(const Select &select, StringRef name,
                                         bool mayReadFact) {
  if (auto found = subplans.find({&select, mayReadFact});
      found != subplans.end())
    return *found->second;
  auto op = OpBuilder::atBlockEnd(plan.getBody())
                .create<SubplanOp>(plan.getLoc(), name);
  auto built = std::make_unique<SubplanBuilder>(*this, op, select, mayReadFact);
  // It follows the subplans that it reads, which were made meanwhile.
  op->remove();
  plan.getBody()->push_back(op);
  producers[op] = built.get();
  query.checkLimit(producers.size(), kMaxSubplans, select.outputs[0].value->at,
                   "subqueries to compute");
  return *(subplans[{&select, mayReadFact}] = std::move(built));
}

Value GraphBuilder::addJoinedTable(const TableRef &table) {
  query.checkLimit(plan.getBody()->getNumArguments() + 1, kMaxArguments,
                   table.name.at, "uses of tables");
  return plan.addArgument(TableType::get(plan.getContext()), table.name.text);
}

Value GraphBuilder::findFactTable(const TableRef &table) {
  if (!plan.getBody()->getNumArguments())
    return addJoinedTable(table);
  StringRef fact = plan.getArgumentName(0);
  bool isPath = fact.find_first_of("/.*") != StringRef::npos;
  if (isPath ? fact == table.name.text
             : fact.equals_insensitive(table.name.text))
    return plan.getBody()->getArgument(0);
  return nullptr;
}

void GraphBuilder::markUsedColumns(SubplanOp reader) {
  for (ColumnOp column : reader.getOps<ColumnOp>()) {
    unsigned index = cast<BlockArgument>(column.getTable()).getArgNumber();
    if (SubplanBuilder *producer = producers.lookup(reader.getTables()[index]))
      producer->isUsed.set(llvm::find(producer->names, column.getName()) -
                           producer->names.begin());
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
  last.isUsed.set();
  last.names = getOutputNames(getScope(main));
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
