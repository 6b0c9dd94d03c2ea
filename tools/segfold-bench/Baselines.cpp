// Defines the read loop and the walk, each for AVX2 and for AVX-512.

#include "Baselines.h"

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

#include <immintrin.h>

using namespace segfold::bench;

#define AVX2 gnu::target("arch=x86-64-v3")
#define AVX512 gnu::target("arch=x86-64-v4")

constexpr size_t kTileRows = 16'384;

/// Each of these returns the mask of `test[i] < limit` for 64 rows.
[[AVX2]] static uint64_t compareAvx2(const int32_t *test, int32_t limit) {
  const auto *vectors = reinterpret_cast<const __m256i *>(test);
  __m256i limits = _mm256_set1_epi32(limit);
  uint64_t word = 0;
  for (size_t i = 0; i < 8; ++i) {
    __m256i less = _mm256_cmpgt_epi32(limits, _mm256_loadu_si256(vectors + i));
    word |= static_cast<uint64_t>(_mm256_movemask_ps(_mm256_castsi256_ps(less)))
            << 8 * i;
  }
  return word;
}

[[AVX512]] static uint64_t compareAvx512(const int32_t *test, int32_t limit) {
  __m512i limits = _mm512_set1_epi32(limit);
  uint64_t word = 0;
  for (size_t i = 0; i < 4; ++i)
    word |= uint64_t{_mm512_cmplt_epi32_mask(_mm512_loadu_si512(test + 16 * i),
                                             limits)}
            << 16 * i;
  return word;
}

template <auto Compare>
[[gnu::always_inline]] static inline void walk(Columns columns, int32_t limit,
                                               std::span<int64_t> sink) {
  std::ranges::fill(sink, 0);
  auto update = [=](size_t row) {
    if (uint32_t key = columns.key[row]; key < sink.size()) [[likely]]
      sink[key] += columns.value[row];
  };
  size_t rows = columns.test.size(), wholeRows = rows / 64 * 64;
  std::array<uint64_t, kTileRows / 64> mask;
  for (size_t tile = 0; tile < wholeRows; tile += kTileRows) {
    size_t words = std::min(kTileRows, wholeRows - tile) / 64;
    for (size_t word = 0; word < words; ++word)
      mask[word] = Compare(&columns.test[tile + 64 * word], limit);
    for (size_t word = 0; word < words; ++word)
      for (uint64_t bits = mask[word]; bits; bits &= bits - 1)
        update(tile + 64 * word + std::countr_zero(bits));
  }
  for (size_t row = wholeRows; row < rows; ++row)
    if (columns.test[row] < limit)
      update(row);
}

template <unsigned Width>
[[gnu::always_inline]] static inline uint32_t read(Columns columns) {
  uint32_t checksum = 0;
#pragma clang loop vectorize_width(Width)
  for (size_t row = 0; row < columns.test.size(); ++row)
    checksum ^= columns.test[row] ^ columns.key[row] ^ columns.value[row];
  return checksum;
}

[[AVX2]] static uint32_t readAvx2(Columns columns) { return read<8>(columns); }

[[AVX512, clang::min_vector_width(512)]] static uint32_t
readAvx512(Columns columns) {
  return read<16>(columns);
}

[[AVX2]] static void walkAvx2(Columns columns, int32_t limit,
                              std::span<int64_t> sink) {
  walk<compareAvx2>(columns, limit, sink);
}

[[AVX512]] static void walkAvx512(Columns columns, int32_t limit,
                                  std::span<int64_t> sink) {
  walk<compareAvx512>(columns, limit, sink);
}

Baselines segfold::bench::getBaselines(std::string_view cpu) {
  if ((cpu.empty() || cpu == "x86-64-v4") &&
      __builtin_cpu_supports("x86-64-v4"))
    return {readAvx512, walkAvx512};
  if ((cpu.empty() || cpu == "x86-64-v3") &&
      __builtin_cpu_supports("x86-64-v3"))
    return {readAvx2, walkAvx2};
  throw std::runtime_error("the baselines need x86-64-v3 or x86-64-v4, on a "
                           "machine that can run it");
}
