// Measures arrays, and lays them out for kernels.

#include "Columns/Column.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Rows.h"
#include "Columns/Runs.h"
#include "Columns/Types.h"
#include "Columns/Vectors.h"
#include "Columns/Visit.h"

#include <arrow/device.h>
#include <arrow/util/bitmap_ops.h>

#include <sys/mman.h>

using namespace segfold;

BufferPtr segfold::allocateBytes(int64_t bytes, arrow::MemoryPool *pool) {
  BufferPtr buffer = check(arrow::AllocateBuffer(bytes, pool));
  preferHugePages(*buffer);
  return buffer;
}

BufferPtr segfold::allocatePadded(int64_t bytes, arrow::MemoryPool *pool) {
  return allocateBytes(bytes + kPaddingBytes, pool);
}

void segfold::preferHugePages(const arrow::Buffer &buffer) {
  constexpr uint64_t kHugePage = 2 << 20;
  uint64_t skipped = -buffer.address() % kHugePage;
  auto size = static_cast<uint64_t>(buffer.size());
  // It is only advice, so a failure does not matter.
  if (size >= skipped + kHugePage)
    madvise(const_cast<uint8_t *>(buffer.data()) + skipped,
            (size - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

BufferPtr segfold::allocateBits(int64_t bits, arrow::MemoryPool *pool) {
  return check(
      arrow::AllocateEmptyBitmap(arrow::bit_util::RoundUp(bits, 64), pool));
}

Data segfold::copyArray(const arrow::ArrayData &data, arrow::MemoryPool *pool) {
  return check(data.CopyTo(arrow::CPUDevice::memory_manager(pool)));
}

BufferPtr segfold::copyValidity(const arrow::ArrayData &data,
                                arrow::MemoryPool *pool) {
  if (!data.GetNullCount())
    return nullptr;
  return check(arrow::internal::CopyBitmap(pool, data.buffers[0]->data(),
                                           data.offset, data.length));
}

Column Collapser::operator()(Column column, arrow::MemoryPool *pool) {
  if (column.codes.size() <= 1)
    return column;
  Column rest{column.values, {column.codes.begin() + 1, column.codes.end()}};
  auto make = [&] {
    return std::make_shared<Values>(makePlain(rest, pool), pool);
  };
  return {inner.get(rest, make), {column.codes.front()}};
}

//===----------------------------------------------------------------------===//
// Lanes
//===----------------------------------------------------------------------===//

const uint8_t *Values::getWords(const BufferPtr &bitmap) const {
  int64_t end = data->offset + arrow::bit_util::RoundUp(data->length, 64);
  if (!data->length || (data->offset % 8 == 0 && end / 8 <= bitmap->size()))
    return data->length ? bitmap->data() + data->offset / 8 : nullptr;
  BufferPtr copy = copies.emplace_back(allocateBits(data->length, pool));
  arrow::internal::CopyBitmap(bitmap->data(), data->offset, data->length,
                              copy->mutable_data(), 0);
  return copy->data();
}

void Values::narrowDecimals() const {
  const auto *halves = static_cast<const int64_t *>(lane.values);
  int64_t length = data->length, tooWide = 0, magnitudes = 0;
  for (int64_t i = 0; i < length; ++i) {
    int64_t sign = halves[2 * i] >> 63;
    tooWide |= halves[2 * i + 1] ^ sign;
    magnitudes |= halves[2 * i] ^ sign;
  }
  auto copyAs = [&]<typename T>(T) {
    BufferPtr copy =
        copies.emplace_back(allocateBytes(length * sizeof(T), pool));
    auto *narrow = copy->mutable_data_as<T>();
    for (int64_t i = 0; i < length; ++i)
      narrow[i] = static_cast<T>(halves[2 * i]);
    lane.storage.bits = 8 * sizeof(T);
    lane.values = narrow;
  };
  if (!tooWide)
    magnitudes >> 31 ? copyAs(int64_t()) : copyAs(int32_t());
}

const Values::Lane &Values::getLane() const {
  std::call_once(hasLane, [&] {
    lane.storage = getColumnType(*data->type)
                       .value_or(ColumnType{ColumnType::Kind::Binary})
                       .getStorage();
    if (arrow::is_decimal(data->type->id()))
      lane.storage.bits = data->type->bit_width();
    if (data->GetNullCount())
      lane.validity = getWords(data->buffers[0]);
    if (lane.storage.kind == Storage::Kind::Bit)
      lane.values = getWords(data->buffers[1]);
    else if (lane.storage)
      lane.values =
          data->GetValues<char>(1, data->offset * lane.storage.bits / 8);
    if (lane.storage.bits == 128)
      narrowDecimals();
  });
  return lane;
}

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

Storage Range::getStorage() const {
  for (uint8_t bits = 8; bits <= 64; bits *= 2) {
    __int128 half = __int128{1} << (bits - 1);
    if (lo >= -half && hi < half)
      return {Storage::Kind::Signed, bits};
    if (lo >= 0 && hi < 2 * half)
      return {Storage::Kind::Unsigned, bits};
  }
  return {Storage::Kind::Signed, 128};
}

template <typename T>
SEGFOLD_INLINE static inline Range
measure(const T *values, const uint8_t *validity, int64_t length) {
  constexpr T least = std::numeric_limits<T>::min();
  constexpr T greatest = std::numeric_limits<T>::max();
  T lo = greatest, hi = least;
  if (!validity)
    for (int64_t i = 0; i < length; ++i) {
      lo = std::min(lo, values[i]);
      hi = std::max(hi, values[i]);
    }
  for (int64_t row = 0; validity && row < length; row += 64) {
    uint64_t word;
    std::memcpy(&word, validity + row / 8, sizeof(word));
    for (int64_t i = 0, end = std::min<int64_t>(64, length - row); i < end;
         ++i) {
      T value = values[row + i];
      bool isValid = word >> i & 1;
      lo = std::min(lo, isValid ? value : greatest);
      hi = std::max(hi, isValid ? value : least);
    }
  }
  return lo > hi ? Range() : Range{lo, hi};
}

Range Values::getRange() const {
  if (knownRange)
    return *knownRange;
  std::call_once(hasRange, [&] {
    range = visitIntegers(getLane(), [&]<typename Reader>(Reader values) {
      if constexpr (std::is_pointer_v<Reader>) {
        return runAtLevel(getVectorLevel(), [&](auto) SEGFOLD_INLINE {
          return measure(values, lane.validity, data->length);
        });
      } else {
        return Range{0, 1};
      }
    });
  });
  return range;
}

const std::vector<uint32_t> &Values::getRunStarts() const {
  std::call_once(hasRuns, [&] { runStarts = findRunStarts(*this); });
  return runStarts;
}

ValuesPtr Values::getRunValues() const {
  std::call_once(hasRunValues, [&] {
    runValues = pickRows({ValuesPtr(), this}, getRunStarts(), pool);
  });
  return runValues;
}

ValuesPtr Values::narrowTo(Range whole) const {
  auto narrow = std::make_shared<Values>(data, whole, pool);
  std::call_once(narrow->hasLane, [&] {
    Lane &result = narrow->lane = getLane();
    narrow->copies = copies;
    result.storage = whole.getStorage();
    if (result.storage.bits == lane.storage.bits)
      return;
    // A decimal's lane is a copy, which the new one replaces.
    llvm::erase_if(narrow->copies, [&](const BufferPtr &copy) {
      return copy->data() == lane.values;
    });
    int64_t length = data->length;
    BufferPtr copy = narrow->copies.emplace_back(
        allocateBytes(length * result.storage.bits / 8, pool));
    result.values = copy->data();
    visitIntegers(lane, [&](auto from) {
      visitIntegers(result, [&]<typename Reader>(Reader) {
        if constexpr (std::is_pointer_v<Reader>) {
          using T = std::remove_const_t<std::remove_pointer_t<Reader>>;
          T *to = copy->mutable_data_as<T>();
          for (int64_t i = 0; i < length; ++i)
            to[i] = static_cast<T>(from[i]);
        }
      });
    });
  });
  return narrow;
}
