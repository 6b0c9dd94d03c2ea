// Reads one flat column of one row group, as arrays.

#include "Formats/Parquet/ParquetColumn.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Visit.h"
#include "Formats/Parquet/Spread.h"

#include <arrow/api.h>

using namespace segfold;

using parquet::ByteArray;

/// The most texts that are decoded at once. Delta encodings expand that many.
constexpr int64_t kTextRows = 1024;

/// Collects an array's validity, with a byte for each row once one is null.
class ParquetColumn::Validity {
public:
  Validity(int64_t maxRows, arrow::MemoryPool *pool)
      : bytes(allocatePadded(maxRows, pool)), pool(pool) {}

  int64_t countRows() const { return rows; }
  uint8_t *getEnd() const { return bytes->mutable_data() + rows; }

  /// Adds rows. If only some are `valid`, their bytes stand at the end.
  void add(int64_t added, int64_t valid) {
    if (valid < added && !nulls)
      std::fill_n(bytes->mutable_data(), rows, 1);
    else if (valid == added && nulls)
      std::fill_n(getEnd(), added, 1);
    rows += added;
    nulls += added - valid;
  }

  /// `buffers` has no entry for the validity.
  Data finish(std::shared_ptr<arrow::DataType> type,
              arrow::BufferVector buffers) const {
    BufferPtr bits = nulls ? allocateBits(rows, pool) : nullptr;
    if (bits)
      packBits(bytes->data(), rows, bits->mutable_data());
    buffers.insert(buffers.begin(), bits);
    return arrow::ArrayData::Make(std::move(type), rows, std::move(buffers),
                                  nulls);
  }

private:
  BufferPtr bytes;
  arrow::MemoryPool *pool;
  int64_t rows = 0, nulls = 0;
};

/// Copies texts end to end.
class ParquetColumn::Text {
public:
  Text(int64_t maxRows, arrow::MemoryPool *pool)
      : offsets(allocateBytes(4 * (maxRows + 1), pool)), bytes(pool),
        last(offsets->mutable_data_as<int32_t>()) {
    *last = 0;
  }

  int64_t countBytes() const { return *last; }

  /// The texts have `size` bytes in all.
  void append(llvm::ArrayRef<ByteArray> texts, int64_t size,
              const PageDecoder &decoder) {
    check(bytes.Reserve(size + kPaddingBytes));
    uint8_t *first = bytes.mutable_data();
    int32_t *offset = last, end = *last;
    for (auto [length, start] : texts) {
      // A copy of a fixed length needs no call.
      constexpr uint32_t kShort = 32;
      if (length <= kShort && decoder.isReadable(start, kShort))
        std::memcpy(first + end, start, kShort);
      else if (length)
        std::memcpy(first + end, start, length);
      *++offset = end += static_cast<int32_t>(length);
    }
    last = offset;
    bytes.UnsafeAdvance(size);
  }

  arrow::BufferVector finish() {
    return {offsets, check(bytes.Finish(/*shrink_to_fit=*/false))};
  }

private:
  BufferPtr offsets;
  arrow::BufferBuilder bytes;
  int32_t *last;
};

ParquetColumn::ParquetColumn(std::unique_ptr<ChunkPages> pages,
                             const parquet::ColumnDescriptor &column,
                             ValueFormat format, Options options,
                             arrow::MemoryPool *pool)
    : decoder(std::move(pages), column, options.level, pool),
      format(std::move(format)), options(options), pool(pool) {}

bool ParquetColumn::keepsCodes() const {
  return decoder.hasCodes() && decoder.countEntries() <= options.maxEntries;
}

int64_t ParquetColumn::readRows(int64_t rows, int64_t width, uint8_t *values,
                                uint8_t *isValid) {
  int64_t valid = decoder.readValidity(rows, isValid);
  if (valid < rows && (!dense || dense->size() < valid * width + kPaddingBytes))
    dense = allocatePadded(rows * width, pool);
  uint8_t *target = valid < rows ? dense->mutable_data() : values;
  if (keepsCodes())
    decoder.readCodes(valid, width, target);
  else
    decoder.readValues(valid, target);
  if (valid < rows)
    spreadValues(target, {isValid, static_cast<size_t>(rows)}, width, values,
                 options.level);
  return valid;
}

