// Prepares what the workers share while one subplan runs.

#include "Execution/Execution.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Digest.h"
#include "Execution/Context.h"
#include "Execution/Evaluator.h"
#include "Execution/QuantileSieve.h"
#include "Formats/BatchFilter.h"
#include "Sorting/Sort.h"

#include <arrow/memory_pool.h>

using namespace segfold;

Execution::Execution(const Subplan &subplan, CompileStage compile,
                     Workspace &workspace)
    : subplan(subplan), compile(std::move(compile)), workspace(workspace),
      options(workspace.options), pool(getPool(options)),
      level(getVectorLevel(getTableCompiler().getVectorBits(options.cpu))),
      prepared(subplan.columns.size()) {
  initializeArrow();
  for (auto [column, ready] : llvm::zip_equal(subplan.columns, prepared))
    if (column.kind == RuntimeColumn::Kind::Call)
      ready.function = bindFunction(column.call, pool);
    else if (column.kind == RuntimeColumn::Kind::Constant)
      ready.constant = makeValues({column.name}, column.type, pool);
}

std::vector<ColumnRequest> Execution::getRequests(unsigned domain) const {
  std::vector<bool> wantsCodes(subplan.columns.size());
  if (subplan.grouping)
    for (unsigned key : subplan.grouping->keys)
      wantsCodes[key] = true;
  std::vector<bool> isKey = wantsCodes, isOnlyKey = wantsCodes;
  if (subplan.grouping)
    for (unsigned key : subplan.grouping->keys)
      while (subplan.columns[key].kind == RuntimeColumn::Kind::Gather)
        isKey[key = subplan.columns[key].operands[0]] = true;
  // Its values may only be listed, which needs no codes.
  if (QuantileSieve::canServe(*this))
    isOnlyKey[subplan.grouping->keys[*subplan.grouping->rankedKey]] = false;
  for (const Stage &stage : subplan.stages)
    for (auto [input, need] :
         llvm::zip_equal(stage.inputs, stage.signature.inputs))
      if (need != Need::Validity)
        isOnlyKey[input] = false;
  for (const RuntimeColumn &column : subplan.columns)
    for (unsigned operand :
         llvm::ArrayRef(column.operands)
             .take_front(column.kind == RuntimeColumn::Kind::Call ? SIZE_MAX
                                                                  : 1)) {
      wantsCodes[operand] = true;
      isOnlyKey[operand] = false;
    }

  std::vector<ColumnRequest> requests;
  for (unsigned index : subplan.getStoredColumns(domain))
    requests.push_back({.name = subplan.columns[index].name,
                        .type = subplan.columns[index].type,
                        .wantsCodes = wantsCodes[index],
                        .isKey = isKey[index],
                        .isOnlyKey = isOnlyKey[index]});
  return requests;
}

ScanRequest Execution::getScanRequest() const {
  std::vector<unsigned> stored = subplan.getStoredColumns(0);
  return {.columns = getRequests(0),
          .filter = subplan.filter.replaceTests([&](RowFilter::Test test) {
            test.column = llvm::find(stored, test.column) - stored.begin();
            return RowFilter(std::move(test));
          }),
          .level = level,
          .workspace = &workspace};
}

LoadedTable Execution::loadTable(const Snapshot &table, unsigned domain) const {
  return segfold::loadTable(table, subplan.tableNames[domain],
                            getRequests(domain), workspace);
}

BufferPtr Execution::findLinkableRows(unsigned link) const {
  if (!subplan.linkFilters.contains(link))
    return nullptr;
  ScanRequest scan{.filter = subplan.linkFilters.at(link), .level = level};
  std::vector<Column> columns(prepared.size());
  for (size_t column : scan.filter.getColumns())
    columns[column] = Collapser()(prepared[column].column, pool);
  int64_t rows =
      prepared[subplan.columns[link].operands[1]].column.getRows()->getLength();
  BufferPtr passes = allocateBits(rows, pool);
  size_t tasks = llvm::divideCeil(rows, kBatchRows);
  unsigned workers = workspace.countWorkers(tasks);
  std::vector<BatchFilter> filters(workers, BatchFilter(scan));
  workspace.forEach(tasks, workers, [&](size_t task, unsigned worker) {
    int64_t first = static_cast<int64_t>(task) * kBatchRows;
    filters[worker].markRows(columns, first, std::min(rows, first + kBatchRows),
                             passes->mutable_data());
  });
  return passes;
}

