// A worker's groups: their codebooks, and a record of slots for each.

#include "Grouping/GroupTable.h"

#include "Columns/ArrowErrors.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/api.h>

using namespace segfold;

using llvm::ArrayRef;
using llvm::SmallVector;

/// Up to this many groups a new layout costs next to nothing, so none has
/// slack.
constexpr uint64_t kExactGroups = 4096;

/// Few classes mean few compilations. The small ones allow vector registers.
static unsigned getClass(uint64_t groups) {
  for (unsigned bound : {1, 2, 4, 6, 8, 16, 128, 1024})
    if (groups <= bound)
      return bound;
  return 0;
}

GroupTable::GroupTable(ArrayRef<ColumnType> keys, RecordType record,
                       arrow::MemoryPool *pool, uint64_t memoryLimit)
    : record(std::move(record)), pool(pool), memoryLimit(memoryLimit) {
  for (const ColumnType &key : keys)
    codebooks.emplace_back(key, pool);
  if (codebooks.empty())
    reserve(1);
}

unsigned GroupTable::getGroupClass() const { return getClass(capacity); }

bool GroupTable::hashesRows() const {
  return tuples ||
         llvm::any_of(codebooks, std::mem_fn(&Codebook::hashesEachRow));
}

bool GroupTable::wantsSelection() const {
  return tuples ||
         llvm::any_of(codebooks, std::mem_fn(&Codebook::hashesManyLabels));
}

void GroupTable::reserve(uint64_t groups) {
  groups = std::max<uint64_t>(groups, getClass(groups));
  if (groups <= capacity)
    return;
  // A label takes about this much, with its share of a hash table.
  constexpr uint64_t kLabelBytes = 32;
  if (groups > INT32_MAX || groups * (record.bytes + kLabelBytes) > memoryLimit)
    fail(ErrorCode::Limit,
         "the groups need more than {0} MiB on one thread: room for {1}, of "
         "{2} bytes each",
         memoryLimit >> 20, groups, record.bytes + kLabelBytes);
  if (!records)
    records = check(arrow::AllocateResizableBuffer(0, pool));
  check(records->Resize(static_cast<int64_t>(groups * record.bytes)));
  preferHugePages(*records);
  record.seed(records->mutable_data() + capacity * record.bytes,
              groups - capacity);
  capacity = groups;
}

//===----------------------------------------------------------------------===//
// Layout
//===----------------------------------------------------------------------===//

uint64_t GroupTable::getProduct(uint64_t (Codebook::*factor)() const) const {
  uint64_t product = 1;
  for (const Codebook &codebook : codebooks)
    product = llvm::SaturatingMultiply(product, (codebook.*factor)());
  return product;
}

bool GroupTable::fitsDenseArray(uint64_t product, uint64_t groups) const {
  return codebooks.size() == 1 ||
         product <= std::clamp<uint64_t>(16 * groups, 1 << 18, 1 << 28);
}

SmallVector<Column> GroupTable::encode(ArrayRef<Column> keys,
                                       const uint8_t *selected) {
  SmallVector<Column> encoded;
  for (auto [codebook, key] : llvm::zip(codebooks, keys))
    encoded.push_back(codebook.encode(key, selected));
  return encoded;
}

/// Returns whether the groups that exist can keep their records.
bool GroupTable::extendInPlace() {
  if (tuples) {
    if (tuples->size() < nextReview)
      return true;
    nextReview = 2 * uint64_t{tuples->size()};
    return !fitsDenseArray(getProduct(&Codebook::countNeededCodes),
                           tuples->size() / 2);
  }
  if (!capacity ||
      llvm::any_of(codebooks, std::mem_fn(&Codebook::prefersOffsets)))
    return false;
  if (llvm::all_of(codebooks, std::mem_fn(&Codebook::hasRoom)))
    return true;
  if (codebooks.size() > 1 || !codebooks[0].isHashed())
    return false;
  codebooks[0].layOut(capacity > kExactGroups);
  reserve(codebooks[0].getSize());
  return true;
}

void GroupTable::regroup(ArrayRef<Column> keys, const uint8_t *selected,
                         uint64_t incoming) {
  bool withSlack = capacity > kExactGroups;
  uint64_t groups = tuples ? tuples->size() : 0;
  Moving old = takeWithCodes();
  groups = std::max(groups, old.count + incoming);
  auto encodeAll = [&] {
    encode(old.keys, nullptr);
    encode(keys, selected);
    return fitsDenseArray(getProduct(&Codebook::countNeededCodes), groups);
  };
  for (Codebook &codebook : codebooks)
    codebook.chooseForm(groups);
  bool formsPairs = encodeAll();
  if (llvm::any_of(codebooks, std::mem_fn(&Codebook::prefersOffsets))) {
    for (Codebook &codebook : codebooks)
      if (codebook.prefersOffsets())
        codebook.chooseForm(groups);
    formsPairs = encodeAll();
  }
  auto layOut = [&] {
    for (Codebook &codebook : codebooks)
      codebook.layOut(withSlack);
    return fitsDenseArray(getProduct(&Codebook::getSize) / 4, groups);
  };
  // Hashing may find few labels in wide ranges, and so still allow Pairs.
  if (!formsPairs || !layOut()) {
    for (Codebook &codebook : codebooks)
      codebook.alwaysHash();
    formsPairs = encodeAll() && layOut();
  }

  if (formsPairs) {
    reserve(getProduct(&Codebook::getSize));
  } else {
    tuples.emplace(pool);
    nextReview = std::max(2 * groups, kExactGroups);
  }
  merge(old);
}

