// Converts between a slot of every record and a typed Arrow column.

#include "State/SlotColumns.h"

#include "Columns/Types.h"

#include <arrow/api.h>

#include <cmath>

using namespace segfold;

using Field = Slot::Field;
/// A field's value in words, least significant first.
using Words = std::array<int64_t, 4>;

static std::shared_ptr<arrow::DataType> getType(const Field &field) {
  if (field.type.precision > 38)
    return arrow::decimal256(static_cast<int>(field.type.precision),
                             static_cast<int>(field.type.scale));
  return getArrowType(field.type);
}

std::shared_ptr<arrow::DataType> segfold::getSlotColumnType(const Slot &slot) {
  if (slot.fields.size() == 1)
    return getType(slot.fields[0]);
  arrow::FieldVector fields;
  for (const Field &field : slot.fields)
    fields.push_back(arrow::field(
        fields.empty() ? "payload" : "order" + std::to_string(fields.size()),
        getType(field)));
  return arrow::struct_(fields);
}

static Words extend(const uint8_t *bytes, size_t count, bool isSigned) {
  Words words;
  words.fill(isSigned && bytes[count - 1] & 0x80 ? -1 : 0);
  std::memcpy(words.data(), bytes, count);
  return words;
}

/// Applies, or undoes, the flips that make a packed field compare as unsigned.
static void flip(const Field &field, Words &words) {
  if (field.isBiased)
    words[field.bytes / 8 - 1] ^= INT64_MIN;
  for (int64_t &word : words)
    word ^= field.isInverted ? -1 : 0;
}

/// Swaps a float's bits and the integer with its order.
static int64_t flipNegatives(int64_t bits) {
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

static Data exportField(const Field &field, const uint8_t *slots, size_t stride,
                        int64_t count, const BufferPtr &validity,
                        arrow::MemoryPool *pool) {
  std::shared_ptr<arrow::DataType> type = getType(field);
  int width = type->byte_width();
  BufferPtr values =
      width ? allocateBytes(count * width, pool) : allocateBits(count, pool);
  for (int64_t i = 0; i < count; ++i) {
    Words words = extend(slots + i * stride + field.offset, field.bytes, false);
    flip(field, words);
    words = extend(reinterpret_cast<const uint8_t *>(words.data()), field.bytes,
                   true);
    if (field.isOrderedFloat)
      words[0] = flipNegatives(words[0]);
    if (type->id() == arrow::Type::FLOAT)
      words[0] = std::bit_cast<int32_t>(
          static_cast<float>(std::bit_cast<double>(words[0])));
    if (!arrow::bit_util::GetBit(validity->data(), i))
      words = {};
    if (width)
      std::memcpy(values->mutable_data() + i * width, words.data(), width);
    else
      arrow::bit_util::SetBitTo(values->mutable_data(), i, words[0]);
  }
  return arrow::ArrayData::Make(type, count, {validity, values});
}

Data segfold::exportSlot(const Slot &slot, const Groups &groups,
                         std::string_view seed, arrow::MemoryPool *pool) {
  const uint8_t *slots = groups.records->data() + slot.offset;
  BufferPtr validity = allocateBits(groups.count, pool);
  for (int64_t i = 0; i < groups.count; ++i)
    arrow::bit_util::SetBitTo(
        validity->mutable_data(), i,
        !slot.marksEmpty || std::memcmp(slots + i * seed.size(),
                                        &seed[slot.offset], slot.bytes) != 0);
  arrow::ArrayDataVector fields;
  for (const Field &field : slot.fields)
    fields.push_back(
        exportField(field, slots, seed.size(), groups.count, validity, pool));
  if (fields.size() == 1)
    return fields[0];
  return arrow::ArrayData::Make(getSlotColumnType(slot), groups.count,
                                {validity}, fields);
}

static Words importField(const Field &field, const arrow::ArrayData &values,
                         int64_t i) {
  const uint8_t *data = values.buffers[1]->data();
  int64_t width = values.type->byte_width(), row = values.offset + i;
  Words words = width ? extend(data + row * width, width,
                               field.type.kind != ColumnType::Kind::UInt)
                      : Words{arrow::bit_util::GetBit(data, row)};
  if (values.type->id() == arrow::Type::FLOAT)
    words[0] = std::bit_cast<int64_t>(
        double{std::bit_cast<float>(static_cast<int32_t>(words[0]))});
  if (field.isOrderedFloat)
    words[0] = std::isnan(std::bit_cast<double>(words[0]))
                   ? 0x7FF8'0000'0000'0000
                   : flipNegatives(words[0]);
  flip(field, words);
  return words;
}

void segfold::importSlot(const Slot &slot, const arrow::ArrayData &column,
                         uint8_t *records, size_t recordBytes) {
  bool isStruct = slot.fields.size() > 1;
  for (int64_t i = 0; i < column.length; ++i) {
    if (column.IsNull(i))
      continue;
    uint8_t *bytes = records + i * recordBytes + slot.offset;
    std::memset(bytes, 0, slot.bytes);
    for (auto [index, field] : llvm::enumerate(slot.fields)) {
      Words words = isStruct ? importField(field, *column.child_data[index],
                                           column.offset + i)
                             : importField(field, column, i);
      std::memcpy(bytes + field.offset, words.data(), field.bytes);
    }
  }
}
