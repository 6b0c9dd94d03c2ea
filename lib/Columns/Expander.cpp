// Looks up a batch's dictionary codes, ahead of the kernel.

#include "Columns/Expander.h"

#include "Columns/Types.h"
#include "Columns/Visit.h"

#include <arrow/api.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

using namespace segfold;

/// The code of a null may be anything, so each is clamped.
template <typename Code, typename T>
static void lookUpEach(const Code *codes, int64_t count, const T *table,
                       int64_t entries, T *values) {
  auto last = static_cast<uint32_t>(entries - 1);
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i)
    values[i] = table[std::min<uint32_t>(codes[i], last)];
}

#ifdef __x86_64__
// These return how many of the codes they have looked up.

/// One shuffle serves sixteen entries, and clears the bytes whose index has its
/// top bit.
SEGFOLD_AVX2 static int64_t lookUpBytes(const uint8_t *codes, int64_t count,
                                        const uint8_t *table, int64_t entries,
                                        uint8_t *values) {
  int64_t done = 0;
  for (; done + 32 <= count; done += 32) {
    __m256i indices =
        _mm256_loadu_si256(reinterpret_cast<const __m256i *>(codes + done));
    __m256i found = _mm256_setzero_si256();
    for (int64_t first = 0; first < entries; first += 16) {
      __m256i part = _mm256_broadcastsi128_si256(
          _mm_loadu_si128(reinterpret_cast<const __m128i *>(table + first)));
      found |= _mm256_shuffle_epi8(
          part, _mm256_adds_epu8(indices, _mm256_set1_epi8(0x70)));
      indices = _mm256_sub_epi8(indices, _mm256_set1_epi8(16));
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i *>(values + done), found);
  }
  return done;
}

/// One permutation serves the entries of a whole register.
template <typename T>
SEGFOLD_AVX512 static int64_t lookUpWords(const uint8_t *codes, int64_t count,
                                          const T *table, int64_t entries,
                                          T *values) {
  constexpr int64_t kLanes = 64 / sizeof(T);
  using Codes [[gnu::vector_size(kLanes)]] = uint8_t;
  using Lanes [[gnu::vector_size(64)]] = T;
  int64_t done = 0;
  for (; entries <= 8 * kLanes && done + kLanes <= count; done += kLanes) {
    Codes narrow;
    std::memcpy(&narrow, codes + done, sizeof(narrow));
    Lanes indices = __builtin_convertvector(narrow, Lanes), found = {};
    for (T first = 0; first < static_cast<T>(entries); first += kLanes) {
      auto at = reinterpret_cast<__m512i>(indices);
      __m512i part = _mm512_loadu_si512(table + first);
      part = sizeof(T) == 2   ? _mm512_permutexvar_epi16(at, part)
             : sizeof(T) == 4 ? _mm512_permutexvar_epi32(at, part)
                              : _mm512_permutexvar_epi64(at, part);
      found = indices >= first ? reinterpret_cast<Lanes>(part) : found;
    }
    std::memcpy(values + done, &found, sizeof(found));
  }
  return done;
}
#endif

template <typename T>
static void lookUpAll(const Values::Lane &codes, int64_t count, const T *table,
                      int64_t entries, T *values,
                      [[maybe_unused]] VectorLevel level) {
  if (codes.storage.bits == 16)
    return lookUpEach(static_cast<const uint16_t *>(codes.values), count, table,
                      entries, values);
  const auto *bytes = static_cast<const uint8_t *>(codes.values);
  int64_t done = 0;
#ifdef __x86_64__
  entries = std::min<int64_t>(entries, 256);
  if constexpr (sizeof(T) == 1) {
    if (level >= VectorLevel::Avx2)
      done = lookUpBytes(bytes, count, table, entries, values);
  } else if (level == VectorLevel::Avx512) {
    done = lookUpWords(bytes, count, table, entries, values);
  }
#endif
  lookUpEach(bytes + done, count - done, table, entries, values + done);
}

