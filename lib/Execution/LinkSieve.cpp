// Finds the rows whose joined rows pass their filters.

#include "Execution/LinkSieve.h"

#include "Columns/Visit.h"
#include "Execution/Evaluator.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace segfold;

/// Copying the rows that pass repays itself up to this share of them.
constexpr double kMostShare = 0.4;
/// Each test is measured on the first rows of one batch in so many.
constexpr uint64_t kBatchesPerSample = 16, kSampledRows = 2048;

/// `passes` takes each row in turn. That is hard to predict, so nothing
/// branches on it.
template <typename Passes>
static void keepIf(PooledArray<uint32_t> &rows, Passes passes) {
  uint32_t *next = rows.data();
  size_t done = 0;
  // Rows that no test has yet thinned out need not be read, and few will stay.
  if (!rows.empty() && rows.back() - rows.front() == rows.size() - 1)
    for (uint32_t first = rows.front(); done + 64 <= rows.size();
         done += 64, first += 64) {
      uint64_t word = 0;
#pragma GCC unroll 16
      for (uint32_t i = 0; i < 64; ++i)
        word = 2 * word + passes(first + i);
      for (word = llvm::reverseBits(word); word; word &= word - 1)
        *next++ = first + std::countr_zero(word);
    }
  for (uint32_t row : rows.drop_front(done)) {
    *next = row;
    next += passes(row);
  }
  rows.truncate(next - rows.data());
}

std::unique_ptr<PassingKeys> PassingKeys::find(const Column &target,
                                               const uint8_t *passes,
                                               arrow::MemoryPool *pool) {
  constexpr int64_t kBitsPerRow = 256, kFreeBits = 1 << 20;
  if (!target.values->hasIntegers())
    return nullptr;
  int64_t rows = target.getRows()->getLength();
  Values keys(takeRows(target, listRows(rows, passes, pool), pool), pool);
  Range range = keys.getRange();
  if (range.getSpan() > kBitsPerRow * rows + kFreeBits)
    return nullptr;
  auto found = std::make_unique<PassingKeys>();
  found->base = static_cast<uint64_t>(range.lo);
  found->span = static_cast<uint64_t>(range.getSpan());
  found->bits = allocateBits(static_cast<int64_t>(found->span) + 1, pool);
  visitIntegers(keys.getLane(), [&](auto integers) {
    for (int64_t i = 0; i < keys.getLength(); ++i)
      if (isSet(keys.getValidity(), i))
        arrow::bit_util::SetBit(
            found->bits->mutable_data(),
            static_cast<int64_t>(integers[i] - found->base));
  });
  return found;
}

/// Some rows that have no such key may stay: nulls, and keys that equal one in
/// their low 64 bits.
void PassingKeys::filter(const Values &keys,
                         PooledArray<uint32_t> &rows) const {
  if (!keys.hasIntegers())
    return;
  visitIntegers(keys.getLane(), [&, words = bits->data_as<uint64_t>(),
                                 least = base, outside = span](auto integers) {
    keepIf(rows, [=](uint32_t row) {
      uint64_t offset = std::min<uint64_t>(integers[row] - least, outside);
      return words[offset / 64] >> offset % 64 & 1;
    });
  });
}

/// Any other key could overflow, which only the kernel can tell.
static bool isStoredKey(const Subplan &subplan, unsigned index) {
  const RuntimeColumn &column = subplan.columns[index];
  if (column.kind == RuntimeColumn::Kind::Gather ||
      column.kind == RuntimeColumn::Kind::Link)
    return llvm::all_of(column.operands, [&](unsigned operand) {
      return isStoredKey(subplan, operand);
    });
  return column.kind == RuntimeColumn::Kind::Stored;
}

LinkSieve::LinkSieve(const Execution &execution) : execution(execution) {
  for (unsigned link : llvm::make_first_range(execution.subplan.linkFilters))
    if (isStoredKey(execution.subplan, link))
      tests.push_back({link});
}

void LinkSieve::filterValues(const Test &test, const Values &keys,
                             PooledArray<uint32_t> &rows) const {
  const Execution::Prepared &link = execution.prepared[test.link];
  if (link.passingKeys)
    return link.passingKeys->filter(keys, rows);
  // The index has only the rows that pass, unless its table keeps it.
  if (!link.indexId.empty())
    return;
  Values picked(takeRows(keys.data, rows, execution.pool), execution.pool);
  Values found(link.index->find(picked, execution.pool), execution.pool);
  keepIf(rows, [isFound = found.getValidity(), next = 0](uint32_t) mutable {
    return isSet(isFound, next++);
  });
}

void LinkSieve::apply(Test &test, Evaluator &evaluator,
                      PooledArray<uint32_t> &rows) const {
  const Column &key =
      evaluator.get(execution.subplan.columns[test.link].operands[0]);
  if (key.codes.empty())
    return filterValues(test, *key.values, rows);
  // The last is for a null code.
  llvm::ArrayRef<uint8_t> passes = test.labels.get(key.values, [&] {
    PooledArray<uint32_t> labels =
        listRows(key.values->getLength(), nullptr, execution.pool);
    std::vector<uint8_t> flags(labels.size() + 1);
    filterValues(test, *key.values, labels);
    for (uint32_t label : labels)
      flags[label] = 1;
    return flags;
  });
  auto isPassing = [passes](uint64_t label) {
    return passes[std::min(label, passes.size() - 1)];
  };
  if (key.codes.size() == 1)
    return visitIntegers(key.codes[0]->getLane(), [&](auto codes) {
      keepIf(rows, [=](uint32_t row) { return isPassing(codes[row]); });
    });
  Positions positions(key, rows, execution.pool);
  keepIf(rows, [&, next = 0](uint32_t) mutable {
    return isPassing(positions.numbers[next++]);
  });
}

std::optional<PooledArray<uint32_t>> LinkSieve::findRows(Evaluator &evaluator,
                                                         Extent extent) {
  auto list = [&](uint64_t most) {
    PooledArray<uint32_t> rows(std::min(most, extent.hi - extent.lo),
                               execution.pool);
    std::iota(rows.begin(), rows.end(), extent.lo);
    return rows;
  };
  if (batches++ % kBatchesPerSample == 0) {
    for (Test &test : tests) {
      PooledArray<uint32_t> sample = list(kSampledRows);
      auto before = static_cast<double>(sample.size());
      apply(test, evaluator, sample);
      test.share = static_cast<double>(sample.size()) / before;
    }
    std::ranges::stable_sort(tests, {}, &Test::share);
  }
  double share = 1;
  for (const Test &test : tests)
    share *= test.share;
  if (!(share <= kMostShare))
    return std::nullopt;
  PooledArray<uint32_t> rows = list(UINT64_MAX);
  for (Test &test : tests)
    if (test.share < 1 - kMostShare / 2)
      apply(test, evaluator, rows);
  return rows;
}
