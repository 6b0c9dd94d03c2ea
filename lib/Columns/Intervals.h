// Reads intervals of days and shorter units as durations.

#ifndef SEGFOLD_COLUMNS_INTERVALS_H
#define SEGFOLD_COLUMNS_INTERVALS_H

#include "Columns/Column.h"

namespace segfold {

/// Takes Arrow's `month_day_nano_interval`, or the 12 bytes of Parquet's, and
/// gives microseconds. Months have no length, so any is an error about
/// `subject`.
Data convertIntervals(const arrow::ArrayData &intervals,
                      std::string_view subject, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_COLUMNS_INTERVALS_H
