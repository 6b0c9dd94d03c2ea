// Runs the runtime's own loops with the vector instructions that a CPU has.

#ifndef SEGFOLD_COLUMNS_VECTORS_H
#define SEGFOLD_COLUMNS_VECTORS_H

#include <cstdint>
#include <type_traits>

// A function with one of these may use that level's intrinsics.
#define SEGFOLD_AVX2 [[gnu::target("avx2,bmi,popcnt")]]
#define SEGFOLD_AVX512                                                         \
  [[gnu::target("avx2,bmi,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]]
// A loop with this is compiled into its caller, and so for its caller's level.
#define SEGFOLD_INLINE __attribute__((always_inline))

namespace segfold {

enum class VectorLevel { Baseline, Avx2, Avx512 };

/// Returns this machine's best level with vectors of at most so many bits.
VectorLevel getVectorLevel(unsigned maxBits = 512);

/// Vector loops may touch this many bytes past the end of a *padded* buffer.
constexpr int64_t kPaddingBytes = 64;

template <VectorLevel Level>
using AtLevel = std::integral_constant<VectorLevel, Level>;

#ifdef __x86_64__
template <typename Loop>
SEGFOLD_AVX2 auto runWithAvx2(Loop loop) {
  return loop(AtLevel<VectorLevel::Avx2>());
}

template <typename Loop>
SEGFOLD_AVX512 auto runWithAvx512(Loop loop) {
  return loop(AtLevel<VectorLevel::Avx512>());
}
#endif

/// Calls `loop`, a lambda that is `SEGFOLD_INLINE`, with an `AtLevel`.
template <typename Loop>
auto runAtLevel([[maybe_unused]] VectorLevel level, Loop loop) {
#ifdef __x86_64__
  if (level == VectorLevel::Avx512)
    return runWithAvx512(loop);
  if (level == VectorLevel::Avx2)
    return runWithAvx2(loop);
#endif
  return loop(AtLevel<VectorLevel::Baseline>());
}

/// Turns padded bytes of 0 and 1 into a bitmap of whole words, whose further
/// bits are clear.
void packBits(const uint8_t *bytes, int64_t count, uint8_t *bits);

} // namespace segfold

#endif // SEGFOLD_COLUMNS_VECTORS_H
