// Reads what a Parquet file says of its row groups and pages.

#ifndef SEGFOLD_FORMATS_PARQUET_STATISTICS_H
#define SEGFOLD_FORMATS_PARQUET_STATISTICS_H

#include "Formats/Parquet/ParquetFile.h"
#include "Formats/ScanRequest.h"

namespace segfold {

/// One field's statistics, as far as the format lets a reader trust them.
class FieldStatistics {
public:
  /// The summaries have keys of the type `wanted`. The file outlives this.
  FieldStatistics(const ParquetFile &file, int field, const ColumnType &wanted);

  ColumnSummary summarize(int rowGroup) const;
  ColumnForecast forecast(int rowGroup) const;

  struct Page {
    /// The row after its last, counted in its row group.
    int64_t end;
    ColumnSummary summary;
  };
  /// Reads the page index. Without one, the whole row group is one page.
  std::vector<Page> summarizePages(int rowGroup) const;

private:
  bool hasKnownOrder() const;
  bool hasRowGroupBounds() const;
  std::optional<SortKey> readKey(std::string_view bytes) const;
  void setBounds(ColumnSummary &summary, std::string_view min,
                 std::string_view max) const;
  void setNulls(ColumnSummary &summary, int64_t nulls, int64_t rows) const;
  std::vector<Page> readIndex(int rowGroup) const;

  const ParquetFile &file;
  int leaf;
  /// Or by Arrow2, from which its writer comes.
  bool isByPolars = false;
  const parquet::ColumnDescriptor *column = nullptr;
  /// Set if its bounds can be used.
  std::optional<ColumnType> type;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_PARQUET_STATISTICS_H
