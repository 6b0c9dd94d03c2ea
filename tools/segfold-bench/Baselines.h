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

/// All but `read` and `merge` are walks: for each tile, a SIMD pass makes a bit
/// mask, and a scalar loop visits its set bits. A walk folds into a seeded
/// sink. Like a raw call, it drops the rows whose keys are out of range.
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
  /// Adds one sink of sums to another.
  void (*merge)(Sink into, std::span<const int64_t> from);
};

/// Returns the loops for "x86-64-v3" or "x86-64-v4", or with no name the best
/// for this machine. Throws if it cannot run them.
Baselines getBaselines(std::string_view cpu);

} // namespace segfold::bench

#endif // SEGFOLD_BENCH_BASELINES_H
