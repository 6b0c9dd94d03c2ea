// Gives the values that Parquet stores the type that they stand for.

#include "Formats/Parquet/PhysicalValues.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Intervals.h"
#include "Columns/Types.h"
#include "Columns/Vectors.h"
#include "Columns/Visit.h"
#include "llvm/Support/Endian.h"

#include <arrow/api.h>

using namespace segfold;

using llvm::support::endian::read64be;
using TypePtr = std::shared_ptr<arrow::DataType>;

/// It reads 16 bytes.
static __int128 readPaddedBigEndian(const char *bytes, size_t size) {
  auto whole = static_cast<unsigned __int128>(read64be(bytes)) << 64 |
               read64be(bytes + 8);
  return static_cast<__int128>(whole) >> (128 - 8 * size);
}

__int128 segfold::readBigEndian(std::string_view bytes) {
  std::array<char, 16> padded = {};
  llvm::copy(bytes, padded.begin());
  return readPaddedBigEndian(padded.data(), bytes.size());
}

static Data retype(const Data &stored, TypePtr type) {
  Data data = stored->Copy();
  data->type = std::move(type);
  return data;
}

/// Returns an array with the nulls of `stored`, and `get(row)` in each row.
template <typename T, typename Get>
static Data mapRows(const Data &stored, TypePtr type, arrow::MemoryPool *pool,
                    Get get) {
  int64_t rows = stored->length;
  BufferPtr buffer = allocateBytes(rows * sizeof(T), pool);
  T *values = buffer->mutable_data_as<T>();
  for (int64_t row = 0; row < rows; ++row)
    values[row] = static_cast<T>(get(row));
  return arrow::ArrayData::Make(
      std::move(type), rows, {stored->buffers[0], buffer}, stored->null_count);
}

static Data convertInt96(const Data &stored, const ValueFormat &format,
                         arrow::MemoryPool *pool) {
  const auto *values = stored->GetValues<parquet::Int96>(1);
  const auto *validity = stored->GetValues<uint8_t>(0);
  bool isExact = true;
  auto convert = [&](arrow::TimeUnit::type unit, auto nanosecondsPerTick) {
    isExact = true;
    return mapRows<int64_t>(
        stored, arrow::timestamp(unit), pool, [&](int64_t row) -> int64_t {
          if (!isSet(validity, row))
            return 0;
          int64_t withinDay;
          std::memcpy(&withinDay, &values[row], sizeof(withinDay));
          __int128 days = static_cast<int32_t>(values[row].value[2]) -
                          parquet::kJulianToUnixEpochDays;
          __int128 exact = days * parquet::kNanosecondsPerDay + withinDay;
          auto ticks = static_cast<int64_t>(exact / nanosecondsPerTick);
          isExact &= __int128{ticks} * nanosecondsPerTick == exact;
          return ticks;
        });
  };
  Data ticks = convert(arrow::TimeUnit::NANO, std::integral_constant<int, 1>());
  if (!isExact)
    ticks = convert(arrow::TimeUnit::MICRO, 1000);
  if (!isExact)
    fail(ErrorCode::Overflow,
         "{0}: expected timestamps in the years 1678 to 2261 or in whole "
         "microseconds, got some that no 64-bit timestamp holds",
         format.subject);
  return ticks;
}

static Data convertDecimals(const Data &stored, const ValueFormat &format,
                            arrow::MemoryPool *pool) {
  const auto &type = static_cast<const arrow::DecimalType &>(*format.type);
  int precision = type.precision(), scale = type.scale();
  if (precision > 38)
    fail(ErrorCode::SchemaMismatch, "{0}: expected at most 38 digits, got {1}",
         format.subject, type.ToString());
  TypePtr wide = arrow::decimal128(precision, scale);
  bool staysNarrow = format.keepsNarrowDecimals && precision <= 18;
  if (format.physical == parquet::Type::INT32 && staysNarrow)
    return retype(stored, check(arrow::Decimal32Type::Make(precision, scale)));
  if (format.physical == parquet::Type::INT64 && staysNarrow)
    return retype(stored, arrow::decimal64(precision, scale));
  auto widen = [&](const auto *values) {
    return mapRows<__int128>(stored, wide, pool,
                             [=](int64_t row) { return values[row]; });
  };
  if (format.physical == parquet::Type::INT32)
    return widen(stored->GetValues<int32_t>(1));
  if (format.physical == parquet::Type::INT64)
    return widen(stored->GetValues<int64_t>(1));

  if (int64_t width = stored->type->byte_width();
      staysNarrow && width > 0 && width <= 8)
    return mapRows<int64_t>(
        stored, arrow::decimal64(precision, scale), pool,
        [width, bytes = stored->GetValues<char>(1)](int64_t row) {
          return static_cast<int64_t>(read64be(bytes + row * width)) >>
                 (64 - 8 * width);
        });
  const auto *validity = stored->GetValues<uint8_t>(0);
  return visitBytes(*stored, [&](auto read) {
    return mapRows<__int128>(stored, wide, pool, [&](int64_t row) -> __int128 {
      std::string_view bytes = read(row);
      if (!bytes.empty() && bytes.size() <= 16)
        return readPaddedBigEndian(bytes.data(), bytes.size());
      if (isSet(validity, row))
        throw parquet::ParquetException(
            "expected decimals of 1 to 16 bytes, got ", bytes.size());
      return 0;
    });
  });
}

Data segfold::convertPhysical(const Data &stored, const ValueFormat &format,
                              arrow::MemoryPool *pool) {
  const TypePtr &type = format.type;
  if (type->id() == arrow::Type::NA)
    return arrow::NullArray(stored->length).data();
  if (arrow::is_decimal(type->id()))
    return convertDecimals(stored, format, pool);
  if (format.physical == parquet::Type::INT96)
    return convertInt96(stored, format, pool);
  if (format.physical == parquet::Type::FIXED_LEN_BYTE_ARRAY &&
      type->id() == arrow::Type::DURATION)
    return convertIntervals(*stored, format.subject, pool);
  if (format.physical == parquet::Type::BYTE_ARRAY)
    return getColumnType(*type) == ColumnType{ColumnType::Kind::Text}
               ? retype(stored, arrow::utf8())
               : stored;
  if (format.physical == parquet::Type::BOOLEAN) {
    Data bits = retype(stored, arrow::boolean());
    bits->buffers[1] = allocateBits(stored->length, pool);
    packBits(stored->buffers[1]->data(), stored->length,
             bits->buffers[1]->mutable_data());
    return bits;
  }
  if (type->byte_width() == stored->type->byte_width())
    return retype(stored, type);
  if (format.physical != parquet::Type::INT32 || !arrow::is_integer(type->id()))
    fail(ErrorCode::SchemaMismatch, "{0}: cannot read {1} as {2}",
         format.subject, parquet::TypeToString(format.physical),
         type->ToString());
  return visitWord(type->byte_width(), [&]<typename T>(T) {
    return mapRows<T>(stored, type, pool,
                      [values = stored->GetValues<int32_t>(1)](int64_t row) {
                        return values[row];
                      });
  });
}
