// Defines the hand-written loops, and compiles each for AVX2 and for AVX-512.

#include "Baselines.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <stdexcept>
#include <utility>

#include <immintrin.h>

using namespace segfold::bench;

#define AVX2 gnu::target("arch=x86-64-v3")
#define AVX512 gnu::target("arch=x86-64-v4")
#define INLINE [[gnu::always_inline]] static inline

constexpr size_t kTileRows = 16'384;
/// The rows whose groups are gathered before any is folded.
constexpr size_t kGatheredRows = 1024;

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

  /// Sums `kGatheredRows` rows by the pair of two Vias.
  [[AVX2]] static void gather(Rows rows, TwoVias vias, Sink sink) {
    std::array<uint32_t, kGatheredRows> groups;
    std::array<uint64_t, kGatheredRows / 64> mask;
    auto *bytes = reinterpret_cast<uint8_t *>(mask.data());
    auto load = [](const void *at) __attribute__((target("avx2"))) {
      return _mm256_loadu_si256(static_cast<const __m256i *>(at));
    };
    auto below = [](__m256i x, size_t end) __attribute__((target("avx2"))) {
      __m256i last = _mm256_set1_epi32(static_cast<int>(end - 1));
      return _mm256_cmpeq_epi32(_mm256_min_epu32(x, last), x);
    };
    for (size_t row = 0; row < kGatheredRows; row += 8) {
      __m256i first = load(rows.key + row), second = load(vias.secondKey + row);
      __m256i kept = _mm256_cmpgt_epi32(_mm256_set1_epi32(rows.limit),
                                        load(&rows.test[row])) &
                     below(first, vias.firstGroups.size()) &
                     below(second, vias.secondGroups.size());
      __m256i hi = _mm256_mask_i32gather_epi32(first, vias.firstGroups.data(),
                                               first, kept, 4);
      __m256i lo = _mm256_mask_i32gather_epi32(second, vias.secondGroups.data(),
                                               second, kept, 4);
      kept &= below(hi, sink.size() / vias.stride) & below(lo, vias.stride);
      hi = _mm256_mullo_epi32(hi,
                              _mm256_set1_epi32(static_cast<int>(vias.stride)));
      _mm256_storeu_si256(reinterpret_cast<__m256i *>(&groups[row]),
                          _mm256_add_epi32(hi, lo));
      bytes[row / 8] = _mm256_movemask_ps(_mm256_castsi256_ps(kept));
    }
    for (size_t word = 0; word < mask.size(); ++word)
      for (uint64_t bits = mask[word]; bits; bits &= bits - 1) {
        size_t row = 64 * word + std::countr_zero(bits);
        sink[groups[row]] += rows.value[row];
      }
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

  [[AVX512]] static void gather(Rows rows, TwoVias vias, Sink sink) {
    std::array<uint32_t, kGatheredRows> groups;
    std::array<int32_t, kGatheredRows> values;
    auto splat = [](size_t x) __attribute__((target("avx512f"))) {
      return _mm512_set1_epi32(static_cast<int>(x));
    };
    size_t count = 0;
    for (size_t row = 0; row < kGatheredRows; row += 16) {
      __m512i first = _mm512_loadu_si512(rows.key + row);
      __m512i second = _mm512_loadu_si512(vias.secondKey + row);
      __mmask16 kept = _mm512_cmplt_epi32_mask(
          _mm512_loadu_si512(&rows.test[row]), splat(rows.limit));
      kept = _mm512_mask_cmplt_epu32_mask(kept, first,
                                          splat(vias.firstGroups.size()));
      kept = _mm512_mask_cmplt_epu32_mask(kept, second,
                                          splat(vias.secondGroups.size()));
      __m512i hi = _mm512_mask_i32gather_epi32(first, kept, first,
                                               vias.firstGroups.data(), 4);
      __m512i lo = _mm512_mask_i32gather_epi32(second, kept, second,
                                               vias.secondGroups.data(), 4);
      kept = _mm512_mask_cmplt_epu32_mask(kept, hi,
                                          splat(sink.size() / vias.stride));
      kept = _mm512_mask_cmplt_epu32_mask(kept, lo, splat(vias.stride));
      __m512i group =
          _mm512_add_epi32(_mm512_mullo_epi32(hi, splat(vias.stride)), lo);
      _mm512_storeu_si512(&groups[count],
                          _mm512_maskz_compress_epi32(kept, group));
      _mm512_storeu_si512(&values[count],
                          _mm512_maskz_compress_epi32(
                              kept, _mm512_loadu_si512(rows.value + row)));
      count += std::popcount(kept);
    }
    for (size_t i = 0; i < count; ++i)
      sink[groups[i]] += values[i];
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

  INLINE void sumTwoVias(Rows rows, TwoVias vias, Sink sink) {
    walk(rows, nullptr, [=](size_t row) {
      uint32_t first = rows.key[row], second = vias.secondKey[row];
      if (first >= vias.firstGroups.size() ||
          second >= vias.secondGroups.size())
        return;
      uint64_t lo = vias.secondGroups[second];
      uint64_t group = uint64_t{vias.firstGroups[first]} * vias.stride + lo;
      if (lo < vias.stride && group < sink.size()) [[likely]]
        sink[group] += rows.value[row];
    });
  }

  INLINE void gatherTwoVias(Rows rows, TwoVias vias, Sink sink) {
    for (; rows.test.size() >= kGatheredRows; vias.secondKey += kGatheredRows) {
      Cpu::gather(rows, vias, sink);
      rows = rows.slice(kGatheredRows, rows.test.size() - kGatheredRows);
    }
    sumTwoVias(rows, vias, sink);
  }

  /// A tile is short, so that the cache still has its records for the walk.
  template <size_t Bytes>
  INLINE void sumRecords(std::span<const Record<Bytes>> records, int32_t limit,
                         Sink sink) {
    std::array<int32_t, 512> tests;
    for (size_t tile = 0; tile < records.size(); tile += tests.size()) {
      size_t size = std::min(tests.size(), records.size() - tile);
      const Record<Bytes> *own = &records[tile];
      for (size_t row = 0; row < size; ++row)
        tests[row] = own[row].test;
      walk({.test = {tests.data(), size}, .limit = limit}, nullptr,
           [=](size_t row) {
             if (own[row].key < sink.size()) [[likely]]
               sink[own[row].key] += own[row].value;
           });
    }
  }

  INLINE void scatter(Rows rows, Sink words) {
    walk(rows, nullptr, [=](size_t row) {
      if (uint32_t key = rows.key[row]; key / 64 < words.size()) [[likely]]
        words[key / 64] |= int64_t{1} << key % 64;
    });
  }

  INLINE int64_t countRuns(Rows rows) {
    int64_t runs = 0, last = -1;
    walk(rows, nullptr, [&](size_t row) {
      runs += std::exchange(last, rows.key[row]) != rows.key[row];
    });
    return runs;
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
            .sumTwoVias = Cpu::template compiled<sumTwoVias>,
            .gatherTwoVias = Cpu::template compiled<gatherTwoVias>,
            .sumShortRecords = Cpu::template compiled<sumRecords<16>>,
            .sumLongRecords = Cpu::template compiled<sumRecords<44>>,
            .scatter = Cpu::template compiled<scatter>,
            .countRuns = Cpu::template compiled<countRuns>,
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
