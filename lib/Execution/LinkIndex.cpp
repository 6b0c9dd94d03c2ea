// Finds the row of a joined table that has a key.

#include "Execution/LinkIndex.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Columns/Vectors.h"
#include "Columns/Visit.h"

#include <arrow/api.h>

using namespace segfold;

Data LinkIndex::convert(const Data &values, arrow::MemoryPool *pool) const {
  return common
             ? castExactly(arrow::MakeArray(values), common, "", pool)->data()
             : values;
}

LinkIndex::LinkIndex(const Column &target, const ColumnType &targetType,
                     const ColumnType &keyType, std::string_view subject,
                     arrow::MemoryPool *pool) {
  auto needsSign = [](const ColumnType &type) {
    return type.bits + (type.kind == ColumnType::Kind::UInt);
  };
  ColumnType type = targetType;
  if (keyType != targetType) {
    bool isWide = std::max(needsSign(keyType), needsSign(targetType)) > 64;
    type = {ColumnType::Kind::Int, isWide ? 128U : 64U};
    common = getArrowType(type);
  }
  Values keys(convert(flatten(target, pool), pool), pool);
  int64_t length = keys.getLength();
  if (length >= kNoRow)
    fail(ErrorCode::Limit, "{0}: expected fewer than 2^32 rows", subject);

  const Values::Lane &lane = keys.getLane();
  auto index = [&](uint64_t count, auto getSlot) {
    slots = count;
    rows = allocateBytes(4 * static_cast<int64_t>(slots + 1), pool);
    auto *first = rows->mutable_data_as<uint32_t>();
    std::fill_n(first, slots + 1, kNoRow);
    for (int64_t row = 0; row < length; ++row) {
      if (!isSet(lane.validity, row))
        continue;
      uint32_t &slot = first[getSlot(row)];
      if (slot != kNoRow)
        fail(ErrorCode::DuplicateKey,
             "{0} has the value {1} in rows {2} and {3}; the joined side of a "
             "join must not repeat a key",
             subject,
             check(arrow::MakeArray(keys.data)->GetScalar(row))->ToString(),
             slot, row);
      slot = row;
    }
  };
  if (type.isCountable() && keys.getRange().getSpan() <= 16 * length + 1024) {
    base = static_cast<uint64_t>(keys.getRange().lo);
    visitIntegers(lane, [&](auto integers) {
      index(keys.getRange().getSpan(), [integers, least = base](int64_t row) {
        return integers[row] - least;
      });
    });
    return;
  }
  Data numbers = labels.emplace(getArrowType(type), pool).insert(keys);
  index(labels->size(),
        [&](int64_t row) { return numbers->GetValues<uint32_t>(1)[row]; });
}

Data LinkIndex::find(const Values &keys, arrow::MemoryPool *pool) const {
  Data converted = convert(keys.data, pool);
  Values numbers(
      labels ? labels->find(Values(converted, pool), pool) : converted, pool);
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
