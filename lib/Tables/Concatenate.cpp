// Brings the batches of a column together.

#include "Tables/Concatenate.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Chunk.h"
#include "Columns/Types.h"
#include "Tables/ShareLabels.h"

#include <arrow/api.h>

using namespace segfold;

void segfold::shareRange(llvm::MutableArrayRef<Column> batches) {
  Range whole;
  for (Column &batch : batches) {
    if (!batch.getRows()->hasIntegers())
      return;
    whole = whole.join(batch.getRows()->getRange());
  }
  for (Column &batch : batches)
    batch.getRows() = batch.getRows()->narrowTo(whole);
}

/// Whether dictionaries already show that labels repeat.
static bool hasFewLabels(llvm::ArrayRef<Column> batches) {
  int64_t rows = 0, labels = 0;
  const Values *last = nullptr;
  for (const Column &batch : batches) {
    rows += batch.getRows()->getLength();
    if (std::exchange(last, batch.values.get()) != batch.values.get() ||
        batch.codes.empty())
      labels += batch.values->getLength();
  }
  return labels <= rows / 2;
}

static ValuesPtr joinBatches(llvm::ArrayRef<Column> batches,
                             Workspace &workspace, arrow::MemoryPool *pool) {
  std::vector<Chunk> parts(batches.size());
  workspace.forEach(batches.size(), [&](size_t batch) {
    Data rows = makePlain(batches[batch], pool);
    parts[batch] = {rows->length, {rows}};
  });
  return std::make_shared<Values>(
      concatenate(parts, pool, &workspace).columns[0], pool);
}

Column segfold::concatenate(llvm::ArrayRef<Column> batches,
                            const ColumnRequest &request, Workspace &workspace,
                            arrow::MemoryPool *pool) {
  const ColumnType &type = request.type;
  if (batches.empty())
    return {std::make_shared<Values>(
        check(arrow::MakeEmptyArray(getArrowType(type), pool))->data(), pool)};
  bool isTextKey = request.isKey && type.isBytes();
  if (batches.size() == 1 && !isTextKey)
    return batches[0];
  bool isShared = batches[0].values->isWholeDictionary;
  if (!isShared && !isTextKey && !hasFewLabels(batches))
    return {joinBatches(batches, workspace, pool)};
  std::vector<Column> shared =
      isShared ? batches.vec() : shareLabels(batches, type, workspace, pool);
  ValuesPtr labels = shared[0].values;
  for (Column &batch : shared)
    batch = {batch.codes[0]};
  return {labels, {joinBatches(shared, workspace, pool)}};
}
