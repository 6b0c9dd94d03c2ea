// Reads intervals of days and shorter units as durations.

#include "Columns/Intervals.h"

#include "Columns/Hash.h"
#include "Support/Fail.h"

using namespace segfold;

Data segfold::convertIntervals(const arrow::ArrayData &intervals,
                               std::string_view subject,
                               arrow::MemoryPool *pool) {
  constexpr __int128 kMicrosecondsInDay = 86'400'000'000;
  PooledArray<int64_t> lengths(intervals.length, pool);
  BufferPtr validity = copyValidity(intervals, pool);
  int64_t width = intervals.type->byte_width();
  const char *bytes = intervals.GetValues<char>(1, intervals.offset * width);
  for (int64_t row = 0; row < intervals.length; ++row, bytes += width) {
    // Months, days, and milliseconds or nanoseconds.
    auto days = static_cast<int32_t>(loadAs<uint32_t>(bytes + 4));
    auto rest = static_cast<int64_t>(
        width == 12 ? 1'000'000 * loadAs<uint32_t>(bytes + 8)
                    : loadAs<uint64_t>(bytes + 8));
    __int128 length = days * kMicrosecondsInDay + rest / 1000;
    lengths[row] = static_cast<int64_t>(length);
    if ((loadAs<uint32_t>(bytes) || rest % 1000 || lengths[row] != length) &&
        isSet(validity ? validity->data() : nullptr, row))
      fail(ErrorCode::Unsupported,
           "{0}: expected intervals without months, that are whole "
           "microseconds and fit 64 bits",
           subject);
  }
  return arrow::ArrayData::Make(arrow::duration(arrow::TimeUnit::MICRO),
                                intervals.length, {validity, lengths.buffer});
}
