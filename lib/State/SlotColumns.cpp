// Converts between a slot of every record and a typed Arrow column.

#include "State/SlotColumns.h"

#include "Columns/Types.h"

#include <arrow/api.h>

#include <cmath>

using namespace segfold;

using Field = SlotLayout::Field;
/// A field's value in words, least significant first.
using Words = std::array<int64_t, 5>;

static std::shared_ptr<arrow::DataType> getFieldType(const Field &field,
                                                     const ColumnType &type) {
  if (type.isBytes())
    return arrow::fixed_size_binary(static_cast<int>(field.bytes));
  if (type.precision > 38)
    return arrow::decimal256(static_cast<int>(type.precision),
                             static_cast<int>(type.scale));
  return getArrowType(type);
}

std::shared_ptr<arrow::DataType> segfold::getSlotColumnType(const Slot &slot) {
  if (slot.types.size() == 1)
    return getFieldType(slot.layout.fields[0], slot.types[0]);
  arrow::FieldVector fields;
  for (auto [field, type] : llvm::zip_equal(slot.layout.fields, slot.types))
    fields.push_back(arrow::field(field.name, getFieldType(field, type)));
  return arrow::struct_(fields);
}

static Words extend(const uint8_t *bytes, size_t count, bool isSigned) {
  Words words;
  words.fill(isSigned && bytes[count - 1] & 0x80 ? -1 : 0);
  std::memcpy(words.data(), bytes, count);
  return words;
}

/// Applies, or undoes, the flips of a field.
static void flip(const llvm::APInt &flips, Words &words) {
  for (unsigned i = 0; i < flips.getNumWords(); ++i)
    words[i] ^= static_cast<int64_t>(flips.getRawData()[i]);
}

/// Swaps a float's bits and the integer with its order.
static int64_t flipNegatives(int64_t bits) {
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

static Data exportField(const Field &field, const ColumnType &fieldType,
                        const uint8_t *slots, size_t stride, int64_t count,
                        const BufferPtr &validity, arrow::MemoryPool *pool) {
  std::shared_ptr<arrow::DataType> type = getFieldType(field, fieldType);
  llvm::APInt flips = field.getFlips();
  int width = type->byte_width();
  BufferPtr values =
      width ? allocateBytes(count * width, pool) : allocateBits(count, pool);
  for (int64_t i = 0; i < count; ++i) {
    Words words = extend(slots + i * stride + field.offset, field.bytes, false);
    flip(flips, words);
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
                         size_t recordBytes, arrow::MemoryPool *pool) {
  const uint8_t *slots = groups.records->data() + slot.offset;
  BufferPtr validity = allocateBits(groups.count, pool);
  for (int64_t i = 0; i < groups.count; ++i)
    arrow::bit_util::SetBitTo(validity->mutable_data(), i,
                              !slot.kind->marksEmpty() ||
                                  std::memcmp(slots + i * recordBytes,
                                              slot.layout.seed.getRawData(),
                                              slot.layout.bytes) != 0);
  arrow::ArrayDataVector fields;
  for (auto [field, type] : llvm::zip_equal(slot.layout.fields, slot.types))
    fields.push_back(exportField(field, type, slots, recordBytes, groups.count,
                                 validity, pool));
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
                               !arrow::is_unsigned_integer(values.type->id()))
                      : Words{arrow::bit_util::GetBit(data, row)};
  if (values.type->id() == arrow::Type::FLOAT)
    words[0] = std::bit_cast<int64_t>(
        double{std::bit_cast<float>(static_cast<int32_t>(words[0]))});
  if (field.isOrderedFloat)
    words[0] = std::isnan(std::bit_cast<double>(words[0]))
                   ? 0x7FF8'0000'0000'0000
                   : flipNegatives(words[0]);
  flip(field.getFlips(), words);
  return words;
}

void segfold::importSlot(const Slot &slot, const arrow::ArrayData &column,
                         uint8_t *records, size_t recordBytes) {
  bool isStruct = slot.types.size() > 1;
  for (int64_t i = 0; i < column.length; ++i) {
    uint8_t *bytes = records + i * recordBytes + slot.offset;
    if (column.IsNull(i)) {
      std::memcpy(bytes, slot.layout.seed.getRawData(), slot.layout.bytes);
      continue;
    }
    std::memset(bytes, 0, slot.layout.bytes);
    for (auto [index, field] : llvm::enumerate(slot.layout.fields)) {
      Words words = isStruct ? importField(field, *column.child_data[index],
                                           column.offset + i)
                             : importField(field, column, i);
      std::memcpy(bytes + field.offset, words.data(), field.bytes);
    }
  }
}
