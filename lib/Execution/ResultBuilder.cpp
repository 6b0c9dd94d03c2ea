// Filters, sorts, summarizes and cuts a subplan's rows.

#include "Execution/ResultBuilder.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Columns/Visit.h"
#include "Execution/Dispatcher.h"
#include "Execution/Summarize.h"
#include "Sorting/Sort.h"
#include "Sorting/SortChunks.h"

#include <arrow/type.h>

using namespace segfold;

ResultBuilder::ResultBuilder(const Execution &execution)
    : execution(execution), order(execution.subplan.order),
      chunks(execution.workspace) {
  if (execution.subplan.limit)
    limit = *execution.subplan.limit + execution.subplan.offset;
  for (const Subplan::Output &output : execution.subplan.outputs)
    if (!execution.subplan.columns[output.column].summary)
      columns.push_back(output.column);
  width = columns.size();
  auto place = [&](unsigned column) -> unsigned {
    if (!llvm::is_contained(columns, column))
      columns.push_back(column);
    return llvm::find(columns, column) - columns.begin();
  };
  if (auto summaries = execution.subplan.getSummaries(); !summaries.empty()) {
    for (unsigned column : columns)
      order.push_back({column});
    order.push_back({summaries[0]->operands[0]});
    for (const RuntimeColumn *summary : summaries)
      llvm::for_each(summary->operands, place);
  }
  for (Subplan::Order &term : order)
    term.column = place(term.column);
}

uint64_t ResultBuilder::findRoom(size_t part, uint64_t rows) {
  std::lock_guard lock(mutex);
  uint64_t earlier = 0;
  if (allRows + rows >= limit)
    for (auto [other, own] :
         llvm::make_range(rowsOfParts.begin(), rowsOfParts.upper_bound(part)))
      earlier += own;
  uint64_t room = limit - std::min(limit, earlier);
  if (rows && room) {
    allRows += rows;
    rowsOfParts[part] += rows;
  }
  return room;
}

/// Drops each of some rows whose key, of bytes, repeats the one before it.
/// `last` is the key before them all, if there is one, and becomes their last.
static void dropRepeats(PooledArray<uint32_t> &rows, const Column &keys,
                        std::optional<std::optional<std::string>> &last,
                        arrow::MemoryPool *pool) {
  Positions positions(keys, rows, pool);
  size_t kept = 0;
  visitBytes(*keys.values->data, [&](auto read) {
    for (size_t i = 0; i < rows.size(); ++i) {
      std::optional<std::string_view> key;
      if (positions.isValid(i))
        key = read(positions.numbers[i]);
      if (last && *last == key)
        continue;
      last.emplace(key);
      rows[kept++] = rows[i];
    }
  });
  rows.truncate(kept);
}

bool ResultBuilder::add(size_t part, Evaluator &evaluator) {
  const Subplan &subplan = execution.subplan;
  arrow::MemoryPool *pool = execution.pool;
  evaluator.runChecks();
  PooledArray<uint32_t> rows =
      subplan.having ? listTrueRows(evaluator.get(*subplan.having), pool)
                     : listRows(evaluator.getRows(), nullptr, pool);
  auto get = [&](unsigned column) { return evaluator.getToPick(column); };
  bool wantsMore = true;
  if (order.empty()) {
    uint64_t room = findRoom(part, rows.size());
    wantsMore = rows.size() < room;
    rows.truncate(std::min(room, rows.size()));
  } else if (subplan.isDistinct) {
    std::optional<std::optional<std::string>> last;
    rows = sortRows(subplan.order, get, rows, UINT64_MAX, pool);
    dropRepeats(rows, get(subplan.order[0].column), last, pool);
  } else if (limit < rows.size()) {
    rows = sortRows(subplan.order, get, rows, limit, pool);
  }
  if (rows.empty())
    return wantsMore;
  std::vector<Column> shown;
  llvm::transform(columns, std::back_inserter(shown), get);
  size_t step = countRowsToCopy(shown, rows, execution.workspace);
  for (size_t first = 0; first < rows.size(); first += step) {
    RowNumbers slice = rows.drop_front(first).take_front(step);
    Chunk chunk{std::ssize(slice)};
    for (const Column &column : shown)
      chunk.columns.push_back(takeRows(column, slice, pool));
    chunks.add(part, std::move(chunk));
  }
  return wantsMore;
}

/// Returns the rows from `first` up to `end`.
static HeldChunks keepRows(HeldChunks chunks, uint64_t first, uint64_t end,
                           Workspace &workspace) {
  HeldChunks kept;
  uint64_t start = 0;
  for (HeldChunk &chunk : chunks) {
    uint64_t rows = chunk.getRows();
    auto [lo, hi] = clip({first, end}, start, start + rows);
    start += rows;
    if (lo >= hi)
      continue;
    if (hi - lo < rows)
      chunk = {
          chunk.read(getPool(workspace.options))
              .slice(static_cast<int64_t>(lo), static_cast<int64_t>(hi - lo)),
          workspace};
    kept.push_back(std::move(chunk));
  }
  return kept;
}

HeldChunks ResultBuilder::sortRest(HeldChunks rows) const {
  Workspace &workspace = execution.workspace;
  arrow::MemoryPool *pool = execution.pool;
  if (width < execution.subplan.outputs.size())
    return summarizeRuns(
        execution,
        sortChunks(std::move(rows), order, limit, columns.size(), workspace),
        columns, width);
  if (!execution.subplan.isDistinct)
    return sortChunks(std::move(rows), order, limit, width, workspace);
  HeldChunks firsts;
  std::optional<std::optional<std::string>> last;
  for (HeldChunk &held : sortChunks(std::move(rows), order, UINT64_MAX,
                                    columns.size(), workspace)) {
    Chunk chunk = HeldChunk(std::move(held)).read(pool);
    PooledArray<uint32_t> kept = listRows(chunk.rows, nullptr, pool);
    dropRepeats(
        kept, {std::make_shared<Values>(chunk.columns[order[0].column], pool)},
        last, pool);
    chunk.rows = std::ssize(kept);
    chunk.columns.resize(width);
    for (Data &column : chunk.columns)
      column = takeRows(column, kept, pool);
    firsts.emplace_back(std::move(chunk), workspace);
  }
  return firsts;
}

HeldTable ResultBuilder::finish() {
  const Subplan &subplan = execution.subplan;
  Workspace &workspace = execution.workspace;
  HeldChunks rows =
      keepRows(order.empty() ? chunks.take() : sortRest(chunks.take()),
               subplan.offset, limit, workspace);
  arrow::FieldVector fields;
  for (const auto &[name, column] : subplan.outputs)
    fields.push_back(
        arrow::field(name, getArrowType(subplan.columns[column].type)));
  return {arrow::schema(fields), joinIfSmall(std::move(rows), workspace)};
}
