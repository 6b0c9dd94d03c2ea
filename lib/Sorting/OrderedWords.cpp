// Turns numbers and times into unsigned words with their order, and back.

#include "Sorting/OrderedWords.h"

#include "Columns/Types.h"
#include "Columns/Vectors.h"
#include "Columns/Visit.h"
#include "Program/ValueSet.h"

#include <cmath>

using namespace segfold;

bool segfold::hasOrderedWords(const ColumnType &type) {
  if (type.kind == ColumnType::Kind::Decimal)
    return type.precision <= 18;
  return type.kind == ColumnType::Kind::Float ||
         (type.isCountable() && type.kind != ColumnType::Kind::Bool);
}

static uint64_t getBias(const ColumnType &type) {
  return type.kind == ColumnType::Kind::UInt ? 0 : uint64_t{1} << 63;
}

/// Undoes `getFloatKey`, and returns the bits of a float of that width.
static int64_t restoreFloat(int64_t key, unsigned bits) {
  double real = key == INT64_MAX ? NAN
                : key < 0 ? -std::bit_cast<double>(-static_cast<uint64_t>(key))
                          : std::bit_cast<double>(key);
  return bits == 32 ? std::bit_cast<int32_t>(static_cast<float>(real))
                    : std::bit_cast<int64_t>(real);
}

PooledArray<uint64_t> segfold::toOrderedWords(const Values &values,
                                              const ColumnType &type,
                                              arrow::MemoryPool *pool) {
  PooledArray<uint64_t> words(values.getLength(), pool);
  auto convert = [&](auto read) {
    runAtLevel(getVectorLevel(), [&](auto) SEGFOLD_INLINE {
      uint64_t *word = words.data(), bias = getBias(type);
      for (int64_t row = 0, end = values.getLength(); row < end; ++row)
        word[row] = static_cast<uint64_t>(read(row)) ^ bias;
    });
  };
  auto convertFloats = [&](const auto *floats) {
    convert([floats](int64_t row) { return getFloatKey(floats[row]); });
  };
  const Values::Lane &lane = values.getLane();
  if (lane.storage.bits == 128)
    convert([halves = static_cast<const int64_t *>(lane.values)](int64_t row) {
      return halves[2 * row];
    });
  else if (type.kind != ColumnType::Kind::Float)
    visitIntegers(lane, [&](auto integers) {
      convert([integers](int64_t row) { return integers[row]; });
    });
  else if (type.bits == 32)
    convertFloats(static_cast<const float *>(lane.values));
  else
    convertFloats(static_cast<const double *>(lane.values));
  return words;
}

Data segfold::fromOrderedWords(llvm::ArrayRef<uint64_t> words,
                               BufferPtr validity, const ColumnType &type,
                               arrow::MemoryPool *pool) {
  int64_t width = type.getStorage().bits / 8;
  BufferPtr values = allocateBytes(std::ssize(words) * width, pool);
  visitWidth(width, [&](auto bytes) {
    for (auto [row, word] : llvm::enumerate(words)) {
      auto stored = static_cast<int64_t>(word ^ getBias(type));
      if (type.kind == ColumnType::Kind::Float)
        stored = restoreFloat(stored, type.bits);
      __int128 wide = stored;
      std::memcpy(values->mutable_data() + row * bytes, &wide, bytes);
    }
  });
  return arrow::ArrayData::Make(getArrowType(type), std::ssize(words),
                                {std::move(validity), values});
}
