// Finds the vector instructions that this machine has.

#include "Columns/Vectors.h"

#include <cstring>

using namespace segfold;

VectorLevel segfold::getVectorLevel([[maybe_unused]] unsigned maxBits) {
#ifdef __x86_64__
  if (maxBits < 256 || !__builtin_cpu_supports("avx2") ||
      !__builtin_cpu_supports("bmi"))
    return VectorLevel::Baseline;
  return maxBits >= 512 && __builtin_cpu_supports("avx512bw") &&
                 __builtin_cpu_supports("avx512dq") &&
                 __builtin_cpu_supports("avx512vl")
             ? VectorLevel::Avx512
             : VectorLevel::Avx2;
#else
  return VectorLevel::Baseline;
#endif
}

void segfold::packBits(const uint8_t *bytes, int64_t count, uint8_t *bits) {
  for (int64_t first = 0; first < count; first += 64) {
    uint64_t word = 0;
    for (int64_t i = 0; i < 64; i += 8) {
      uint64_t eight;
      std::memcpy(&eight, bytes + first + i, sizeof(eight));
      // The product gathers each byte's low bit in its top byte.
      word |=
          (eight & 0x0101'0101'0101'0101) * 0x0102'0408'1020'4080 >> 56 << i;
    }
    if (count - first < 64)
      word &= (uint64_t{1} << (count - first)) - 1;
    std::memcpy(bits + first / 8, &word, sizeof(word));
  }
}
