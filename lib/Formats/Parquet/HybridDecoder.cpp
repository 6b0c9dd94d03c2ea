// Decodes Parquet's dictionary codes and definition levels.

#include "Formats/Parquet/HybridDecoder.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <parquet/exception.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

using namespace segfold;

namespace {
/// Unpacks `kLanes` numbers that start at a byte's first bit. It reads at most
/// `kPaddingBytes`.
template <VectorLevel Level>
struct Unpacker {
  static constexpr int64_t kLanes = 8;

  explicit Unpacker(uint64_t width)
      : width(width), mask(llvm::maskTrailingOnes<uint32_t>(width)) {}

  template <typename T>
  void unpack(const uint8_t *bytes, T *numbers) const {
#pragma GCC unroll 8
    for (uint64_t i = 0; i < kLanes; ++i)
      numbers[i] = llvm::support::endian::read64le(bytes + i * width / 8) >>
                       i * width % 8 &
                   mask;
  }

  uint64_t width;
  uint32_t mask;
};

#ifdef __x86_64__
// A number lies in at most two words of 32 bits. Two permutations bring those
// to its lane, and two shifts join them. A shift by 32 gives zero.

template <>
struct Unpacker<VectorLevel::Avx2> {
  static constexpr int64_t kLanes = 8;
  using Words [[gnu::vector_size(32)]] = uint32_t;

  SEGFOLD_AVX2 explicit Unpacker(uint32_t width) {
    Words starts = Words{0, 1, 2, 3, 4, 5, 6, 7} * width;
    low = __m256i(starts / 32);
    high = __m256i(starts / 32 + 1);
    down = __m256i(starts % 32);
    up = __m256i(32 - starts % 32);
    mask = Words{} + llvm::maskTrailingOnes<uint32_t>(width);
  }

  template <typename T>
  SEGFOLD_AVX2 void unpack(const uint8_t *bytes, T *numbers) const {
    using Narrow [[gnu::vector_size(kLanes * sizeof(T))]] = T;
    __m256i words =
        _mm256_loadu_si256(reinterpret_cast<const __m256i *>(bytes));
    __m256i joined =
        _mm256_srlv_epi32(_mm256_permutevar8x32_epi32(words, low), down) |
        _mm256_sllv_epi32(_mm256_permutevar8x32_epi32(words, high), up);
    Narrow narrow = __builtin_convertvector(Words(joined) & mask, Narrow);
    std::memcpy(numbers, &narrow, sizeof(narrow));
  }

  __m256i low, high, down, up;
  Words mask;
};

template <>
struct Unpacker<VectorLevel::Avx512> {
  static constexpr int64_t kLanes = 16;
  using Words [[gnu::vector_size(64)]] = uint32_t;

