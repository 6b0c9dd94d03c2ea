// Decodes the levels, codes and values of a flat column's pages.

#include "Formats/Parquet/PageDecoder.h"

#include "Columns/Visit.h"
#include "llvm/Support/Endian.h"

#include <arrow/buffer.h>

#include <numeric>

using namespace segfold;

using llvm::ArrayRef;
using parquet::Encoding;
using parquet::ParquetException;

/// The most values that pass through a buffer on the stack at once.
constexpr int64_t kScratchValues = 1024;

bool segfold::isDictionaryEncoding(Encoding::type encoding) {
  return encoding == Encoding::RLE_DICTIONARY ||
         encoding == Encoding::PLAIN_DICTIONARY;
}

[[noreturn]] static void refuseShortPage() {
  throw ParquetException("a page has fewer values than its rows need");
}

static ArrayRef<uint8_t> takeBytes(ArrayRef<uint8_t> &bytes, int64_t count) {
  if (count < 0 || count > std::ssize(bytes))
    refuseShortPage();
  return std::exchange(bytes, bytes.drop_front(count)).take_front(count);
}

static int64_t getPhysicalWidth(const parquet::ColumnDescriptor &column) {
  if (column.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY)
    return column.type_length();
  return parquet::GetTypeByteSize(column.physical_type());
}

PageDecoder::PageDecoder(std::unique_ptr<ChunkPages> pages,
                         const parquet::ColumnDescriptor &column,
                         VectorLevel level, arrow::MemoryPool *pool)
    : pages(std::move(pages)), column(column), level(level), pool(pool),
      width(getPhysicalWidth(column)) {}

//===----------------------------------------------------------------------===//
// Pages
//===----------------------------------------------------------------------===//

void PageDecoder::readDictionary(const parquet::DictionaryPage &stored,
                                 ArrayRef<uint8_t> bytes) {
  if (dictionary)
    throw ParquetException("a column chunk has two dictionaries");
  if (stored.encoding() != Encoding::PLAIN &&
      stored.encoding() != Encoding::PLAIN_DICTIONARY)
    throw ParquetException("expected a dictionary of plain values");
  bool isText = column.physical_type() == parquet::Type::BYTE_ARRAY;
  entries = stored.num_values();
  if (entries < 0 || entries * (isText ? 4 : width) > std::ssize(bytes))
    refuseShortPage();
  if (isText) {
    dictionaryPage = allocatePadded(std::ssize(bytes), pool);
    llvm::copy(bytes, dictionaryPage->mutable_data());
    bytes = {dictionaryPage->data(), bytes.size()};
  }
  dictionary = allocatePadded(entries * width, pool);
  startValues(Encoding::PLAIN, stored.num_values(), bytes);
  readValues(entries, dictionary->mutable_data());
}

void PageDecoder::startPage(const parquet::DataPage &stored,
                            ArrayRef<uint8_t> bytes) {
  rowsLeft = stored.num_values();
  oldLevels.reset();
  // Each struct around the column that may be null adds a level.
  int16_t defined = column.max_definition_level();
  if (defined > UINT8_MAX)
    throw ParquetException("expected at most 255 levels of structs");
  auto levelBits = static_cast<uint8_t>(std::bit_width<uint16_t>(defined));
  if (stored.type() == parquet::PageType::DATA_PAGE_V2) {
    const auto &second = static_cast<const parquet::DataPageV2 &>(stored);
    std::ignore = takeBytes(bytes, second.repetition_levels_byte_length());
    levels = {takeBytes(bytes, second.definition_levels_byte_length()),
              levelBits, level};
  } else if (defined) {
    Encoding::type encoding = static_cast<const parquet::DataPageV1 &>(stored)
                                  .definition_level_encoding();
    if (encoding == Encoding::RLE) {
      uint32_t size =
          llvm::support::endian::read32le(takeBytes(bytes, 4).data());
      levels = {takeBytes(bytes, size), levelBits, level};
    } else {
      int size = oldLevels.emplace().SetData(
          encoding, defined, stored.num_values(), bytes.data(), bytes.size());
      std::ignore = takeBytes(bytes, size);
    }
  }
  startValues(stored.encoding(), stored.num_values(), bytes);
}

void PageDecoder::startValues(Encoding::type encoding, int count,
                              ArrayRef<uint8_t> bytes) {
  parquet::Type::type type = column.physical_type();
  isCoded = isDictionaryEncoding(encoding);
  other.reset();
  readable = bytes;
  if (isCoded) {
    if (!dictionary)
      throw ParquetException("a page has codes, but no dictionary before it");
    // A page of nulls may lack even the width of its codes.
    codes = bytes.empty() ? HybridDecoder()
                          : HybridDecoder(bytes.drop_front(), bytes[0], level);
    if (dictionaryPage)
      readable = dictionaryPage->span_as<uint8_t>();
  } else if (encoding == Encoding::PLAIN && type != parquet::Type::BOOLEAN &&
             type != parquet::Type::BYTE_ARRAY) {
    plain = bytes;
  } else {
    other = parquet::MakeDecoder(type, encoding, &column, pool);
    other->SetData(count, bytes.data(), static_cast<int>(bytes.size()));
  }
}

