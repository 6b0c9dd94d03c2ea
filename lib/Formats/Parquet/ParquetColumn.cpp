// Builds arrays of text and of INT96 timestamps from Parquet's decoders.

#include "Formats/Parquet/ParquetColumn.h"

#include "Columns/ArrowErrors.h"

#include <arrow/api.h>
#include <parquet/column_page.h>

using namespace segfold;

using ArrayPtr = std::shared_ptr<arrow::Array>;
using parquet::ParquetException;

/// The most rows that are decoded at once. Delta encodings expand that many.
constexpr int64_t kStepRows = 1024;

namespace {
/// Tells whether the page in hand has dictionary codes. A writer may give up
/// its dictionary half way, and the footer need not say so.
class WatchedPages : public parquet::PageReader {
public:
  WatchedPages(std::unique_ptr<PageReader> pages, bool &isCoded)
      : pages(std::move(pages)), isCoded(isCoded) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    std::shared_ptr<parquet::Page> page = pages->NextPage();
    if (page && (page->type() == parquet::PageType::DATA_PAGE ||
                 page->type() == parquet::PageType::DATA_PAGE_V2))
      isCoded = llvm::is_contained(
          {parquet::Encoding::RLE_DICTIONARY,
           parquet::Encoding::PLAIN_DICTIONARY},
          static_cast<const parquet::DataPage &>(*page).encoding());
    return page;
  }
  void set_max_page_header_size(uint32_t size) override {
    pages->set_max_page_header_size(size);
  }

private:
  std::unique_ptr<PageReader> pages;
  bool &isCoded;
};

/// Decodes a few rows of one page at a time, with a value for each row.
template <typename Physical>
class Decoder {
public:
  using Value = typename Physical::c_type;

  Decoder(const parquet::ColumnDescriptor &column,
          std::unique_ptr<parquet::PageReader> pages, arrow::MemoryPool *pool)
      : reader(std::static_pointer_cast<parquet::TypedColumnReader<Physical>>(
            parquet::ColumnReader::Make(
                &column,
                std::make_unique<WatchedPages>(std::move(pages), isCoded),
                pool))) {
    levels.fill(1);
  }

  /// Moves to the next page if this one is used up.
  bool hasNext() { return reader->HasNext(); }
  bool hasCodes() const { return isCoded; }

  /// These return the rows read. Values last until the next call.
  int64_t readValues(int64_t maxRows, Value *values) {
    int64_t rows = reader->ReadBatch(std::min(maxRows, kStepRows),
                                     levels.data(), nullptr, values, &present);
    return spread(rows, values);
  }
  int64_t readCodes(int64_t maxRows, int32_t *codes) {
    const Value *labels = nullptr;
    int32_t size = 0;
    int64_t rows = reader->ReadBatchWithDictionary(
        std::min(maxRows, kStepRows), levels.data(), nullptr, codes, &present,
        &labels, &size);
    dictionary = {labels, static_cast<size_t>(size)};
    uint32_t greatest = 0;
    for (int64_t i = 0; i < present; ++i)
      greatest = std::max(greatest, static_cast<uint32_t>(codes[i]));
    if (present && greatest >= dictionary.size())
      throw ParquetException("expected dictionary codes below ", size, ", got ",
                             greatest);
    return spread(rows, codes);
  }

  /// These describe the last rows read.
  bool isValid(int64_t row) const { return levels[row]; }
  void appendValidity(int64_t rows,
                      arrow::TypedBufferBuilder<bool> &validity) const {
    if (present == rows)
      validity.UnsafeAppend(rows, true);
    else
      validity.UnsafeAppend</*count_falses=*/true>(
          rows, [&, row = 0]() mutable { return isValid(row++); });
  }
  llvm::ArrayRef<Value> getDictionary() const { return dictionary; }

private:
  /// Moves each value to its row, and clears those of nulls.
  template <typename T>
  int64_t spread(int64_t rows, T *values) const {
    if (std::count(levels.begin(), levels.begin() + rows, 1) != present)
      throw ParquetException("a page has fewer values than its rows need");
    for (int64_t row = rows, left = present; row > left;) {
      --row;
      values[row] = levels[row] ? values[--left] : T();
    }
    return rows;
  }

  bool isCoded = false;
  std::shared_ptr<parquet::TypedColumnReader<Physical>> reader;
  /// 0 for a null. A column that cannot hold one leaves them all at 1.
  std::array<int16_t, kStepRows> levels;
  int64_t present = 0;
  llvm::ArrayRef<Value> dictionary;
};

class ByteArrayColumn : public ParquetColumn {
public:
  ByteArrayColumn(const parquet::ColumnDescriptor &column,
                  std::unique_ptr<parquet::PageReader> pages,
                  ByteArrayOptions options, arrow::MemoryPool *pool)
      : decoder(column, std::move(pages), pool), options(std::move(options)),
        pool(pool) {}

  ArrayPtr read(int64_t maxRows) override {
    return next == decoded && decoder.hasNext() && keepsCodes()
               ? readCoded(maxRows)
               : readPlain(maxRows);
  }

private:
  bool keepsCodes() const {
    return options.keepsDictionary && decoder.hasCodes();
  }
  ArrayPtr finish(arrow::BinaryBuilder &builder) const {
    return check(check(builder.Finish())->View(options.type));
  }
  ArrayPtr readCoded(int64_t maxRows);
  ArrayPtr readPlain(int64_t maxRows);

  Decoder<parquet::ByteArrayType> decoder;
  ByteArrayOptions options;
  arrow::MemoryPool *pool;
  ArrayPtr dictionary;
  /// Those from `next` up to `decoded` are in no array yet.
  std::array<parquet::ByteArray, kStepRows> values;
  int64_t next = 0, decoded = 0;
};