Data ParquetColumn::readFixedWidth(int64_t maxRows,
                                   std::shared_ptr<arrow::DataType> type) {
  int64_t width = type->byte_width();
  maxRows = std::min(maxRows, options.maxBytes / width + 1);
  BufferPtr values = allocatePadded(maxRows * width, pool);
  Validity validity(maxRows, pool);
  bool areCodes = keepsCodes();
  for (int64_t done = 0; done < maxRows; done = validity.countRows()) {
    int64_t rows = std::min(maxRows - done, decoder.findRows());
    if (keepsCodes() != areCodes)
      break;
    validity.add(rows,
                 readRows(rows, width, values->mutable_data() + done * width,
                          validity.getEnd()));
  }
  return validity.finish(std::move(type), {values});
}

Data ParquetColumn::convertDictionary() const {
  int64_t entries = decoder.countEntries();
  Data stored = arrow::ArrayData::Make(
      arrow::fixed_size_binary(static_cast<int32_t>(decoder.getWidth())),
      entries, {nullptr, decoder.getDictionary()}, 0);
  if (format.physical == parquet::Type::BYTE_ARRAY) {
    llvm::ArrayRef<ByteArray> texts(stored->GetValues<ByteArray>(1), entries);
    int64_t size = 0;
    for (ByteArray label : texts)
      size += label.len;
    Text labels(entries, pool);
    labels.append(texts, size, decoder);
    stored->type = arrow::binary();
    stored->buffers = {nullptr};
    llvm::append_range(stored->buffers, labels.finish());
  }
  ValueFormat wide = format;
  wide.keepsNarrowDecimals = false;
  return convertPhysical(stored, wide, pool);
}

Data ParquetColumn::readCoded(int64_t maxRows) {
  if (!dictionary)
    dictionary = convertDictionary();
  std::shared_ptr<arrow::DataType> type = arrow::int32();
  if (options.narrowsCodes && dictionary->length <= 1 << 16)
    type = dictionary->length <= 1 << 8 ? arrow::uint8() : arrow::uint16();
  Data codes = readFixedWidth(maxRows, type);
  codes->type = arrow::dictionary(codes->type, dictionary->type);
  codes->dictionary = dictionary;
  return codes;
}

Data ParquetColumn::readText(int64_t maxRows) {
  if (!text.values) {
    text.values = allocatePadded(kTextRows * sizeof(ByteArray), pool);
    text.isValid = allocatePadded(kTextRows, pool);
  }
  const auto *values = text.values->data_as<ByteArray>();
  Text texts(maxRows, pool);
  Validity validity(maxRows, pool);
  while (int64_t wanted = maxRows - validity.countRows()) {
    if (text.next == text.end) {
      int64_t rows = std::min({wanted, kTextRows, decoder.findRows()});
      if (keepsCodes())
        break;
      text.hasNulls =
          readRows(rows, sizeof(ByteArray), text.values->mutable_data(),
                   text.isValid->mutable_data()) < rows;
      text.next = 0;
      text.end = rows;
    }
    llvm::ArrayRef<ByteArray> taken(values + text.next,
                                    std::min(wanted, text.end - text.next));
    int64_t size = 0;
    for (ByteArray value : taken)
      size += value.len;
    size_t fewest = validity.countRows() ? 0 : 1;
    while (taken.size() > fewest &&
           texts.countBytes() + size > options.maxBytes)
      size -= taken.consume_back().len;
    texts.append(taken, size, decoder);

    int64_t rows = std::ssize(taken), valid = rows;
    if (text.hasNulls) {
      std::copy_n(text.isValid->data() + text.next, rows, validity.getEnd());
      valid = std::count(validity.getEnd(), validity.getEnd() + rows, 1);
    }
    validity.add(rows, valid);
    if (text.next += rows; text.next < text.end)
      break;
  }
  return validity.finish(arrow::binary(), texts.finish());
}

Data ParquetColumn::read(int64_t maxRows) {
  if (text.next == text.end) {
    decoder.findRows();
    if (keepsCodes())
      return readCoded(maxRows);
  }
  auto width = static_cast<int32_t>(decoder.getWidth());
  return convertPhysical(
      format.physical == parquet::Type::BYTE_ARRAY
          ? readText(maxRows)
          : readFixedWidth(maxRows, arrow::fixed_size_binary(width)),
      format, pool);
}

void ParquetColumn::skip(int64_t rows) {
  int64_t decoded = std::min(rows, text.end - text.next);
  text.next += decoded;
  decoder.skip(rows - decoded);
}
