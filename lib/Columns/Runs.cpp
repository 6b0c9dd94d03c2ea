// Finds the rows of a batch that repeat the keys of the row before.

#include "Columns/Runs.h"

#include "Columns/Rows.h"
#include "Columns/Vectors.h"
#include "Columns/Visit.h"

#include <arrow/api.h>

using namespace segfold;

/// Returns a bit for each of 64 values that differs from the one before.
template <typename T>
SEGFOLD_INLINE static inline uint64_t findChanges(const T *values) {
  T differences = 0;
  for (int i = 0; i < 64; ++i)
    differences |= values[i] ^ values[i - 1];
  uint64_t changes = 0;
  if (differences)
    for (int i = 0; i < 64; ++i)
      changes |= uint64_t{values[i] != values[i - 1]} << i;
  return changes;
}

template <typename T>
SEGFOLD_INLINE static inline std::vector<uint32_t>
listStarts(const T *values, const uint8_t *validity, int64_t rows) {
  std::vector<uint32_t> starts;
  for (int64_t first = 0; first < rows; first += 64) {
    int64_t count = std::min<int64_t>(64, rows - first);
    uint64_t changes = !first;
    if (first && count == 64)
      changes = findChanges(values + first);
    else
      for (int64_t i = !first; i < count; ++i)
        changes |= uint64_t{values[first + i] != values[first + i - 1]} << i;
    if (validity) {
      uint64_t word;
      std::memcpy(&word, validity + first / 8, sizeof(word));
      uint64_t before = word << 1 | (first && isSet(validity, first - 1));
      changes |= (word ^ before) & ~uint64_t{0} >> (64 - count);
    }
    for (; changes; changes &= changes - 1)
      starts.push_back(first + std::countr_zero(changes));
    // The first few runs may be short by chance.
    if (std::ssize(starts) > std::min(first + 1024, rows) / kShortestRuns)
      return {};
  }
  return starts;
}

std::vector<uint32_t> segfold::findRunStarts(const Values &values) {
  const Values::Lane &lane = values.getLane();
  if (lane.storage.bits < 8 || lane.storage.bits > 64)
    return {};
  return visitWord(lane.storage.bits / 8, [&]<typename T>(T) {
    return runAtLevel(getVectorLevel(), [&](auto) SEGFOLD_INLINE {
      return listStarts(static_cast<const T *>(lane.values), lane.validity,
                        values.getLength());
    });
  });
}

std::optional<KeyRuns> KeyRuns::find(llvm::ArrayRef<Column> keys) {
  KeyRuns runs;
  for (const Column &key : keys) {
    const Values &rows = *key.getRows();
    if (rows.getRunStarts().empty())
      return std::nullopt;
    std::vector<uint32_t> both(runs.size() + rows.getRunStarts().size());
    both.erase(
        std::ranges::set_union(runs.starts, rows.getRunStarts(), both.begin())
            .out,
        both.end());
    runs.starts = std::move(both);
    runs.rows = rows.getLength();
  }
  if (runs.getMeanLength() < kShortestRuns)
    return std::nullopt;
  return runs;
}

Column KeyRuns::pick(Column key, arrow::MemoryPool *pool) const {
  ValuesPtr &all = key.getRows();
  all = all->getRunStarts().size() == size() ? all->getRunValues()
                                             : pickRows(all, starts, pool);
  return key;
}

BufferPtr KeyRuns::pickAny(const uint8_t *bits, arrow::MemoryPool *pool) const {
  BufferPtr any = allocateBits(std::ssize(starts), pool);
  for (size_t run = 0; run < size(); ++run) {
    uint32_t row = getStart(run), end = getEnd(run);
    while (row < end && !isSet(bits, row))
      ++row;
    arrow::bit_util::SetBitTo(any->mutable_data(), run, row < end);
  }
  return any;
}

Column KeyRuns::repeat(llvm::ArrayRef<uint32_t> numbers,
                       arrow::MemoryPool *pool) const {
  BufferPtr buffer = allocatePadded(4 * int64_t{rows}, pool);
  auto *out = buffer->mutable_data_as<uint32_t>();
  // The next run overwrites what this one writes past its end.
  constexpr uint32_t kStep = kPaddingBytes / 4;
  for (auto [run, number] : llvm::enumerate(numbers))
    for (uint32_t row = getStart(run), end = getEnd(run); row < end;
         row += kStep)
      std::fill_n(out + row, kStep, number);
  return {std::make_shared<Values>(
      arrow::ArrayData::Make(arrow::uint32(), rows, {nullptr, buffer}, 0),
      pool)};
}