BufferPtr Expander::lookUp(const Values &codes, const arrow::Buffer &table,
                           int64_t entries, unsigned bytes) const {
  BufferPtr values = allocatePadded(codes.getLength() * bytes, pool);
  visitWord(bytes, [&]<typename T>(T) {
    lookUpAll(codes.getLane(), codes.getLength(), table.data_as<T>(), entries,
              values->mutable_data_as<T>(), level);
  });
  return values;
}

BufferPtr Expander::lookUpBits(const Values &codes, const arrow::Buffer &table,
                               int64_t entries) const {
  BufferPtr bits = allocateBits(codes.getLength(), pool);
  packBits(lookUp(codes, table, entries, 1)->data(), codes.getLength(),
           bits->mutable_data());
  return bits;
}

Expander::Table Expander::makeTable(const Values &dictionary) {
  const Values::Lane &lane = dictionary.getLane();
  int64_t entries = dictionary.getLength();
  auto copyAs = [&]<typename T>(T, auto source) {
    BufferPtr copy = allocatePadded(entries * sizeof(T), pool);
    auto *first = copy->mutable_data_as<T>();
    for (int64_t i = 0; i < entries; ++i)
      first[i] = static_cast<T>(source[i]);
    return copy;
  };
  Table table{.storage = lane.storage};
  if (lane.validity)
    table.validity = copyAs(uint8_t(), BitReader{lane.validity});
  if (dictionary.hasIntegers()) {
    // The sign stays, so each storage includes the narrower ones.
    bool isSigned = lane.storage.kind == Storage::Kind::Signed;
    range = range.join(dictionary.getRange()).join({-isSigned, 0});
    table.storage.bits = std::min(lane.storage.bits, range.getStorage().bits);
  }
  if (lane.storage)
    visitIntegers(lane, [&](auto values) {
      visitWord(std::max(table.storage.bits / 8, 1),
                [&](auto word) { table.values = copyAs(word, values); });
    });
  return table;
}

static std::shared_ptr<arrow::DataType> getLaneType(Storage storage) {
  using enum ColumnType::Kind;
  constexpr std::array kKinds = {Bool, Bool, Int, UInt, Float};
  return getArrowType(
      {kKinds[static_cast<size_t>(storage.kind)], storage.bits});
}

Column Expander::keepOuterCodes(Column column, bool needsValues) {
  if (column.codes.size() <= 1)
    return column;
  Column rest{column.values, {column.codes.begin() + 1, column.codes.end()}};
  Column rows =
      inner.get(rest, [&] { return Expander(level, pool)(rest, needsValues); });
  rows.codes.insert(rows.codes.begin(), column.codes[0]);
  return collapse(std::move(rows), pool);
}

Column Expander::operator()(Column column, bool needsValues) {
  column = keepOuterCodes(std::move(column), needsValues);
  if (column.codes.empty())
    return column;
  const Values &codes = *column.codes[0], &dictionary = *column.values;
  if (!needsValues && !dictionary.getLane().validity)
    return {column.codes[0]};
  int64_t rows = codes.getLength(), entries = dictionary.getLength();
  if (codes.getLane().storage.bits > 16 || !entries ||
      !dictionary.getLane().storage || dictionary.getLane().storage.bits > 64)
    return column;

  const Table &table =
      tables.get(column.values, [&] { return makeTable(dictionary); });
  BufferPtr validity;
  const uint8_t *isCoded = codes.getLane().validity;
  if (table.validity) {
    validity = lookUpBits(codes, *table.validity, entries);
    for (int64_t i = 0; isCoded && i < (rows + 7) / 8; ++i)
      validity->mutable_data()[i] &= isCoded[i];
  } else if (isCoded) {
    validity = allocateBits(rows, pool);
    std::memcpy(validity->mutable_data(), isCoded, (rows + 7) / 8);
  }
  BufferPtr values =
      table.storage.kind == Storage::Kind::Bit
          ? lookUpBits(codes, *table.values, entries)
          : lookUp(codes, *table.values, entries, table.storage.bits / 8);
  Data data = arrow::ArrayData::Make(getLaneType(table.storage), rows,
                                     {validity, values});
  if (!dictionary.hasIntegers())
    return {std::make_shared<Values>(data, pool)};
  return {std::make_shared<Values>(data, range, pool)};
}
