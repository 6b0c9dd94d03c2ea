// Reads what a Parquet file says of its row groups and pages.

#include "Formats/Parquet/Statistics.h"

#include "Columns/Types.h"
#include "Formats/Parquet/PhysicalValues.h"

#include <parquet/page_index.h>
#include <parquet/statistics.h>

#include <cmath>

using namespace segfold;

using Physical = parquet::Type;

/// Whether a value has the same key in both.
static bool haveSameKeys(const ColumnType &a, const ColumnType &b) {
  using enum ColumnType::Kind;
  auto isInteger = [](const ColumnType &type) {
    return type.kind == Int || type.kind == UInt;
  };
  return (a.kind == b.kind && a.scale == b.scale) ||
         (isInteger(a) && isInteger(b));
}

FieldStatistics::FieldStatistics(const ParquetFile &file, int field,
                                 const ColumnType &wanted)
    : file(file), leaf(file.findColumn(field)) {
  if (leaf < 0)
    return;
  llvm::StringRef writer = file.getMetadata().created_by();
  isByPolars = writer.starts_with("Polars") || writer.starts_with("Arrow2");
  column = file.getMetadata().schema()->Column(leaf);
  type = getColumnType(*file.getFields().field(field)->type());
  if (type && !(haveSameKeys(*type, wanted) && hasKnownOrder()))
    type.reset();
}

bool FieldStatistics::hasKnownOrder() const {
  parquet::SortOrder::type order = column->sort_order();
  Physical::type physical = column->physical_type();
  if (order == parquet::SortOrder::UNKNOWN || physical == Physical::INT96 ||
      column->logical_type()->is_float16())
    return false;
  bool isBytes = physical == Physical::BYTE_ARRAY ||
                 physical == Physical::FIXED_LEN_BYTE_ARRAY;
  // A file that names no order has the legacy statistics. Their writers
  // compared numbers, and each byte, as signed.
  if (column->column_order().get_order() !=
      parquet::ColumnOrder::TYPE_DEFINED_ORDER)
    return order == parquet::SortOrder::SIGNED && !isBytes;
  // Until it became parquet-cpp-arrow, it ordered such decimals wrongly.
  return !isBytes || order != parquet::SortOrder::SIGNED ||
         file.getMetadata().writer_version().application_ != "parquet-cpp";
}

/// Polars takes them from the pages' bounds. It leaves out each page that has a
/// NaN, and compares all integers as signed and all bytes as unsigned.
bool FieldStatistics::hasRowGroupBounds() const {
  using enum ColumnType::Kind;
  if (!type || !isByPolars)
    return type.has_value();
  return type->kind != Float && (type->kind != UInt || type->bits < 32) &&
         (type->kind != Decimal ||
          column->physical_type() != Physical::FIXED_LEN_BYTE_ARRAY);
}

/// Text may have been cut short. It is then still a bound, if no longer a
/// value.
std::optional<SortKey> FieldStatistics::readKey(std::string_view bytes) const {
  if (!type)
    return std::nullopt;
  Physical::type physical = column->physical_type();
  if (type->isBytes())
    return std::string(bytes);
  if (physical == Physical::BYTE_ARRAY ||
      physical == Physical::FIXED_LEN_BYTE_ARRAY) {
    if (bytes.empty() || bytes.size() > 16 ||
        (physical != Physical::BYTE_ARRAY &&
         std::ssize(bytes) != column->type_length()))
      return std::nullopt;
    return readBigEndian(bytes);
  }
  if (std::ssize(bytes) != parquet::GetTypeByteSize(physical))
    return std::nullopt;
  SortKey key = readSortKey(bytes, *type);
  // Writers that let NaN into their comparisons got any bounds at all.
  if (type->kind == ColumnType::Kind::Float && key == SortKey(getFloatKey(NAN)))
    return std::nullopt;
  return key;
}

