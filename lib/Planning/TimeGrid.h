// Tells when the bucket in which a time lies decides its bucket of another
// kind.

#ifndef SEGFOLD_PLANNING_TIMEGRID_H
#define SEGFOLD_PLANNING_TIMEGRID_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <functional>
#include <optional>

namespace segfold {

using Nanoseconds = __int128;

constexpr Nanoseconds kSecond = 1'000'000'000, kWholeDay = 86'400 * kSecond;

/// Returns a zone's seconds east of UTC at an instant, in seconds since 1970.
using FindOffset = std::function<int64_t(const std::string &zone, int64_t)>;

/// Cuts time into buckets, at its edges.
struct TimeGrid {
  enum class Kind {
    /// One bucket has all times.
    NoEdge,
    /// One edge, at the origin.
    OneEdge,
    /// An edge after each step of nanoseconds from the origin.
    Fixed,
    /// Likewise in months, which count from 1970.
    Months,
  };

  static TimeGrid every(Nanoseconds step, Nanoseconds origin = 0) {
    return {Kind::Fixed, step, origin};
  }
  /// The grid of `floor_time`, whose units are `kCalendarUnits`.
  static TimeGrid ofUnits(int64_t amount, llvm::StringRef unit,
                          std::string zone);

  bool hasWholeDays() const;
  /// Returns the grid of the times that lie on this one once `amount` is added.
  /// It may have more edges than that needs.
  std::optional<TimeGrid> beforeAdding(Nanoseconds amount) const;
  /// Such as "15 minutes".
  std::string str() const;

  Kind kind = Kind::NoEdge;
  Nanoseconds step = 0, origin = 0;
  /// Whose clocks it is on. Empty means UTC, or a time without a zone.
  std::string zone = {};
};

/// Whether each bucket of `fine` lies within one of `coarse`, in any zone's
/// rules.
bool refines(const TimeGrid &fine, const TimeGrid &coarse);

/// As that, but it also accepts what depends on the rules. It then returns the
/// zones on whose clocks each bucket of `fine` that occurs must be one too: it
/// must start on an edge, and the clocks must not change within it.
std::optional<llvm::SmallVector<std::string, 2>>
refinesIfAligned(const TimeGrid &fine, const TimeGrid &coarse,
                 const FindOffset &findOffset);

} // namespace segfold

#endif // SEGFOLD_PLANNING_TIMEGRID_H
