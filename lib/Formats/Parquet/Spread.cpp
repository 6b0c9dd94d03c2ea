// Puts nulls between the values of a page, which stores none.

#include "Formats/Parquet/Spread.h"

#include "Columns/Visit.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

using namespace segfold;

using llvm::ArrayRef;

#ifdef __x86_64__
/// Spreads whole vectors, and leaves its arguments at the rest. Every CPU with
/// AVX-512 can expand lanes of 32 and 64 bits, so narrower values are widened.
template <typename T>
SEGFOLD_AVX512 static void spreadVectors(const T *&dense,
                                         ArrayRef<uint8_t> &isValid, T *&rows) {
  using Word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  constexpr size_t kLanes = 64 / sizeof(Word);
  using Narrow [[gnu::vector_size(kLanes * sizeof(T))]] = T;
  using Wide [[gnu::vector_size(64)]] = Word;
  const T *from = dense;
  size_t done = 0;
  for (ArrayRef<uint8_t> flags = isValid; done + 16 <= flags.size();
       done += kLanes) {
    __m128i bytes =
        _mm_loadu_si128(reinterpret_cast<const __m128i *>(&flags[done]));
    unsigned mask = _mm_test_epi8_mask(bytes, bytes) & ((1U << kLanes) - 1);
    Narrow narrow;
    std::memcpy(&narrow, from, sizeof(narrow));
    auto wide = __m512i(__builtin_convertvector(narrow, Wide));
    wide = sizeof(T) == 8 ? _mm512_maskz_expand_epi64(mask, wide)
                          : _mm512_maskz_expand_epi32(mask, wide);
    narrow = __builtin_convertvector(Wide(wide), Narrow);
    std::memcpy(rows + done, &narrow, sizeof(narrow));
    from += std::popcount(mask);
  }
  dense = from;
  isValid = isValid.drop_front(done);
  rows += done;
}
#endif

template <typename T>
static void spreadWords(const T *dense, ArrayRef<uint8_t> isValid, T *rows,
                        [[maybe_unused]] VectorLevel level) {
#ifdef __x86_64__
  if (level == VectorLevel::Avx512)
    spreadVectors(dense, isValid, rows);
#endif
  // Nulls are hard to predict, so this does not branch.
  for (uint8_t flag : isValid) {
    *rows++ = *dense & -T{flag};
    dense += flag;
  }
}

void segfold::spreadValues(const uint8_t *dense, ArrayRef<uint8_t> isValid,
                           int64_t width, uint8_t *rows, VectorLevel level) {
  if (width <= 8 && std::has_single_bit(static_cast<uint64_t>(width)))
    return visitWord(width, [&]<typename T>(T) {
      spreadWords(reinterpret_cast<const T *>(dense), isValid,
                  reinterpret_cast<T *>(rows), level);
    });
  std::fill_n(rows, isValid.size() * width, 0);
  visitWidth(width, [&](auto bytes) {
    for (uint8_t flag : isValid) {
      if (flag)
        std::memcpy(rows, std::exchange(dense, dense + bytes), bytes);
      rows += bytes;
    }
  });
}
