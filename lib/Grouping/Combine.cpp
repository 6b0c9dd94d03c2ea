// Numbers the groups by their hashes alone, and then compares the labels of
// those that repeat, a key at a time.

#include "Grouping/Combine.h"

#include "Columns/Hash.h"
#include "Columns/Types.h"
#include "Grouping/TableReader.h"
#include "llvm/Support/MathExtras.h"

using namespace segfold;

namespace {
struct Numbering {
  Numbering(llvm::ArrayRef<uint64_t> hashes, arrow::MemoryPool *pool);

  /// Whether each row that repeats a hash repeats this key's label too.
  bool holdsFor(const Values &key) const;

  /// The group of each row.
  PooledArray<uint32_t> groups;
  /// The first row of each group, and all other rows.
  PooledArray<uint32_t> firsts, repeats;
};
} // namespace

Numbering::Numbering(llvm::ArrayRef<uint64_t> hashes, arrow::MemoryPool *pool)
    : groups(hashes.size(), pool), firsts(hashes.size(), pool),
      repeats(hashes.size(), pool) {
  auto free = static_cast<uint32_t>(hashes.size());
  PooledArray<uint32_t> table(llvm::PowerOf2Ceil(3 * hashes.size()), pool);
  PooledArray<uint64_t> hashOfGroup(hashes.size() + 1, pool);
  llvm::fill(table, free);
  uint32_t *slots = table.data(), *groupOf = groups.data();
  uint32_t *first = firsts.data(), *repeat = repeats.data();
  uint64_t *known = hashOfGroup.data(), mask = table.size() - 1;
  uint32_t count = 0;
  // Whether a row is new is hard to predict. A free slot seems to match, so the
  // only branch is on a collision.
  for (uint32_t row = 0; row < free; ++row) {
    __builtin_prefetch(slots + (hashes[std::min(row + 16, free - 1)] & mask));
    uint64_t hash = known[free] = hashes[row], slot = hash & mask;
    while (known[slots[slot]] != hash)
      slot = (slot + 1) & mask;
    uint32_t group = groupOf[row] = slots[slot] = std::min(slots[slot], count);
    known[count] = hash;
    first[count] = repeat[row - count] = row;
    count += group == count;
  }
  firsts.truncate(count);
  repeats.truncate(free - count);
}

bool Numbering::holdsFor(const Values &key) const {
  const uint8_t *validity = key.getValidity();
  bool holds = true;
  visitLabels(*key.data, [&](auto read) {
    holds = llvm::all_of(repeats, [&](uint32_t row) {
      uint32_t first = firsts[groups[row]];
      return isSet(validity, row)
                 ? isSet(validity, first) && read(row) == read(first)
                 : !isSet(validity, first);
    });
  });
  return holds;
}

/// Gives each zero and each NaN the bits that a table would.
static void unifyFloats(Column &key, arrow::MemoryPool *pool) {
  const arrow::ArrayData &data = *key.values->data;
  if (!arrow::is_floating(data.type->id()))
    return;
  int64_t width = data.type->byte_width();
  BufferPtr values = allocateBytes(data.length * width, pool);
  visitLabels(data, [&](auto read) {
    for (int64_t i = 0; i < data.length; ++i) {
      uint64_t bits = getWord(read(i));
      std::memcpy(values->mutable_data() + i * width, &bits, width);
    }
  });
  key.values = std::make_shared<Values>(
      arrow::ArrayData::Make(data.type, data.length,
                             {copyValidity(data, pool), values}),
      pool);
}

/// For labels that differ, and yet share all 64 bits of their hash.
static Groups combineInTable(const Groups &groups, const RecordType &record,
                             arrow::MemoryPool *pool) {
  std::vector<ColumnType> types;
  for (const Column &key : groups.labels)
    types.push_back(*getColumnType(*key.values->data->type));
  GroupTable table(types, record, pool);
  table.merge(groups);
  return TableReader(table).copyAll();
}

Groups segfold::combineGroups(const Chunk &chunk,
                              llvm::ArrayRef<uint64_t> hashes,
                              const RecordType &record,
                              arrow::MemoryPool *pool) {
  Groups groups = Groups::view(chunk, pool);
  Numbering numbering(hashes, pool);
  for (Column &key : groups.labels) {
    if (!numbering.holdsFor(*key.values))
      return combineInTable(groups, record, pool);
    unifyFloats(key, pool);
  }
  if (numbering.repeats.empty())
    return groups;

  BufferPtr records = record.allocate(numbering.firsts.size(), pool);
  record.merge(records->mutable_data(), groups.records->data(),
               numbering.groups.data(), groups.count);
  ValuesPtr firsts = viewAsCodes(numbering.firsts, pool);
  for (Column &key : groups.labels)
    key.codes = {firsts};
  return {firsts->getLength(), std::move(groups.labels), records};
}
