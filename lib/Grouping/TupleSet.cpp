// Packs tuples of codes into words, and hashes those.

#include "Grouping/TupleSet.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/api.h>

using namespace segfold;

using llvm::ArrayRef;

void TupleSet::layOut(ArrayRef<uint64_t> bounds) {
  std::vector<Codes> known;
  auto all = llvm::to_vector(llvm::seq(size()));
  for (size_t key = 0; key < fields.size(); ++key)
    known.push_back(getCodes(key, all));

  fields.clear();
  unsigned total = 0;
  for (uint64_t bound : bounds)
    total += fields.emplace_back(0U, llvm::Log2_64_Ceil(bound + 1)).bits;
  // The keys with the most labels are the likeliest to grow.
  auto order = llvm::to_vector(llvm::seq(fields.size()));
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t key) { return bounds[key]; });
  for (unsigned spare = 0; total + spare < 64; ++spare)
    ++fields[order[spare % order.size()]].bits;
  unsigned start = 0;
  for (Field &field : fields) {
    field = {start, total > 64 ? 32 : std::min(field.bits, 32U)};
    start += field.bits;
  }
  words = llvm::divideCeil(start, 64);
  packed.emplace(arrow::fixed_size_binary(8 * static_cast<int>(words)), pool);
  if (!all.empty())
    pack(known, nullptr);
}

Data TupleSet::pack(ArrayRef<Codes> keys, const uint8_t *selected) {
  auto rows = static_cast<int64_t>(keys[0].size());
  BufferPtr buffer = allocateBytes(8 * rows * words, pool);
  auto *tuples = buffer->mutable_data_as<uint64_t>();
  std::fill_n(tuples, rows * words, 0);
  for (auto [codes, field] : llvm::zip_equal(keys, fields)) {
    uint64_t *word = tuples + field.start / 64;
    for (uint64_t code : codes) {
      *word |= code << field.start % 64;
      word += words;
    }
  }
  auto type = arrow::fixed_size_binary(8 * static_cast<int>(words));
  return packed->insert(
      Values(arrow::ArrayData::Make(type, rows, {nullptr, buffer}, 0), pool),
      selected);
}

Data TupleSet::insert(ArrayRef<Codes> keys, ArrayRef<uint64_t> bounds,
                      const uint8_t *selected) {
  auto holds = [](Field field, uint64_t bound) {
    return bound <= uint64_t{1} << field.bits;
  };
  if (!llvm::all_of_zip(fields, bounds, holds))
    layOut(bounds);
  return pack(keys, selected);
}

TupleSet::Codes TupleSet::getCodes(size_t key,
                                   ArrayRef<uint32_t> numbers) const {
  if (numbers.empty())
    return {};
  auto [start, bits] = fields[key];
  const uint64_t *word =
      packed->getLabels()->GetValues<uint64_t>(1) + start / 64;
  Codes codes(numbers.size());
  for (auto [code, number] : llvm::zip_equal(codes, numbers))
    code = word[uint64_t{number} * words] >> start % 64 &
           llvm::maskTrailingOnes<uint64_t>(bits);
  return codes;
}