void FieldStatistics::setBounds(ColumnSummary &summary, std::string_view min,
                                std::string_view max) const {
  std::optional<SortKey> least = readKey(min), greatest = readKey(max);
  if (least && greatest && least <= greatest)
    summary.bounds.emplace(std::move(*least), std::move(*greatest));
  summary.mayHaveNaN = type && type->kind == ColumnType::Kind::Float;
}

void FieldStatistics::setNulls(ColumnSummary &summary, int64_t nulls,
                               int64_t rows) const {
  summary.mayHaveNulls = summary.hasNulls = nulls != 0;
  // With a dictionary, Polars counts the row group's nulls in each page.
  summary.mayHaveValues = nulls != rows || isByPolars;
}

ColumnSummary FieldStatistics::summarize(int rowGroup) const {
  if (!column)
    return {};
  return file.guard([&] {
    ColumnSummary summary;
    auto group = file.getMetadata().RowGroup(rowGroup);
    // Arrow gives none for the writers that are known to have got them wrong.
    std::shared_ptr<parquet::EncodedStatistics> stored =
        group->ColumnChunk(leaf)->encoded_statistics();
    if (stored && stored->has_min && stored->has_max && hasRowGroupBounds())
      setBounds(summary, stored->min(), stored->max());
    if (stored && stored->has_null_count)
      setNulls(summary, stored->null_count, group->num_rows());
    return summary;
  });
}

ColumnForecast FieldStatistics::forecast(int rowGroup) const {
  ColumnSummary summary = summarize(rowGroup);
  ColumnForecast expected{summary.hasNulls};
  if (type && summary.bounds && !type->isBytes() && !summary.mayHaveNaN)
    expected.range = {std::get<__int128>(summary.bounds->first),
                      std::get<__int128>(summary.bounds->second)};
  return expected;
}

std::vector<FieldStatistics::Page>
FieldStatistics::readIndex(int rowGroup) const {
  auto group = file.getMetadata().RowGroup(rowGroup);
  auto chunk = group->ColumnChunk(leaf);
  std::optional<parquet::IndexLocation> boundsAt =
      chunk->GetColumnIndexLocation();
  std::optional<parquet::IndexLocation> startsAt =
      chunk->GetOffsetIndexLocation();
  if (!boundsAt || !startsAt || chunk->crypto_metadata())
    return {};
  parquet::ReaderProperties properties;
  BufferPtr bytes = file.readBytes(*boundsAt);
  auto index = parquet::ColumnIndex::Make(*column, bytes->data(), bytes->size(),
                                          properties);
  bytes = file.readBytes(*startsAt);
  auto offsets =
      parquet::OffsetIndex::Make(bytes->data(), bytes->size(), properties);

  const std::vector<parquet::PageLocation> &starts = offsets->page_locations();
  std::vector<Page> pages;
  for (size_t i = 0; i < starts.size(); ++i) {
    int64_t first = starts[i].first_row_index;
    int64_t end = i + 1 < starts.size() ? starts[i + 1].first_row_index
                                        : group->num_rows();
    if (starts.size() != index->null_pages().size() || first > end ||
        (!i && first))
      throw parquet::ParquetException("its page index disagrees on the rows");
    ColumnSummary &summary = pages.emplace_back(end).summary;
    bool isNullPage = index->null_pages()[i];
    if (!isNullPage)
      setBounds(summary, index->encoded_min_values()[i],
                index->encoded_max_values()[i]);
    // Some writers call a page null if they kept no statistics of it.
    if (index->has_null_counts() &&
        isNullPage == (index->null_counts()[i] == end - first))
      setNulls(summary, index->null_counts()[i], end - first);
  }
  return pages;
}

std::vector<FieldStatistics::Page>
FieldStatistics::summarizePages(int rowGroup) const {
  std::vector<Page> pages;
  if (type)
    pages = file.guard([&] { return readIndex(rowGroup); });
  if (pages.empty())
    pages.push_back({file.countRows(rowGroup), summarize(rowGroup)});
  return pages;
}
