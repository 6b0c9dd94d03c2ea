// Filters, sorts and cuts a subplan's rows.

#include "Execution/ResultBuilder.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Sorting/Sort.h"
#include "Sorting/SortChunks.h"

#include <arrow/type.h>

using namespace segfold;

ResultBuilder::ResultBuilder(const Execution &execution)
    : execution(execution), limit(execution.subplan.limit.value_or(UINT64_MAX)),
      order(execution.subplan.order), chunks(execution.workspace) {
  for (const Subplan::Output &output : execution.subplan.outputs)
    columns.push_back(output.column);
  for (Subplan::Order &term : order) {
    if (!llvm::is_contained(columns, term.column))
      columns.push_back(term.column);
    term.column = llvm::find(columns, term.column) - columns.begin();
  }
}

bool ResultBuilder::admit(size_t part, uint64_t rows) {
  std::lock_guard lock(mutex);
  if (admittedRows >= limit && part >= lastAdmittedPart)
    return false;
  admittedRows += rows;
  lastAdmittedPart = std::max(lastAdmittedPart, part);
  return true;
}

void ResultBuilder::add(size_t part, Evaluator &evaluator) {
  const Subplan &subplan = execution.subplan;
  arrow::MemoryPool *pool = execution.pool;
  evaluator.runChecks();
  PooledArray<uint32_t> rows = listRows(evaluator.getRows(), nullptr, pool);
  // That gives a null row no bit.
  if (subplan.having)
    rows = listRows(evaluator.getRows(),
                    takeRows(evaluator.get(*subplan.having), rows, pool)
                        ->GetValues<uint8_t>(1),
                    pool);
  auto get = [&](unsigned column) { return evaluator.getToPick(column); };
  if (order.empty())
    rows.truncate(admit(part, rows.size()) ? std::min(limit, rows.size()) : 0);
  else if (limit < rows.size())
    rows = sortRows(subplan.order, get, rows, limit, pool);
  if (rows.empty())
    return;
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
}

static HeldChunks keepFirstRows(HeldChunks chunks, uint64_t limit,
                                Workspace &workspace) {
  HeldChunks kept;
  for (HeldChunk &chunk : chunks) {
    if (!limit)
      break;
    if (limit < static_cast<uint64_t>(chunk.getRows()))
      chunk = {chunk.read(getPool(workspace.options))
                   .slice(0, static_cast<int64_t>(limit)),
               workspace};
    limit -= kept.emplace_back(std::move(chunk)).getRows();
  }
  return kept;
}

HeldTable ResultBuilder::finish() {
  const Subplan &subplan = execution.subplan;
  Workspace &workspace = execution.workspace;
  HeldChunks rows = order.empty()
                        ? keepFirstRows(chunks.take(), limit, workspace)
                        : sortChunks(chunks.take(), order, limit,
                                     subplan.outputs.size(), workspace);
  arrow::FieldVector fields;
  for (const auto &[name, column] : subplan.outputs)
    fields.push_back(
        arrow::field(name, getArrowType(subplan.columns[column].type)));
  return {arrow::schema(fields), joinIfSmall(std::move(rows), workspace)};
}
