// Finds the row of a joined table that has a key.

#include "Execution/LinkIndex.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Chunk.h"
#include "Columns/Types.h"
#include "Columns/Vectors.h"
#include "Columns/Visit.h"
#include "Formats/Source.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/api.h>

#include <numeric>

using namespace segfold;

/// An array of so many costs little, however few keys it has.
constexpr int64_t kFreeSlots = 1 << 16;

Data LinkIndex::convert(const Data &values, arrow::MemoryPool *pool) const {
  return common
             ? castExactly(arrow::MakeArray(values), common, "", pool)->data()
             : values;
}

/// Measures a long column on all threads.
static Range measureKeys(const Values &keys, Workspace &workspace,
                         arrow::MemoryPool *pool) {
  std::vector<Range> ranges(llvm::divideCeil(keys.getLength(), kBatchRows));
  workspace.forEach(ranges.size(), [&](size_t task) {
    ranges[task] =
        Values(keys.data->Slice(static_cast<int64_t>(task) * kBatchRows,
                                kBatchRows),
               pool)
            .getRange();
  });
  return std::accumulate(ranges.begin(), ranges.end(), Range(),
                         std::mem_fn(&Range::join));
}

LinkIndex::LinkIndex(const Target &target, const ColumnType &keyType,
                     Workspace &workspace, arrow::MemoryPool *pool) {
  auto needsSign = [](const ColumnType &type) {
    return type.bits + (type.kind == ColumnType::Kind::UInt);
  };
  ColumnType type = target.type;
  if (keyType != target.type) {
    bool isWide = std::max(needsSign(keyType), needsSign(target.type)) > 64;
    type = {ColumnType::Kind::Int, isWide ? 128U : 64U};
    common = getArrowType(type);
  }
  if (target.column.getRows()->getLength() >= kNoRow)
    fail(ErrorCode::Limit,
         "expected fewer than 2^32 rows in the joined table '{0}'",
         target.table);
  Values keys(convert(makePlain(target.column, pool), pool), pool);
  auto refuse = [&](uint32_t row, uint32_t other) {
    if (target.isSingleRow)
      fail(ErrorCode::DuplicateKey, "expected at most one row in '{0}'",
           target.table);
    std::string value =
        type.kind == ColumnType::Kind::Binary
            ? "one value"
            : "the value " + check(arrow::MakeArray(keys.data)->GetScalar(row))
                                 ->ToString();
    fail(ErrorCode::DuplicateKey,
         "column '{0}' of the table '{1}' has {2} in rows {3} and {4}; the "
         "joined side of a "
         "join must not repeat a key",
         target.name, target.table, value, std::min(row, other),
         std::max(row, other));
  };
  if (type.isCountable())
    if (Range range = measureKeys(keys, workspace, pool);
        range.getSpan() <= 16 * keys.getLength() + kFreeSlots) {
      indexOffsets(keys, target.selected, range, workspace, pool, refuse);
      return;
    }
  labels.emplace(keys, target.selected, workspace, pool, refuse);
}

void LinkIndex::indexOffsets(const Values &keys, const uint8_t *selected,
                             Range range, Workspace &workspace,
                             arrow::MemoryPool *pool,
                             LabelSet::OnRepeat onRepeat) {
  base = static_cast<uint64_t>(range.lo);
  slots = static_cast<uint64_t>(range.getSpan());
  rows = allocateBytes(4 * static_cast<int64_t>(slots + 1), pool);
  auto *table = rows->mutable_data_as<uint32_t>();
  workspace.forEachRange(slots + 1, [&](size_t first, size_t end) {
    std::fill(table + first, table + end, kNoRow);
  });
  const Values::Lane &lane = keys.getLane();
  workspace.forEachRange(keys.getLength(), [&](size_t first, size_t end) {
    visitIntegers(lane, [&](auto integers) {
      for (uint32_t row = first; row < end; ++row)
        if (isSet(lane.validity, row) && isSet(selected, row))
          if (uint32_t other = std::atomic_ref(table[integers[row] - base])
                                   .exchange(row, std::memory_order_relaxed);
              other != kNoRow)
            onRepeat(row, other);
    });
  });
}

Data LinkIndex::find(const Values &keys, arrow::MemoryPool *pool) const {
  Values numbers(convert(keys.data, pool), pool);
  if (labels)
    return labels->find(numbers, pool);
  const Values::Lane &lane = numbers.getLane();
  int64_t length = numbers.getLength();
  BufferPtr buffer = allocateBytes(4 * length, pool);
  BufferPtr hasRow = allocatePadded(length, pool);
  auto *found = buffer->mutable_data_as<uint32_t>();
  // Matches may be hard to predict, so nothing here branches.
  visitIntegers(lane, [=, table = rows->data_as<uint32_t>(), least = base,
                       outside = slots](auto integers) {
    for (int64_t i = 0; i < length; ++i)
      found[i] = table[std::min<uint64_t>(integers[i] - least, outside)];
  });
  std::transform(found, found + length, hasRow->mutable_data(),
                 [](uint32_t row) { return row != kNoRow; });
  BufferPtr matched = allocateBits(length, pool);
  uint8_t *bits = matched->mutable_data();
  packBits(hasRow->data(), length, bits);
  if (lane.validity)
    std::transform(bits, bits + (length + 7) / 8, lane.validity, bits,
                   std::bit_and());
  return arrow::ArrayData::Make(arrow::uint32(), length, {matched, buffer});
}
