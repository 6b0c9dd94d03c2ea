// Finds out whether a table could be the joined side of a join.

#include "Execution/KeyProbe.h"

#include "Columns/ArrowErrors.h"
#include "Columns/LabelSet.h"
#include "Execution/ReadTable.h"
#include "Functions/ColumnFunction.h"

#include <arrow/api.h>

using namespace segfold;

bool segfold::repeatsKey(const Snapshot &table,
                         std::vector<ColumnRequest> columns, uint64_t mostRows,
                         const RunOptions &options) {
  RunOptions quiet = options;
  quiet.threads = 1;
  Workspace workspace(quiet);
  arrow::MemoryPool *pool = getPool(options);
  FunctionCall call{.function = findScalarFunction("tuple"),
                    .result = {ColumnType::Kind::Binary}};
  for (const ColumnRequest &column : columns)
    call.operands.push_back({column.type});
  BoundFunction function = bindFunction(call, pool);
  ColumnFunction makeTuples(call, function, pool);
  LabelSet seen(arrow::large_binary(), pool);
  seen.insertNull();
  uint64_t rows = 0, keys = seen.size();
  bool repeats = false;
  readTable(table, {std::move(columns)}, workspace,
            [&](size_t, unsigned, Batch batch) {
              Values tuples(
                  makePlain(makeTuples.apply(std::move(batch.columns)), pool),
                  pool);
              seen.insert(tuples, tuples.getValidity());
              keys += batch.rows - tuples.data->GetNullCount();
              repeats = seen.size() < keys ||
                        seen.countBytes() > getJoinedTableBytes(workspace);
              return !repeats && (rows += batch.rows) < mostRows;
            });
  return repeats;
}

uint64_t segfold::estimateRows(const Snapshot &table) {
  constexpr uint64_t kBytesPerRow = 16;
  uint64_t bytes = 0;
  for (const SourcePtr &source : table.sources)
    bytes += source->countBytes();
  return table.rows.value_or(bytes / kBytesPerRow);
}