  SEGFOLD_AVX512 explicit Unpacker(uint32_t width) {
    Words starts =
        Words{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * width;
    low = __m512i(starts / 32);
    high = __m512i(starts / 32 + 1);
    down = __m512i(starts % 32);
    up = __m512i(32 - starts % 32);
    mask = Words{} + llvm::maskTrailingOnes<uint32_t>(width);
  }

  template <typename T>
  SEGFOLD_AVX512 void unpack(const uint8_t *bytes, T *numbers) const {
    using Narrow [[gnu::vector_size(kLanes * sizeof(T))]] = T;
    __m512i words = _mm512_loadu_si512(bytes);
    __m512i joined =
        _mm512_srlv_epi32(_mm512_permutexvar_epi32(low, words), down) |
        _mm512_sllv_epi32(_mm512_permutexvar_epi32(high, words), up);
    Narrow narrow = __builtin_convertvector(Words(joined) & mask, Narrow);
    std::memcpy(numbers, &narrow, sizeof(narrow));
  }

  __m512i low, high, down, up;
  Words mask;
};
#endif
} // namespace

HybridDecoder::HybridDecoder(llvm::ArrayRef<uint8_t> bytes, unsigned bitWidth,
                             VectorLevel level)
    : next(bytes.begin()), end(bytes.end()), bitWidth(bitWidth), level(level) {
  if (bitWidth > 32)
    throw parquet::ParquetException("expected codes of at most 32 bits, got ",
                                    bitWidth);
}

[[noreturn]] static void refuseShortRuns() {
  throw parquet::ParquetException("a page has fewer values than its rows need");
}

SEGFOLD_INLINE inline void HybridDecoder::startRun() {
  uint64_t header = 0;
  for (unsigned shift = 0;; shift += 7) {
    if (next == end || shift > 28)
      refuseShortRuns();
    header |= uint64_t{*next & 0x7FU} << shift;
    if (*next++ < 0x80)
      break;
  }
  position = 0;
  length = static_cast<int64_t>(header >> 1);
  if (header & 1) {
    packed = next;
    int64_t bytes = length * bitWidth;
    length *= 8;
    // Some writers leave out the bytes that would only fill the last run.
    if (bytes > end - next)
      length = (bytes = end - next) * 8 / bitWidth;
    next += bytes;
    return;
  }
  packed = nullptr;
  repeated = 0;
  for (unsigned shift = 0; shift < bitWidth; shift += 8) {
    if (next == end)
      refuseShortRuns();
    repeated |= uint32_t{*next++} << shift;
  }
}

uint32_t HybridDecoder::unpackOne(int64_t index) const {
  int64_t bit = index * bitWidth;
  const uint8_t *first = packed + bit / 8;
  uint64_t word = 0;
  if (end - first >= 8)
    std::memcpy(&word, first, 8);
  else
    std::memcpy(&word, first, end - first);
  return word >> bit % 8 & llvm::maskTrailingOnes<uint32_t>(bitWidth);
}

template <typename Unpacker, typename T>
SEGFOLD_INLINE inline uint32_t HybridDecoder::readWith(T *numbers,
                                                       int64_t count) {
  const Unpacker unpacker(bitWidth);
  const int64_t step = Unpacker::kLanes / 8 * bitWidth;
  for (T *out = numbers, *last = numbers + count; out < last;) {
    if (position == length)
      startRun();
    int64_t taken = std::min(length - position, last - out), i = 0;
    if (packed) {
      for (; i < taken && (position + i) % 8; ++i)
        out[i] = unpackOne(position + i);
      const uint8_t *bytes = packed + (position + i) / 8 * bitWidth;
      for (const uint8_t *stop = end;
           i < taken && stop - bytes >= kPaddingBytes;
           i += Unpacker::kLanes, bytes += step)
        unpacker.unpack(bytes, out + i);
      for (; i < taken; ++i)
        out[i] = unpackOne(position + i);
    } else {
      using Repeats [[gnu::vector_size(kPaddingBytes)]] = T;
      Repeats repeats = Repeats{} + static_cast<T>(repeated);
      for (; i < taken; i += kPaddingBytes / sizeof(T))
        std::memcpy(out + i, &repeats, sizeof(repeats));
    }
    position += taken;
    out += taken;
  }
  T greatest = 0;
  for (int64_t i = 0; i < count; ++i)
    greatest = std::max(greatest, numbers[i]);
  return greatest;
}

template <typename T>
uint32_t HybridDecoder::read(T *numbers, int64_t count) {
  if (bitWidth <= 8 * sizeof(T))
    return runAtLevel(level, [&](auto at) SEGFOLD_INLINE {
      return readWith<Unpacker<at()>>(numbers, count);
    });
  // Cutting a number short could hide that it is too great.
  constexpr int64_t kStep = 1024;
  std::array<uint32_t, kStep + kPaddingBytes / 4> wide;
  uint32_t greatest = 0;
  for (int64_t first = 0; first < count; first += kStep) {
    int64_t taken = std::min(kStep, count - first);
    greatest = std::max(greatest, read(wide.data(), taken));
    std::copy_n(wide.begin(), taken, numbers + first);
  }
  return greatest;
}

template uint32_t HybridDecoder::read(uint8_t *, int64_t);
template uint32_t HybridDecoder::read(uint16_t *, int64_t);
template uint32_t HybridDecoder::read(uint32_t *, int64_t);

bool HybridDecoder::skipRepeats(uint32_t number, int64_t count) {
  if (position == length)
    startRun();
  if (packed || repeated != number || length - position < count)
    return false;
  position += count;
  return true;
}
