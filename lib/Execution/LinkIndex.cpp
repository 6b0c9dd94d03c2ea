// Finds the row of a joined table that has a key.

#include "Execution/LinkIndex.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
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
  auto index = [&](auto getSlot) {
    for (int64_t row = 0; row < length; ++row) {
      if (!isSet(lane.validity, row))
        continue;
      uint32_t &slot = rows[getSlot(row)];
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
    rows.assign(static_cast<size_t>(keys.getRange().getSpan()), kNoRow);
    visitIntegers(lane, [&](auto integers) {
      index([&](int64_t row) { return integers[row] - base; });
    });
    return;
  }
  Data numbers = labels.emplace(getArrowType(type), pool).insert(keys);
  rows.assign(labels->size(), kNoRow);
  index([&](int64_t row) { return numbers->GetValues<uint32_t>(1)[row]; });
}

Data LinkIndex::find(const Values &keys, arrow::MemoryPool *pool) const {
  Data converted = convert(keys.data, pool);
  Values slots(labels ? labels->find(Values(converted, pool), pool) : converted,
               pool);
  const Values::Lane &lane = slots.getLane();
  int64_t length = slots.getLength();
  BufferPtr buffer = allocateBytes(4 * length, pool);
  BufferPtr matched = allocateBits(length, pool);
  auto *found = buffer->mutable_data_as<uint32_t>();
  visitIntegers(lane, [&, size = rows.size()](auto integers) {
    for (int64_t first = 0; first < length; first += 64) {
      uint64_t word = 0;
      for (int64_t i = first; i < std::min(first + 64, length); ++i) {
        uint64_t slot = integers[i] - base;
        found[i] = slot < size && isSet(lane.validity, i) ? rows[slot] : kNoRow;
        word |= uint64_t{found[i] != kNoRow} << i % 64;
      }
      matched->mutable_data_as<uint64_t>()[first / 64] = word;
    }
  });
  return arrow::ArrayData::Make(arrow::uint32(), length, {matched, buffer});
}