void Execution::prepareLink(unsigned link, llvm::ArrayRef<Snapshot> tables) {
  const std::vector<unsigned> &operands = subplan.columns[link].operands;
  const RuntimeColumn &key = subplan.columns[operands[0]];
  const RuntimeColumn &target = subplan.columns[operands[1]];
  const Snapshot &table = tables[target.domain];
  // Every row links to the only row of a scalar subquery by one constant.
  bool isSingleRow = key.kind == RuntimeColumn::Kind::Constant &&
                     key.type.kind == ColumnType::Kind::Bool;
  auto build = [&](const BufferPtr &selected, arrow::MemoryPool *from) {
    return LinkIndex({.column = prepared[operands[1]].column,
                      .type = target.type,
                      .selected = selected ? selected->data() : nullptr,
                      .name = target.description,
                      .table = subplan.tableNames[target.domain],
                      .isSingleRow = isSingleRow},
                     key.type, workspace, from);
  };
  prepared[link] = {};
  BufferPtr linkable = findLinkableRows(link);
  if (linkable && target.type.isCountable() && key.type.isCountable())
    prepared[link].passingKeys =
        PassingKeys::find(prepared[operands[1]].column, linkable->data(), pool);
  // An index that is kept serves any filter, so it has all rows if it can.
  if (KeptColumns *kept = table.getKept();
      kept && target.kind == RuntimeColumn::Kind::Stored) {
    std::string name = llvm::formatv("index {0} {1} {2}", key.type.str(),
                                     target.type.str(), target.name);
    try {
      prepared[link].index =
          kept->get<LinkIndex>(name, KeptColumns::kWhole, [&] {
            return build(nullptr, arrow::default_memory_pool());
          });
      prepared[link].indexId = table.keptId + name;
      return;
    } catch (const Error &error) {
      if (error.code() != ErrorCode::DuplicateKey)
        throw;
    }
  }
  prepared[link].index = std::make_shared<LinkIndex>(build(linkable, pool));
  reservations.push_back(workspace.reserve(prepared[link].index->countBytes()));
}

void Execution::loadJoinedTables(llvm::ArrayRef<Snapshot> tables) {
  reservations.clear();
  // Links lead only to later tables, so those come first.
  for (auto domain = static_cast<unsigned>(tables.size()); domain--;) {
    std::vector<unsigned> own;
    for (auto [index, column] : llvm::enumerate(subplan.columns))
      if (column.domain == domain)
        own.push_back(index);
    for (unsigned column : own)
      if (subplan.columns[column].kind == RuntimeColumn::Kind::Link)
        prepareLink(column, tables);
    if (!domain || own.empty())
      continue;
    Evaluator evaluator(*this, domain);
    LoadedTable table = loadTable(tables[domain], domain);
    reservations.push_back(table.reservation);
    evaluator.setBatch(table.rows);
    for (unsigned column : own)
      prepared[column].column = evaluator.get(column);
  }
}

std::string Execution::digestJoinedTable(unsigned domain, bool sorts) const {
  std::vector<Subplan::Order> order;
  for (unsigned column : subplan.getStoredColumns(domain))
    order.push_back({column});
  Digest digest;
  if (order.empty())
    return digest.finish();
  auto get = [&](unsigned column) { return prepared[column].column; };
  PooledArray<uint32_t> rows =
      listRows(get(order[0].column).getRows()->getLength(), nullptr, pool);
  if (sorts)
    rows = sortRows(order, get, rows, UINT64_MAX, pool);
  for (const Subplan::Order &term : order)
    digest.add(*takeRows(get(term.column), rows, pool));
  return digest.finish();
}
