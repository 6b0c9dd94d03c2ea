// Finds the runs in sorted chunks, and has each summarized. A task takes those
// that start in one chunk, and follows the last into the chunks after it.

#include "Execution/Summarize.h"

#include "Columns/Hash.h"
#include "Functions/SummaryWriter.h"

#include <deque>

using namespace segfold;

/// Returns the rows that differ from the one before in the first `width`
/// columns, from the first row on.
static std::vector<uint32_t> findChanges(const Chunk &chunk, size_t width) {
  std::vector<uint8_t> changes(chunk.rows);
  changes[0] = true;
  for (const Data &column : llvm::ArrayRef(chunk.columns).take_front(width))
    visitLabels(*column, [&, hasNulls = column->MayHaveNulls()](auto read) {
      for (int64_t row = 1; row < chunk.rows; ++row)
        if (hasNulls && (column->IsNull(row - 1) || column->IsNull(row)))
          changes[row] |= column->IsNull(row - 1) != column->IsNull(row);
        else
          changes[row] |= read(row - 1) != read(row);
    });
  std::vector<uint32_t> rows;
  for (auto [row, isChanged] : llvm::enumerate(changes))
    if (isChanged)
      rows.push_back(row);
  return rows;
}

namespace {
class RunSummarizer {
public:
  RunSummarizer(const Execution &execution, const HeldChunks &sorted,
                llvm::ArrayRef<unsigned> columns, size_t width);

  HeldChunks run();

private:
  /// A summary's operands in one chunk.
  struct ChunkOperands {
    std::deque<Values> arrays;
    std::vector<Operand> operands;
  };

  size_t find(unsigned column) const {
    return llvm::find(columns, column) - columns.begin();
  }
  ChunkOperands getOperands(const RuntimeColumn &summary,
                            const Chunk &chunk) const;
  void findInheritedRows();
  Data summarize(const RuntimeColumn &summary, size_t index, const Chunk &chunk,
                 RowNumbers starts) const;

  const Subplan &subplan;
  Workspace &workspace;
  arrow::MemoryPool *pool;
  const HeldChunks &sorted;
  llvm::ArrayRef<unsigned> columns;
  size_t width;
  /// For each chunk: its first rows, which go on with a run of an earlier one.
  std::vector<int64_t> inherited;
  /// The type of each of `columns`, which operands refer to.
  std::vector<FunctionCall::Operand> declared;
};
} // namespace

RunSummarizer::RunSummarizer(const Execution &execution,
                             const HeldChunks &sorted,
                             llvm::ArrayRef<unsigned> columns, size_t width)
    : subplan(execution.subplan), workspace(execution.workspace),
      pool(execution.pool), sorted(sorted), columns(columns), width(width),
      inherited(sorted.size()) {
  for (unsigned column : columns)
    declared.push_back({subplan.columns[column].type});
}

RunSummarizer::ChunkOperands
RunSummarizer::getOperands(const RuntimeColumn &summary,
                           const Chunk &chunk) const {
  ChunkOperands own;
  for (unsigned operand : summary.operands)
    own.operands.emplace_back(
        own.arrays.emplace_back(chunk.columns[find(operand)], pool),
        declared[find(operand)]);
  return own;
}

void RunSummarizer::findInheritedRows() {
  std::vector<Chunk> ends(sorted.size());
  workspace.forEach(sorted.size(), [&](size_t index) {
    Chunk chunk = sorted[index].read(pool);
    chunk.columns.resize(width);
    std::vector<uint32_t> changes = findChanges(chunk, width);
    inherited[index] = changes.size() > 1 ? changes[1] : chunk.rows;
    ends[index] = chunk.take({0, static_cast<uint32_t>(chunk.rows - 1)}, pool);
  });
  for (uint32_t row : findChanges(concatenate(ends, pool), width))
    if (row % 2 == 0)
      inherited[row / 2] = 0;
}

Data RunSummarizer::summarize(const RuntimeColumn &summary, size_t index,
                              const Chunk &chunk, RowNumbers starts) const {
  SummaryWriter writer(summary, subplan.columns[summary.operands[0]].type,
                       std::ssize(starts), pool);
  ChunkOperands own = getOperands(summary, chunk);
  for (auto [first, end] : llvm::zip(starts, starts.drop_front()))
    writer.add([&](auto visit) { visit({own.operands, first, end}); });
  writer.add([&](auto visit) {
    visit({own.operands, starts.back(), chunk.rows});
    for (size_t next = index + 1; next < sorted.size() && inherited[next];
         ++next) {
      workspace.poll();
      Chunk later = sorted[next].read(pool);
      visit({getOperands(summary, later).operands, 0, inherited[next]});
      if (inherited[next] < later.rows)
        break;
    }
  });
  return writer.finish();
}

HeldChunks RunSummarizer::run() {
  if (sorted.size() > 1)
    findInheritedRows();
  ChunkList results(workspace);
  workspace.forEach(sorted.size(), [&](size_t index) {
    if (inherited[index] == sorted[index].getRows())
      return;
    Chunk chunk = sorted[index].read(pool);
    std::vector<uint32_t> changes = findChanges(chunk, width);
    RowNumbers starts = RowNumbers(changes).drop_front(inherited[index] > 0);
    Chunk result{std::ssize(starts)};
    for (const Subplan::Output &output : subplan.outputs) {
      const RuntimeColumn &column = subplan.columns[output.column];
      result.columns.push_back(
          column.summary
              ? summarize(column, index, chunk, starts)
              : takeRows(chunk.columns[find(output.column)], starts, pool));
    }
    results.add(index, std::move(result));
  });
  return results.take();
}

HeldChunks segfold::summarizeRuns(const Execution &execution,
                                  const HeldChunks &sorted,
                                  llvm::ArrayRef<unsigned> columns,
                                  size_t width) {
  return RunSummarizer(execution, sorted, columns, width).run();
}
