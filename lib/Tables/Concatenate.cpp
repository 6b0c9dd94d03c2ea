// Brings the batches of a column together.

#include "Tables/Concatenate.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Grouping/Codebook.h"

#include <arrow/api.h>
#include <arrow/array/concatenate.h>

using namespace segfold;

static ValuesPtr join(const arrow::ArrayVector &arrays,
                      arrow::MemoryPool *pool) {
  auto whole =
      arrays.size() == 1 ? arrays[0] : check(arrow::Concatenate(arrays, pool));
  return std::make_shared<Values>(whole->data(), pool);
}

std::vector<Column> segfold::shareLabels(llvm::ArrayRef<Column> batches,
                                         const ColumnType &type,
                                         arrow::MemoryPool *pool) {
  Codebook codebook(type, pool);
  codebook.alwaysHash();
  std::vector<std::vector<uint32_t>> numbers;
  for (const Column &batch : batches)
    numbers.push_back(codebook.getCodes(codebook.encode(batch)));
  auto labels =
      std::make_shared<Values>(copyArray(*codebook.getLabels(), pool), pool);
  labels->isWholeDictionary = true;

  int64_t count = labels->getLength();
  auto narrow = count <= 1 << 8    ? arrow::uint8()
                : count <= 1 << 16 ? arrow::uint16()
                                   : arrow::uint32();
  std::vector<Column> shared;
  for (std::vector<uint32_t> &batch : numbers) {
    auto rows = static_cast<int64_t>(batch.size());
    auto wide = std::make_shared<arrow::UInt32Array>(
        rows, arrow::Buffer::FromVector(std::move(batch)));
    Data codes = castExactly(wide, narrow, "", pool)->data();
    shared.push_back(
        {labels, {std::make_shared<Values>(codes, Range{0, count - 1}, pool)}});
  }
  return shared;
}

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

Column segfold::concatenate(llvm::ArrayRef<Column> batches,
                            const ColumnType &type, arrow::MemoryPool *pool) {
  std::shared_ptr<arrow::DataType> plain = getArrowType(type);
  if (batches.empty())
    return {join({check(arrow::MakeEmptyArray(plain, pool))}, pool)};
  if (batches.size() == 1)
    return batches[0];
  arrow::ArrayVector parts;
  if (llvm::all_of(batches,
                   [](const Column &batch) { return batch.codes.empty(); })) {
    for (const Column &batch : batches)
      parts.push_back(
          castExactly(arrow::MakeArray(batch.values->data), plain, "", pool));
    return {join(parts, pool)};
  }
  std::vector<Column> shared = shareLabels(batches, type, pool);
  for (const Column &batch : shared)
    parts.push_back(arrow::MakeArray(batch.codes[0]->data));
  return {shared[0].values, {join(parts, pool)}};
}