Data GroupTable::insertTuples(ArrayRef<Column> encoded,
                              const uint8_t *selected) {
  std::vector<TupleSet::Codes> keys;
  SmallVector<uint64_t> bounds;
  for (auto [codebook, key] : llvm::zip_equal(codebooks, encoded)) {
    keys.push_back(codebook.getCodes(key));
    bounds.push_back(codebook.countNeededCodes());
  }
  Data numbers = tuples->insert(keys, bounds, selected);
  if (tuples->size() >= capacity)
    reserve(std::max<uint64_t>(tuples->size() + 1, 2 * capacity));
  return numbers;
}

GroupTable::Addressing GroupTable::findOrCreateGroups(ArrayRef<Column> keys,
                                                      const uint8_t *selected,
                                                      uint64_t incoming) {
  if (keys.empty())
    return {};
  SmallVector<Column> encoded = encode(keys, selected);
  if (!extendInPlace()) {
    regroup(keys, selected, incoming);
    encoded = encode(keys, selected);
  }
  if (tuples)
    return Addressing::of(
        {std::make_shared<Values>(insertTuples(encoded, selected), pool)});

  Addressing addressing;
  uint64_t stride = getProduct(&Codebook::getSize);
  for (auto [codebook, column] : llvm::zip_equal(codebooks, encoded)) {
    stride /= codebook.getSize();
    addressing.keys.push_back(
        {column, codebook.getBase() + codebook.getNullCode(), stride});
    addressing.origin += codebook.getBase() * stride;
  }
  return addressing;
}

std::vector<uint32_t>
GroupTable::getNumbers(const Addressing &addressing) const {
  const Values &first = *addressing.keys[0].column.getRows();
  std::vector<uint32_t> numbers(first.getLength());
  if (tuples)
    std::copy_n(first.data->GetValues<uint32_t>(1), numbers.size(),
                numbers.begin());
  else
    for (auto [codebook, key] : llvm::zip_equal(codebooks, addressing.keys))
      for (auto [row, code] : llvm::enumerate(codebook.getCodes(key.column)))
        numbers[row] += code * key.stride;
  return numbers;
}

//===----------------------------------------------------------------------===//
// Groups in and out
//===----------------------------------------------------------------------===//

void GroupTable::merge(const Groups &groups) {
  Moving moving{groups.count, {}, groups.records};
  for (const Data &key : groups.labels)
    moving.keys.push_back({std::make_shared<Values>(key, pool)});
  merge(moving);
}

void GroupTable::merge(const Moving &groups) {
  if (!groups.count)
    return;
  std::vector<uint32_t> map(groups.count);
  if (!codebooks.empty())
    map = getNumbers(findOrCreateGroups(groups.keys, nullptr, groups.count));
  record.merge(getRecords(), groups.records->data(), map.data(), groups.count);
}

void GroupTable::merge(GroupTable &&other) {
  if (capacity && capacity == other.capacity && !tuples && !other.tuples &&
      llvm::all_of_zip(codebooks, other.codebooks,
                       std::mem_fn(&Codebook::hasSameCodes)))
    record.merge(getRecords(), other.getRecords(), nullptr, capacity);
  else
    merge(other.takeWithCodes());
}

Groups GroupTable::take() {
  Moving moving = takeWithCodes();
  Groups groups{moving.count, {}, moving.records};
  for (Column &key : moving.keys)
    groups.labels.push_back(flatten(std::exchange(key, {}), pool));
  return groups;
}

GroupTable::Moving GroupTable::takeWithCodes() {
  uint64_t scanned = std::exchange(capacity, 0), bytes = record.bytes;
  std::shared_ptr<arrow::ResizableBuffer> taken = std::move(records);
  if (codebooks.empty())
    return {1, {}, taken};
  if (!taken)
    taken = check(arrow::AllocateResizableBuffer(0, pool));

  // Whether a group exists is hard to predict, so the listing does not branch.
  std::vector<uint32_t> live;
  live.reserve(tuples ? tuples->size() : 0);
  uint8_t *first = taken->mutable_data();
  const uint8_t *counts = first + record.countOffset;
  std::array<uint32_t, 512> found;
  for (uint64_t start = 0; start < scanned; start += found.size()) {
    size_t listed = 0;
    for (uint64_t group = start;
         group < std::min(start + found.size(), scanned); ++group) {
      found[listed] = group;
      listed +=
          *reinterpret_cast<const uint64_t *>(counts + group * bytes) != 0;
    }
    for (uint32_t group : ArrayRef(found.data(), listed)) {
      if (live.size() != group)
        std::memcpy(first + live.size() * bytes, first + group * bytes, bytes);
      live.push_back(group);
    }
  }
  auto count = static_cast<int64_t>(live.size());
  check(taken->Resize(count * record.bytes,
                      /*shrink_to_fit=*/2 * live.size() < scanned));

  Moving groups{count, {}, taken};
  auto stride = static_cast<uint32_t>(getProduct(&Codebook::getSize));
  for (auto [key, codebook] : llvm::enumerate(codebooks)) {
    std::vector<uint32_t> codes = tuples ? tuples->getCodes(key, live) : live;
    if (!tuples && count && codebooks.size() > 1) {
      auto size = static_cast<uint32_t>(codebook.getSize());
      stride /= size;
      for (uint32_t &code : codes)
        code = code / stride % size;
    }
    groups.keys.push_back(codebook.decode(arrow::ArrayData::Make(
        arrow::uint32(), count,
        {nullptr, arrow::Buffer::FromVector(std::move(codes))}, 0)));
  }
  // What comes next can then use its memory, and not fresh pages.
  tuples.reset();
  return groups;
}
