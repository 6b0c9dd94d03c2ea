// The hand-written loops that segfold's kernels are measured against.

#ifndef SEGFOLD_BENCH_BASELINES_H
#define SEGFOLD_BENCH_BASELINES_H

#include <cstdint>
#include <span>
#include <string_view>

namespace segfold::bench {

struct Columns {
  std::span<const int32_t> test;
  std::span<const uint32_t> key;
  std::span<const int32_t> value;
};

struct Baselines {
  /// Reads all three columns, and returns a checksum.
  uint32_t (*read)(Columns columns);
  /// Sums the values by key where `test < limit`. For each tile, a SIMD pass
  /// makes a bit mask, and a scalar loop walks its set bits. Like a raw call it
  /// seeds the sink first, and drops the keys that lie outside it.
  void (*walk)(Columns columns, int32_t limit, std::span<int64_t> sink);
};

/// Returns the loops for "x86-64-v3" or "x86-64-v4", or with no name the best
/// for this machine. Throws if it cannot run them.
Baselines getBaselines(std::string_view cpu);

} // namespace segfold::bench

#endif // SEGFOLD_BENCH_BASELINES_H
