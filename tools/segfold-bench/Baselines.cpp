// Defines the hand-written loops, and compiles each for AVX2 and for AVX-512.

#include "Baselines.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <stdexcept>

#include <immintrin.h>

using namespace segfold::bench;

#define AVX2 gnu::target("arch=x86-64-v3")
#define AVX512 gnu::target("arch=x86-64-v4")
#define INLINE [[gnu::always_inline]] static inline

constexpr size_t kTileRows = 16'384;

namespace {
struct Avx2 {
  static constexpr unsigned kLanes = 8;

  /// Returns the mask of `test[i] < limit` for 64 rows.
  [[AVX2]] static uint64_t compare(const int32_t *test, int32_t limit) {
    const auto *vectors = reinterpret_cast<const __m256i *>(test);
    __m256i limits = _mm256_set1_epi32(limit);
    uint64_t word = 0;
    for (size_t i = 0; i < 8; ++i) {
      __m256i less =
          _mm256_cmpgt_epi32(limits, _mm256_loadu_si256(vectors + i));
      uint64_t bits = _mm256_movemask_ps(_mm256_castsi256_ps(less));
      word |= bits << 8 * i;
    }
    return word;
  }

  /// `Loop`, inlined into a function that may use these instructions.
  template <auto Loop, typename Result, typename... Arguments>
  [[AVX2]] static Result compiled(Arguments... arguments) {
    return Loop(arguments...);
  }
};

struct Avx512 {
  static constexpr unsigned kLanes = 16;

  [[AVX512]] static uint64_t compare(const int32_t *test, int32_t limit) {
    __m512i limits = _mm512_set1_epi32(limit);
    uint64_t word = 0;
    for (size_t i = 0; i < 4; ++i) {
      uint64_t bits =
          _mm512_cmplt_epi32_mask(_mm512_loadu_si512(test + 16 * i), limits);
      word |= bits << 16 * i;
    }
    return word;
  }

  template <auto Loop, typename Result, typename... Arguments>
  [[AVX512, clang::min_vector_width(512)]] static Result
  compiled(Arguments... arguments) {
    return Loop(arguments...);
  }
};

template <typename Cpu>
struct Loops {
  /// Returns the mask of the rows after the last whole word.
  INLINE uint64_t compareTail(Rows rows) {
    size_t size = rows.test.size(), tail = size % 64;
    if (size > 64)
      return Cpu::compare(&rows.test[size - 64], rows.limit) >> (64 - tail);
    uint64_t word = 0;
    for (size_t row = 0; row < size; ++row)
      word |= uint64_t{rows.test[row] < rows.limit} << row;
    return word;
  }

  /// Visits each selected row. `valid`, if given, is a second mask.
  template <typename Visit>
  INLINE void walk(Rows rows, const uint64_t *valid, Visit visit) {
    std::array<uint64_t, kTileRows / 64> mask;
    for (size_t tile = 0; tile < rows.test.size(); tile += kTileRows) {
      size_t size = std::min(kTileRows, rows.test.size() - tile);
      size_t words = size / 64;
      for (size_t word = 0; word < words; ++word)
        mask[word] = Cpu::compare(&rows.test[tile + 64 * word], rows.limit);
      if (size % 64)
        mask[words++] = compareTail(rows);
      for (size_t word = 0; valid && word < words; ++word)
        mask[word] &= valid[tile / 64 + word];
      for (size_t word = 0; word < words; ++word)
        for (uint64_t bits = mask[word]; bits; bits &= bits - 1)
          visit(tile + 64 * word + std::countr_zero(bits));
    }
  }

  template <typename Update>
  INLINE void fold(Rows rows, const uint64_t *valid, Sink sink, Update update) {
    walk(rows, valid, [=](size_t row) {
      if (uint32_t key = rows.key[row]; key < sink.size()) [[likely]]
        sink[key] = update(sink[key], int64_t{rows.value[row]});
    });
  }

  INLINE void count(Rows rows, Sink sink) {
    fold(rows, nullptr, sink, [](int64_t slot, int64_t) { return slot + 1; });
  }

  INLINE void sum(Rows rows, Sink sink) {
    fold(rows, nullptr, sink, std::plus());
  }

  INLINE void min(Rows rows, Sink sink) {
    fold(rows, nullptr, sink, std::ranges::min);
  }

  INLINE void max(Rows rows, Sink sink) {
    fold(rows, nullptr, sink, std::ranges::max);
  }

  INLINE void sumValid(Rows rows, const uint64_t *valid, Sink sink) {
    fold(rows, valid, sink, std::plus());
  }

  INLINE void sumVia(Rows rows, std::span<const uint32_t> groupOf, Sink sink) {
    walk(rows, nullptr, [=](size_t row) {
      if (uint32_t key = rows.key[row]; key < groupOf.size()) [[likely]]
        if (uint32_t group = groupOf[key]; group < sink.size()) [[likely]]
          sink[group] += rows.value[row];
    });
  }

  INLINE void sumPair(Rows rows, const uint32_t *minor, uint32_t stride,
                      Sink sink) {
    walk(rows, nullptr, [=](size_t row) {
      uint64_t group = uint64_t{rows.key[row]} * stride + minor[row];
      if (minor[row] < stride && group < sink.size()) [[likely]]
        sink[group] += rows.value[row];
    });
  }

  INLINE uint32_t read(Rows rows) {
    uint32_t checksum = 0;
#pragma clang loop vectorize_width(Cpu::kLanes)
    for (size_t row = 0; row < rows.test.size(); ++row)
      checksum ^= rows.test[row] ^ rows.key[row] ^ rows.value[row];
    return checksum;
  }

  INLINE void merge(Sink into, std::span<const int64_t> from) {
#pragma clang loop vectorize_width(Cpu::kLanes / 2)
    for (size_t group = 0; group < into.size(); ++group)
      into[group] += from[group];
  }

  static Baselines get() {
    return {.read = Cpu::template compiled<read>,
            .count = Cpu::template compiled<count>,
            .sum = Cpu::template compiled<sum>,
            .min = Cpu::template compiled<min>,
            .max = Cpu::template compiled<max>,
            .sumValid = Cpu::template compiled<sumValid>,
            .sumVia = Cpu::template compiled<sumVia>,
            .sumPair = Cpu::template compiled<sumPair>,
            .merge = Cpu::template compiled<merge>};
  }
};
} // namespace

Baselines segfold::bench::getBaselines(std::string_view cpu) {
  if ((cpu.empty() || cpu == "x86-64-v4") &&
      __builtin_cpu_supports("x86-64-v4"))
    return Loops<Avx512>::get();
  if ((cpu.empty() || cpu == "x86-64-v3") &&
      __builtin_cpu_supports("x86-64-v3"))
    return Loops<Avx2>::get();
  throw std::runtime_error("the baselines need x86-64-v3 or x86-64-v4, on a "
                           "machine that can run it");
}