class Int96Column : public ParquetColumn {
public:
  Int96Column(const parquet::ColumnDescriptor &column,
              std::unique_ptr<parquet::PageReader> pages, std::string subject,
              arrow::MemoryPool *pool)
      : decoder(column, std::move(pages), pool), subject(std::move(subject)),
        pool(pool) {}

  ArrayPtr read(int64_t maxRows) override;

private:
  Decoder<parquet::Int96Type> decoder;
  std::string subject;
  arrow::MemoryPool *pool;
  std::vector<parquet::Int96> values;
};
} // namespace

static ArrayPtr finishArray(std::shared_ptr<arrow::DataType> type,
                            std::shared_ptr<arrow::Buffer> values,
                            arrow::TypedBufferBuilder<bool> &validity) {
  int64_t rows = validity.length(), nulls = validity.false_count();
  return arrow::MakeArray(arrow::ArrayData::Make(
      std::move(type), rows,
      {nulls ? check(validity.Finish()) : nullptr, std::move(values)}, nulls));
}

ArrayPtr ByteArrayColumn::readCoded(int64_t maxRows) {
  arrow::TypedBufferBuilder<int32_t> codes(pool);
  arrow::TypedBufferBuilder<bool> validity(pool);
  check(codes.Reserve(maxRows));
  check(validity.Reserve(maxRows));
  while (codes.length() < maxRows && decoder.hasNext() && keepsCodes()) {
    int64_t rows = decoder.readCodes(maxRows - codes.length(),
                                     codes.mutable_data() + codes.length());
    codes.UnsafeAdvance(rows);
    decoder.appendValidity(rows, validity);
  }
  if (!dictionary) {
    arrow::BinaryBuilder labels(pool);
    for (const parquet::ByteArray &label : decoder.getDictionary())
      check(labels.Append(std::string_view(label)));
    dictionary = finish(labels);
  }
  return std::make_shared<arrow::DictionaryArray>(
      arrow::dictionary(arrow::int32(), options.type),
      finishArray(arrow::int32(), check(codes.Finish()), validity), dictionary);
}

ArrayPtr ByteArrayColumn::readPlain(int64_t maxRows) {
  arrow::BinaryBuilder builder(pool);
  check(builder.Reserve(maxRows));
  for (bool isFull = false; !isFull && builder.length() < maxRows;) {
    if (next == decoded) {
      if (!decoder.hasNext() || keepsCodes())
        break;
      next = 0;
      decoded = decoder.readValues(maxRows - builder.length(), values.data());
    }
    int64_t end = next, bytes = 0;
    int64_t last = std::min(decoded, next + maxRows - builder.length());
    int64_t room = options.maxBytes - builder.value_data_length();
    if (!builder.length())
      room = std::max<int64_t>(room, values[next].len);
    while (end < last && bytes + values[end].len <= room)
      bytes += values[end++].len;
    isFull = end < last;
    check(builder.ReserveData(bytes));
    for (; next < end; ++next)
      if (decoder.isValid(next))
        builder.UnsafeAppend(std::string_view(values[next]));
      else
        builder.UnsafeAppendNull();
  }
  return finish(builder);
}

static __int128 getNanoseconds(const parquet::Int96 &value) {
  int64_t withinDay;
  std::memcpy(&withinDay, value.value.data(), sizeof(withinDay));
  __int128 days =
      static_cast<int32_t>(value.value[2]) - parquet::kJulianToUnixEpochDays;
  return days * parquet::kNanosecondsPerDay + withinDay;
}

ArrayPtr Int96Column::read(int64_t maxRows) {
  values.resize(maxRows);
  arrow::TypedBufferBuilder<bool> validity(pool);
  check(validity.Reserve(maxRows));
  int64_t rows = 0;
  for (; rows < maxRows && decoder.hasNext(); rows = validity.length())
    decoder.appendValidity(decoder.readValues(maxRows - rows, &values[rows]),
                           validity);
  std::shared_ptr<arrow::Buffer> buffer =
      check(arrow::AllocateBuffer(rows * 8, pool));
  // Returns whether the unit holds every value.
  auto convert = [&](auto nanosecondsPerTick) {
    auto *ticks = buffer->mutable_data_as<int64_t>();
    for (int64_t row = 0; row < rows; ++row) {
      __int128 exact = arrow::bit_util::GetBit(validity.data(), row)
                           ? getNanoseconds(values[row])
                           : 0;
      ticks[row] = static_cast<int64_t>(exact / nanosecondsPerTick);
      if (__int128{ticks[row]} * nanosecondsPerTick != exact)
        return false;
    }
    return true;
  };
  bool isFar = !convert(std::integral_constant<int, 1>());
  if (isFar && !convert(1000))
    fail(ErrorCode::Overflow,
         "{0}: expected timestamps in the years 1678 to 2261 or in whole "
         "microseconds, got some that no 64-bit timestamp holds",
         subject);
  return finishArray(
      arrow::timestamp(isFar ? arrow::TimeUnit::MICRO : arrow::TimeUnit::NANO),
      buffer, validity);
}

std::unique_ptr<ParquetColumn>
segfold::readByteArrays(const parquet::ColumnDescriptor &column,
                        std::unique_ptr<parquet::PageReader> pages,
                        ByteArrayOptions options, arrow::MemoryPool *pool) {
  return std::make_unique<ByteArrayColumn>(column, std::move(pages),
                                           std::move(options), pool);
}

std::unique_ptr<ParquetColumn>
segfold::readInt96(const parquet::ColumnDescriptor &column,
                   std::unique_ptr<parquet::PageReader> pages,
                   std::string subject, arrow::MemoryPool *pool) {
  return std::make_unique<Int96Column>(column, std::move(pages),
                                       std::move(subject), pool);
}
