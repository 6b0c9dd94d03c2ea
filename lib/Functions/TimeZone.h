// Converts between instants and a zone's clocks.

#ifndef SEGFOLD_FUNCTIONS_TIMEZONE_H
#define SEGFOLD_FUNCTIONS_TIMEZONE_H

#include <absl/time/time.h>

#include <optional>
#include <vector>

namespace segfold {

/// All times are in seconds since 1970. Abseil applies the rule that closes a
/// zone's file. Arrow ignores that, and the `tzdb` of GCC 14 misplaces changes
/// of the clocks in many zones. An object serves one thread.
class TimeZone {
public:
  /// Takes a name such as "Europe/Paris", or an offset such as "+05:30". UTC,
  /// an offset, and no name at all need none of the system's zone files.
  explicit TimeZone(const std::string &name);

  /// Returns the seconds east of UTC at an instant.
  int64_t getOffset(int64_t instant) const {
    return fixedOffset ? *fixedOffset : findOffset(instant);
  }

  /// What a time that the clocks skip stands for.
  enum class Skipped { EndOfGap, OffsetBeforeGap };

  /// Returns when the clocks show `local`, and the later time if they do twice.
  int64_t getInstant(int64_t local, Skipped skipped) const;

private:
  int64_t findOffset(int64_t instant) const;
  std::optional<int64_t> findSteadyOffset(int64_t from, int64_t to) const;

  absl::TimeZone zone;
  std::optional<int64_t> fixedOffset;
  /// The offset at the start of a period, for some recent periods.
  struct Sample {
    int64_t period = INT64_MIN, offset = 0;
  };
  mutable std::vector<Sample> samples;
};

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_TIMEZONE_H
