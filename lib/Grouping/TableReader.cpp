// Lists the records whose groups exist, and decodes their numbers.

#include "Grouping/TableReader.h"

#include "llvm/Support/MathExtras.h"

using namespace segfold;

constexpr uint64_t kSliceRecords = 2 * kRowsPerTask;

TableReader::TableReader(const GroupTable &table,
                         std::vector<const GroupTable *> others)
    : table(table), others(std::move(others)),
      records(table.tuples ? table.tuples->size() : table.capacity) {
  for (const Codebook &codebook : table.codebooks)
    labels.push_back(codebook.isHashed() ? std::make_shared<Values>(
                                               codebook.getLabels(), table.pool)
                                         : nullptr);
}

size_t TableReader::countSlices() const {
  return llvm::divideCeil(records, kSliceRecords);
}

Groups TableReader::read(size_t slice) const {
  return read(slice * kSliceRecords,
              std::min(records, (slice + 1) * kSliceRecords));
}

Groups TableReader::read(uint64_t first, uint64_t end) const {
  const RecordType &record = table.record;
  arrow::MemoryPool *pool = table.pool;
  auto getSlice = [&](const GroupTable &from) {
    return from.records->data() + first * record.bytes;
  };
  const uint8_t *slice = getSlice(table);
  BufferPtr merged;
  if (!others.empty()) {
    merged =
        allocateBytes(static_cast<int64_t>((end - first) * record.bytes), pool);
    std::copy_n(slice, merged->size(), merged->mutable_data());
    for (const GroupTable *other : others)
      record.merge(merged->mutable_data(), getSlice(*other), nullptr,
                   end - first);
    slice = merged->data();
  }
  PooledArray<uint32_t> live =
      labels.empty() ? listRows(1, nullptr, pool)
                     : record.listGroups(slice, end - first, pool);
  Groups groups{static_cast<int64_t>(live.size()),
                {},
                merged && live.size() == end - first
                    ? merged
                    : record.take(slice, live, pool)};
  for (uint32_t &number : live)
    number += first;

  auto stride = static_cast<uint32_t>(table.getProduct(&Codebook::getSize));
  for (auto [key, codebook] : llvm::enumerate(table.codebooks)) {
    PooledArray<uint32_t> codes =
        labels.size() == 1 ? live : PooledArray<uint32_t>(live.size(), pool);
    if (table.tuples) {
      llvm::copy(table.tuples->getCodes(key, live), codes.begin());
    } else if (labels.size() > 1) {
      auto size = static_cast<uint32_t>(codebook.getSize());
      stride /= size;
      llvm::transform(live, codes.begin(),
                      [=](uint32_t number) { return number / stride % size; });
    }
    groups.labels.push_back(
        labels[key]
            ? Column{labels[key], {viewAsCodes(codes, pool)}}
            : Column{std::make_shared<Values>(codebook.decode(codes), pool)});
  }
  return groups;
}

Groups TableReader::copyAll() const {
  if (!table.records)
    return {};
  Groups groups = read(0, records);
  arrow::MemoryPool *pool = table.pool;
  for (Column &key : groups.labels) {
    if (key.codes.empty())
      continue;
    // Codes pay only where labels repeat. Each is then hashed again only once.
    if (key.values->getLength() <= groups.count / 2)
      key.values =
          std::make_shared<Values>(copyArray(*key.values->data, pool), pool);
    else
      key = {std::make_shared<Values>(makePlain(key, pool), pool)};
  }
  return groups;
}
