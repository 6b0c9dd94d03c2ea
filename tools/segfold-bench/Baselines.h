// The hand-written loops that segfold's kernels are measured against.

#ifndef SEGFOLD_BENCH_BASELINES_H
#define SEGFOLD_BENCH_BASELINES_H

#include <cstdint>
#include <span>
#include <string_view>

namespace segfold::bench {

/// The rows of a fold, which selects those where `test < limit`.
struct Rows {
  Rows slice(size_t first, size_t count) const {
    return {test.subspan(first, count), key + first, value + first, limit};
  }

  std::span<const int32_t> test;
  const uint32_t *key;
  const int32_t *value;
  int32_t limit;
};

using Sink = std::span<int64_t>;

/// Two foreign keys, and the groups of each one's table.
struct TwoVias {
  const uint32_t *secondKey;
  std::span<const uint32_t> firstGroups, secondGroups;
  /// The K of the second.
  uint32_t stride;
};

/// A row with `Rows`' three fields among others.
template <size_t Bytes>
struct Record {
  int32_t test;
  uint32_t key;
  int32_t value;
  char others[Bytes - 12];
};

/// All but `read`, `gatherTwoVias` and `merge` are walks: for each tile, a SIMD
/// pass makes a bit mask, and a scalar loop visits its set bits. A walk folds
/// into a seeded sink. Like a raw call, it drops the rows whose keys are out of
/// range.
struct Baselines {
  using Walk = void (*)(const Rows &rows, Sink sink);

  /// Reads all three columns, and returns a checksum.
  uint32_t (*read)(const Rows &rows);
  Walk count, sum, min, max;
  /// Sums the values whose bit in `valid` is set.
  void (*sumValid)(const Rows &rows, const uint64_t *valid, Sink sink);
  /// Sums by `groupOf[key]`.
  void (*sumVia)(const Rows &rows, std::span<const uint32_t> groupOf,
                 Sink sink);
  /// Sums by `key * stride + minor`.
  void (*sumPair)(const Rows &rows, const uint32_t *minor, uint32_t stride,
                  Sink sink);
  /// Sum by the pair of both keys' groups. The second uses the CPU's gathers.
  void (*sumTwoVias)(const Rows &rows, const TwoVias &vias, Sink sink);
  void (*gatherTwoVias)(const Rows &rows, const TwoVias &vias, Sink sink);
  void (*sumShortRecords)(std::span<const Record<16>> rows, int32_t limit,
                          Sink sink);
  void (*sumLongRecords)(std::span<const Record<44>> rows, int32_t limit,
                         Sink sink);
  /// Sets the bit of each key.
  void (*scatter)(const Rows &rows, Sink words);
  /// Counts the selected keys that differ from the one before.
  int64_t (*countRuns)(const Rows &rows);
  /// Adds one sink of sums to another.
  void (*merge)(Sink into, std::span<const int64_t> from);
};

/// Returns the loops for "x86-64-v3" or "x86-64-v4", or with no name the best
/// for this machine. Throws if it cannot run them.
Baselines getBaselines(std::string_view cpu);

} // namespace segfold::bench

#endif // SEGFOLD_BENCH_BASELINES_H
