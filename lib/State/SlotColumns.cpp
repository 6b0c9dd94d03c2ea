// Converts between a slot of every record and a typed Arrow column.

#include "State/SlotColumns.h"

#include "Columns/Types.h"
#include "Program/SlotValues.h"

#include <arrow/api.h>

using namespace segfold;

using Field = SlotLayout::Field;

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

static Data exportField(const Field &field, const ColumnType &fieldType,
                        const uint8_t *slots, size_t stride, int64_t count,
                        const BufferPtr &validity, arrow::MemoryPool *pool) {
  std::shared_ptr<arrow::DataType> type = getFieldType(field, fieldType);
  int width = type->byte_width();
  BufferPtr values =
      width ? allocateBytes(count * width, pool) : allocateBits(count, pool);
  for (int64_t i = 0; i < count; ++i) {
    FieldWords words = readField(field, slots + i * stride);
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
    arrow::bit_util::SetBitTo(
        validity->mutable_data(), i,
        holdsValue(*slot.kind, slot.layout, slots + i * recordBytes));
  arrow::ArrayDataVector fields;
  for (auto [field, type] : llvm::zip_equal(slot.layout.fields, slot.types))
    fields.push_back(exportField(field, type, slots, recordBytes, groups.count,
                                 validity, pool));
  if (fields.size() == 1)
    return fields[0];
  return arrow::ArrayData::Make(getSlotColumnType(slot), groups.count,
                                {validity}, fields);
}

static FieldWords importValue(const arrow::ArrayData &values, int64_t i) {
  const uint8_t *data = values.buffers[1]->data();
  int64_t width = values.type->byte_width(), row = values.offset + i;
  FieldWords words =
      width ? extendToWords(data + row * width, width,
                            !arrow::is_unsigned_integer(values.type->id()))
            : FieldWords{arrow::bit_util::GetBit(data, row)};
  if (values.type->id() == arrow::Type::FLOAT)
    words[0] = std::bit_cast<int64_t>(
        double{std::bit_cast<float>(static_cast<int32_t>(words[0]))});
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
    for (auto [index, field] : llvm::enumerate(slot.layout.fields))
      writeField(field,
                 isStruct
                     ? importValue(*column.child_data[index], column.offset + i)
                     : importValue(column, i),
                 bytes);
  }
}
