// Divides both sides of a link by the hash of its key, so that each share's
// rows find all that they join within it.

#include "Execution/LinkShares.h"

#include "Columns/Hash.h"
#include "Columns/Types.h"
#include "Execution/Evaluator.h"
#include "Tables/HeldSource.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/type.h>

#include <deque>

using namespace segfold;

/// What a joined row takes beside its columns: its key, and that in the index.
constexpr uint64_t kIndexBytesPerRow = 64;
/// Smaller shares would not repay their calls.
constexpr uint64_t kLeastShareBytes = 4 << 20;
constexpr uint64_t kMostShares = 256;

/// Whether it can be had before any table is joined.
static bool needsNoLink(const Subplan &subplan, unsigned index) {
  const RuntimeColumn &column = subplan.columns[index];
  return column.kind == RuntimeColumn::Kind::Stored ||
         (column.kind == RuntimeColumn::Kind::Call &&
          llvm::all_of(column.operands, [&](unsigned operand) {
            return subplan.columns[operand].kind == RuntimeColumn::Kind::Stored;
          }));
}

namespace {
/// The tables that one key of the first links to.
struct LinkedTables {
  /// That key, and then its target in each.
  std::vector<unsigned> keys;
  uint64_t bytes = 0;
};
} // namespace

static LinkedTables findLargestLinks(const Subplan &subplan,
                                     llvm::ArrayRef<Snapshot> tables,
                                     llvm::ArrayRef<uint64_t> bytes) {
  std::multimap<unsigned, const RuntimeColumn *> linksTo;
  for (const RuntimeColumn &column : subplan.columns)
    if (column.kind == RuntimeColumn::Kind::Link)
      linksTo.emplace(subplan.columns[column.operands[1]].domain, &column);
  std::map<unsigned, LinkedTables> byKey;
  LinkedTables largest;
  for (auto [domain, link] : linksTo) {
    unsigned key = link->operands[0], target = link->operands[1];
    if (!bytes[0] || !bytes[domain] || link->domain ||
        linksTo.count(domain) > 1 || !needsNoLink(subplan, key) ||
        !needsNoLink(subplan, target) ||
        subplan.columns[key].type != subplan.columns[target].type)
      continue;
    LinkedTables &linked =
        byKey.try_emplace(key, LinkedTables{{key}}).first->second;
    linked.keys.push_back(target);
    linked.bytes += bytes[domain] + *tables[domain].rows * kIndexBytesPerRow;
    if (linked.bytes > largest.bytes)
      largest = linked;
  }
  return largest;
}

/// Gives each share its part of the table that `key` is over.
static void divideTable(const Execution &execution, unsigned key,
                        const Snapshot &table, TableShares &shares) {
  Workspace &workspace = execution.workspace;
  arrow::MemoryPool *pool = execution.pool;
  unsigned domain = execution.subplan.columns[key].domain;
  std::vector<ColumnRequest> requests = execution.getRequests(domain);
  std::deque<ChunkList> parts;
  for (size_t share = 0; share < shares.size(); ++share)
    parts.emplace_back(workspace);
  auto divide = [&](size_t piece, unsigned, const Batch &batch) {
    Evaluator evaluator(execution, domain);
    evaluator.setBatch(batch);
    std::vector<std::vector<uint32_t>> rows(shares.size());
    PooledArray<uint64_t> hashes =
        hashRows(evaluator.get(key), listRows(batch.rows, nullptr, pool), pool);
    for (auto [row, hash] : llvm::enumerate(hashes))
      rows[(hash >> 32) * rows.size() >> 32].push_back(row);
    for (auto [own, part] : llvm::zip_equal(rows, parts)) {
      if (own.empty())
        continue;
      Chunk chunk{std::ssize(own)};
      for (const Column &column : batch.columns)
        chunk.columns.push_back(takeRows(column, own, pool));
      part.add(piece, std::move(chunk));
    }
    return true;
  };
  readTable(table, {requests}, workspace, divide);

  arrow::FieldVector fields;
  for (const ColumnRequest &request : requests)
    fields.push_back(arrow::field(request.name, getArrowType(request.type)));
  for (auto [share, part] : llvm::zip_equal(shares, parts))
    share[domain] = viewResult({arrow::schema(fields), part.take()});
}

TableShares segfold::divideLinkedTables(const Execution &execution,
                                        llvm::ArrayRef<Snapshot> tables,
                                        llvm::ArrayRef<uint64_t> bytes) {
  LinkedTables linked = findLargestLinks(execution.subplan, tables, bytes);
  uint64_t count = llvm::divideCeil(
      linked.bytes,
      std::max(execution.workspace.getBudget() / 4, kLeastShareBytes));
  TableShares shares(std::clamp<uint64_t>(count, 1, kMostShares), tables.vec());
  if (count > 1)
    for (unsigned key : linked.keys)
      divideTable(execution, key, tables[execution.subplan.columns[key].domain],
                  shares);
  return shares;
}
