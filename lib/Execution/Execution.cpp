// Prepares what the workers share while one subplan runs.

#include "Execution/Execution.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Digest.h"
#include "Execution/Context.h"
#include "Execution/Evaluator.h"
#include "Execution/ReadTable.h"
#include "Sorting/Sort.h"
#include "Tables/Concatenate.h"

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
}

std::vector<ColumnRequest> Execution::getRequests(unsigned domain) const {
  std::vector<bool> wantsCodes(subplan.columns.size());
  if (subplan.grouping)
    for (unsigned key : subplan.grouping->keys)
      wantsCodes[key] = true;
  std::vector<bool> isOnlyKey = wantsCodes;
  for (const Stage &stage : subplan.stages)
    for (unsigned input : stage.inputs)
      isOnlyKey[input] = false;
  for (const RuntimeColumn &column : subplan.columns)
    if (!column.operands.empty()) {
      wantsCodes[column.operands[0]] = true;
      isOnlyKey[column.operands[0]] = false;
    }

  std::vector<ColumnRequest> requests;
  for (unsigned index : subplan.getStoredColumns(domain))
    requests.push_back({.name = subplan.columns[index].name,
                        .type = subplan.columns[index].type,
                        .wantsCodes = wantsCodes[index],
                        .isOnlyKey = isOnlyKey[index]});
  return requests;
}

Batch Execution::loadTable(const Snapshot &table, unsigned domain) const {
  ScanRequest scan{getRequests(domain)};
  std::vector<std::vector<Column>> parts(scan.columns.size());
  Batch whole;
  std::mutex mutex;
  std::multimap<size_t, Batch> batches;
  readTable(table, scan, workspace, [&](size_t piece, unsigned, Batch batch) {
    std::lock_guard lock(mutex);
    batches.emplace(piece, std::move(batch));
  });
  for (auto &[piece, batch] : batches) {
    whole.rows += batch.rows;
    for (auto [column, loaded] : llvm::zip_equal(parts, batch.columns))
      column.push_back(std::move(loaded));
  }
  for (auto [request, batches] : llvm::zip_equal(scan.columns, parts)) {
    KeptColumns *kept = table.getKept();
    auto join = [&] {
      return concatenate(batches, request.type,
                         kept ? arrow::default_memory_pool() : pool);
    };
    std::string name = llvm::formatv("column {0} {1} {2}", request.wantsCodes,
                                     request.type.str(), request.name);
    whole.columns.push_back(
        kept ? *kept->get<Column>(name, KeptColumns::kWhole, join) : join());
    batches.clear();
  }
  return whole;
}

void Execution::prepareLink(unsigned link, llvm::ArrayRef<Snapshot> tables) {
  const std::vector<unsigned> &operands = subplan.columns[link].operands;
  const RuntimeColumn &key = subplan.columns[operands[0]];
  const RuntimeColumn &target = subplan.columns[operands[1]];
  const Snapshot &table = tables[target.domain];
  KeptColumns *kept =
      target.kind == RuntimeColumn::Kind::Stored ? table.getKept() : nullptr;
  auto build = [&] {
    return LinkIndex(prepared[operands[1]].column, target.type, key.type,
                     llvm::formatv("column '{0}' of the table '{1}'",
                                   target.description,
                                   subplan.tableNames[target.domain])
                         .str(),
                     kept ? arrow::default_memory_pool() : pool);
  };
  if (!kept) {
    prepared[link].index = std::make_shared<LinkIndex>(build());
    return;
  }
  std::string name = llvm::formatv("index {0} {1} {2}", key.type.str(),
                                   target.type.str(), target.name);
  prepared[link].index = kept->get<LinkIndex>(name, KeptColumns::kWhole, build);
  prepared[link].indexId = table.keptId + name;
}

void Execution::loadJoinedTables(llvm::ArrayRef<Snapshot> tables) {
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
    evaluator.setBatch(loadTable(tables[domain], domain));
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
  Scratch<uint32_t> rows =
      listRows(get(order[0].column).getRows()->getLength(), nullptr, pool);
  if (sorts)
    rows = sortRows(order, get, rows, UINT64_MAX, pool);
  for (const Subplan::Order &term : order)
    digest.add(*takeRows(get(term.column), rows, pool));
  return digest.finish();
}