void PageDecoder::discard(int64_t rows) {
  int64_t step = std::clamp<int64_t>((1 << 20) / width, 1, kScratchValues);
  BufferPtr scratch = allocatePadded(step * std::max<int64_t>(width, 4), pool);
  for (; rows > 0; rows -= step) {
    int64_t count = readValidity(std::min(rows, step), scratch->mutable_data());
    if (isCoded)
      readCodes(count, 4, scratch->mutable_data());
    else
      readValues(count, scratch->mutable_data());
  }
}

int64_t PageDecoder::findRows() {
  while (unwanted >= rowsLeft) {
    unwanted -= std::exchange(rowsLeft, 0);
    auto [page, bytes] = pages->next(unwanted);
    if (!page)
      throw ParquetException(kRowsDisagree);
    if (page->type() == parquet::PageType::DICTIONARY_PAGE)
      readDictionary(static_cast<const parquet::DictionaryPage &>(*page),
                     bytes);
    else
      startPage(static_cast<const parquet::DataPage &>(*page), bytes);
  }
  if (unwanted)
    discard(std::exchange(unwanted, 0));
  return rowsLeft;
}

//===----------------------------------------------------------------------===//
// Rows
//===----------------------------------------------------------------------===//

int64_t PageDecoder::readValidity(int64_t rows, uint8_t *isValid) {
  rowsLeft -= rows;
  uint32_t defined = column.max_definition_level();
  if (!defined || (!oldLevels && levels.skipRepeats(defined, rows)))
    return rows;
  if (oldLevels) {
    std::vector<int16_t> wide(rows);
    if (oldLevels->Decode(static_cast<int>(rows), wide.data()) != rows)
      refuseShortPage();
    llvm::copy(wide, isValid);
  } else if (uint32_t greatest = levels.read(isValid, rows);
             greatest > defined) {
    throw ParquetException("expected definition levels up to ", defined,
                           ", got ", greatest);
  }
  if (defined > 1)
    std::transform(isValid, isValid + rows, isValid,
                   [&](uint8_t own) { return own == defined; });
  return std::accumulate(isValid, isValid + rows, uint32_t{0});
}

void PageDecoder::readCodes(int64_t count, unsigned bytes, uint8_t *out) {
  if (!count)
    return;
  uint32_t greatest =
      bytes == 1   ? codes.read(out, count)
      : bytes == 2 ? codes.read(reinterpret_cast<uint16_t *>(out), count)
                   : codes.read(reinterpret_cast<uint32_t *>(out), count);
  if (greatest >= entries)
    throw ParquetException("expected dictionary codes below ", entries,
                           ", got ", greatest);
}

void PageDecoder::lookUpValues(int64_t count, uint8_t *values) {
  std::array<uint32_t, kScratchValues + kPaddingBytes / 4> found;
  for (; count > 0; count -= kScratchValues, values += kScratchValues * width) {
    int64_t taken = std::min(count, kScratchValues);
    readCodes(taken, 4, reinterpret_cast<uint8_t *>(found.data()));
    visitWidth(width, [&, table = dictionary->data(), values](auto bytes) {
      for (int64_t i = 0; i < taken; ++i)
        std::memcpy(values + i * bytes, table + int64_t{found[i]} * bytes,
                    bytes);
    });
  }
}

void PageDecoder::decodeWithArrow(int count, uint8_t *values) {
  auto decode = [&]<typename Physical>(Physical, void *out) {
    auto &typed = dynamic_cast<parquet::TypedDecoder<Physical> &>(*other);
    if (typed.Decode(static_cast<Physical::c_type *>(out), count) != count)
      refuseShortPage();
  };
  switch (column.physical_type()) {
  case parquet::Type::BOOLEAN:
    return decode(parquet::BooleanType(), values);
  case parquet::Type::INT32:
    return decode(parquet::Int32Type(), values);
  case parquet::Type::INT64:
    return decode(parquet::Int64Type(), values);
  case parquet::Type::INT96:
    return decode(parquet::Int96Type(), values);
  case parquet::Type::FLOAT:
    return decode(parquet::FloatType(), values);
  case parquet::Type::DOUBLE:
    return decode(parquet::DoubleType(), values);
  case parquet::Type::BYTE_ARRAY:
    return decode(parquet::ByteArrayType(), values);
  default:
    std::vector<parquet::FixedLenByteArray> pointers(count);
    decode(parquet::FLBAType(), pointers.data());
    for (parquet::FixedLenByteArray value : pointers)
      values = std::copy_n(value.ptr, width, values);
  }
}

void PageDecoder::readValues(int64_t count, uint8_t *values) {
  if (!count)
    return;
  if (isCoded)
    lookUpValues(count, values);
  else if (other)
    decodeWithArrow(static_cast<int>(count), values);
  else
    llvm::copy(takeBytes(plain, count * width), values);
}
