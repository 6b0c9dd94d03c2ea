// Tests rows against a scan's filter, to spare reading or indexing them.

#include "Formats/BatchFilter.h"

#include "Columns/Visit.h"

using namespace segfold;

using llvm::ArrayRef;

constexpr int64_t kTestedRows = 512;

/// `getKey` gives a row's key as a `T`.
template <typename T, typename GetKey>
SEGFOLD_INLINE static inline void
testKeys(const ValueSet &set, GetKey getKey,
         llvm::MutableArrayRef<uint8_t> passes) {
  // A search beats a pass for each edge only where there are many.
  if (set.getEdges().size() > 64) {
    for (auto [row, flag] : llvm::enumerate(passes))
      flag = set.contains(getKey(row));
    return;
  }
  constexpr T kLeast = std::numeric_limits<T>::min();
  llvm::fill(passes, set.contains(kLeast));
  for (const SortKey &edge : set.getEdges())
    if (__int128 key = std::get<__int128>(edge);
        key > kLeast && key <= std::numeric_limits<T>::max())
      for (size_t row = 0; row < passes.size(); ++row)
        passes[row] ^= getKey(row) >= static_cast<T>(key);
}

void BatchFilter::testValues(const ValueSet &set, const Values &values,
                             int64_t first, Flags passes) const {
  const Values::Lane &lane = values.getLane();
  auto testFloats = [&]<typename T>(T) {
    const T *floats = static_cast<const T *>(lane.values) + first;
    runAtLevel(scan.level, [&](auto) SEGFOLD_INLINE {
      testKeys<int64_t>(
          set, [=](size_t row) { return getFloatKey(floats[row]); }, passes);
    });
  };
  if (!lane.storage)
    return visitBytes(*values.data, [&](auto read) {
      for (int64_t row = 0; row < std::ssize(passes); ++row)
        passes[row] = isSet(lane.validity, first + row) &&
                      set.contains(read(first + row));
    });
  if (lane.storage.kind == Storage::Kind::Float)
    return lane.storage.bits == 32 ? testFloats(float()) : testFloats(double());
  if (lane.storage.bits > 64)
    return llvm::fill(passes, 1);
  visitIntegers(lane, [&](auto integers) {
    runAtLevel(scan.level, [&](auto) SEGFOLD_INLINE {
      testKeys<std::decay_t<decltype(integers[0])>>(
          set, [=](size_t row) { return integers[first + row]; }, passes);
    });
  });
}

static void testNulls(const RowFilter::Test &test, const Values &values,
                      int64_t first, llvm::MutableArrayRef<uint8_t> passes) {
  if (const uint8_t *validity = values.getLane().validity)
    for (int64_t row = 0; row < std::ssize(passes); ++row)
      passes[row] =
          isSet(validity, first + row) ? passes[row] : test.acceptsNull;
}

void BatchFilter::apply(const RowFilter::Test &test, const Column &column,
                        int64_t first, Flags passes) {
  if (column.codes.empty()) {
    testValues(test.values, *column.values, first, passes);
    return testNulls(test, *column.values, first, passes);
  }
  // It is empty if no entry passes, which is usual where rows are skipped.
  const std::vector<uint8_t> &table = entries[&test].get(column.values, [&] {
    std::vector<uint8_t> flags(column.values->getLength());
    apply(test, {column.values}, 0, flags);
    return llvm::is_contained(flags, 1) ? flags : std::vector<uint8_t>();
  });
  if (table.empty())
    llvm::fill(passes, 0);
  else
    visitIntegers(column.codes[0]->getLane(), [&](auto codes) {
      ArrayRef<uint8_t> flags = table;
      for (auto [row, flag] : llvm::enumerate(passes))
        flag = flags[std::min<size_t>(codes[first + row], flags.size() - 1)];
    });
  testNulls(test, *column.codes[0], first, passes);
}

void BatchFilter::apply(const RowFilter &filter, ArrayRef<Column> columns,
                        int64_t first, Flags passes) {
  bool needsAll = filter.needsAll();
  std::array<uint8_t, kTestedRows> storage;
  Flags part(storage.data(), passes.size());
  // Returns whether that decides every row.
  auto join = [&] {
    uint8_t isOpen = 0;
    for (auto [flag, other] : llvm::zip(passes, part)) {
      flag = needsAll ? flag & other : flag | other;
      isOpen |= flag == needsAll;
    }
    return !isOpen;
  };
  llvm::fill(passes, needsAll);
  for (const RowFilter::Test &test : filter.getTests())
    if (apply(test, columns[test.column], first, part); join())
      return;
  for (const RowFilter &term : filter.getTerms())
    if (apply(term, columns, first, part); join())
      return;
}

bool BatchFilter::passesAnyRow(ArrayRef<Column> columns, int64_t rows) {
  std::array<uint8_t, kTestedRows> storage;
  for (int64_t first = 0; first < rows; first += kTestedRows) {
    Flags passes(storage.data(), std::min(kTestedRows, rows - first));
    apply(scan.filter, columns, first, passes);
    if (std::memchr(passes.data(), 1, passes.size()))
      return true;
  }
  return false;
}

void BatchFilter::markRows(ArrayRef<Column> columns, int64_t first, int64_t end,
                           uint8_t *bits) {
  std::array<uint8_t, kTestedRows + kPaddingBytes> storage = {};
  for (; first < end; first += kTestedRows) {
    Flags passes(storage.data(), std::min(kTestedRows, end - first));
    apply(scan.filter, columns, first, passes);
    packBits(passes.data(), std::ssize(passes), bits + first / 8);
  }
}
