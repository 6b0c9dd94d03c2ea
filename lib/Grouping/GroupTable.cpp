// A worker's groups: their codebooks, and a record of slots for each.

#include "Grouping/GroupTable.h"

#include "Columns/ArrowErrors.h"
#include "Grouping/TableReader.h"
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
                       arrow::MemoryPool *pool)
    : record(std::move(record)), pool(pool) {
  for (const ColumnType &key : keys)
    codebooks.emplace_back(key, pool);
  if (codebooks.empty())
    reserve(1);
}

void GroupTable::limitCodes(uint64_t most) {
  mostCodes = most;
  for (Codebook &codebook : codebooks)
    codebook.limitCodes(most);
}

unsigned GroupTable::getGroupClass() const { return getClass(capacity); }

bool GroupTable::mayOutgrow(ArrayRef<Column> keys, uint64_t codes) const {
  for (auto [codebook, key] : llvm::zip_equal(codebooks, keys))
    if (codebook.mayOutgrow(key, codes))
      return true;
  return false;
}

bool GroupTable::hashesRows() const {
  return tuples ||
         llvm::any_of(codebooks, std::mem_fn(&Codebook::hashesEachRow));
}

bool GroupTable::wantsSelection() const {
  return tuples ||
         llvm::any_of(codebooks, std::mem_fn(&Codebook::hashesManyLabels));
}

uint64_t GroupTable::countHashed() const {
  uint64_t most = tuples ? tuples->size() : 0;
  for (const Codebook &codebook : codebooks)
    most = std::max(most, codebook.countHashed());
  return most;
}

uint64_t GroupTable::countBytes() const {
  uint64_t bytes =
      capacity * record.bytes + (tuples ? tuples->countBytes() : 0);
  for (const Codebook &codebook : codebooks)
    bytes += codebook.countBytes();
  return bytes;
}

uint64_t GroupTable::countDenseCodes(uint64_t mostLabels) const {
  uint64_t product = 1;
  for (const Codebook &codebook : codebooks) {
    uint64_t codes = codebook.countHashed();
    if (!codebook.isHashed() || codes > mostLabels)
      codes = codebook.countOffsets();
    product = llvm::SaturatingMultiply(product, codes);
  }
  return product;
}

void GroupTable::reserve(uint64_t groups) {
  groups = std::max<uint64_t>(groups, getClass(groups));
  if (groups <= capacity)
    return;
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
         product <=
             std::min(std::clamp<uint64_t>(16 * groups, 1 << 18, 1 << 28),
                      mostCodes);
}

SmallVector<Column> GroupTable::encode(ArrayRef<Column> keys,
                                       const uint8_t *selected) {
  SmallVector<Column> encoded;
  for (auto [codebook, key] : llvm::zip(codebooks, keys))
    encoded.push_back(codebook.encode(key, selected));
  return encoded;
}

/// Returns whether the groups that exist can keep their records.
bool GroupTable::keepRecords(uint64_t incoming) {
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
  if (codebooks.size() > 1)
    return false;
  Codebook &key = codebooks[0];
  auto layOut = [&, withSlack = capacity > kExactGroups] {
    key.layOut(withSlack);
  };
  if (key.isHashed()) {
    layOut();
    reserve(key.getSize());
    return true;
  }
  if (!key.isDense(incoming) &&
      !key.isDense(record.listGroups(records->data(), capacity, pool).size() +
                   incoming))
    return false;
  shiftRecords(layOut);
  return true;
}

void GroupTable::shiftRecords(llvm::function_ref<void()> layOut) {
  const Codebook &key = codebooks[0];
  uint64_t base = key.getBase(), span = key.getSpan(), size = key.getSize();
  BufferPtr old = std::exchange(records, nullptr);
  capacity = 0;
  layOut();
  reserve(key.getSize());
  auto move = [&](uint64_t from, uint64_t to, uint64_t count) {
    std::copy_n(old->data() + from * record.bytes, count * record.bytes,
                records->mutable_data() + to * record.bytes);
  };
  // Slack that the new layout lacks has no groups.
  auto shift = static_cast<int64_t>(base - key.getBase());
  int64_t first = std::max<int64_t>(0, -shift);
  int64_t end = std::min(static_cast<int64_t>(span),
                         static_cast<int64_t>(key.getSpan()) - shift);
  if (span && first < end)
    move(first, first + shift, end - first);
  if (size > span && key.getSize() > key.getSpan())
    move(span, key.getNullCode(), 1);
}

bool GroupTable::hasSameLayout(const GroupTable &other) const {
  return capacity == other.capacity && !tuples && !other.tuples &&
         llvm::all_of_zip(codebooks, other.codebooks,
                          std::mem_fn(&Codebook::hasSameCodes));
}

std::optional<std::vector<Codebook::Seen>> GroupTable::getSeen() const {
  if (!capacity || llvm::any_of(codebooks, std::mem_fn(&Codebook::isHashed)))
    return std::nullopt;
  std::vector<Codebook::Seen> seen;
  for (const Codebook &codebook : codebooks)
    seen.push_back(codebook.getSeen());
  return seen;
}

void GroupTable::layOut(ArrayRef<Codebook::Seen> all) {
  if (codebooks.size() == 1)
    return shiftRecords([&] { codebooks[0].layOut(all[0]); });
  Groups old = take();
  for (auto [codebook, seen] : llvm::zip_equal(codebooks, all))
    codebook.layOut(seen);
  reserve(getProduct(&Codebook::getSize));
  merge(old);
}

void GroupTable::regroup(ArrayRef<Column> keys, const uint8_t *selected,
                         uint64_t incoming) {
  bool withSlack = capacity > kExactGroups;
  uint64_t groups = tuples ? tuples->size() : 0;
  Groups old = take();
  groups = std::max(groups, old.count + incoming);
  auto encodeAll = [&] {
    encode(old.labels, nullptr);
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
  if (!keepRecords(incoming)) {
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
  if (!groups.count)
    return;
  std::vector<uint32_t> map(groups.count);
  if (!codebooks.empty())
    map = getNumbers(findOrCreateGroups(groups.labels, nullptr, groups.count));
  record.merge(getRecords(), groups.records->data(), map.data(), groups.count);
}

Groups GroupTable::take() {
  Groups groups = TableReader(*this).copyAll();
  // What comes next can then use their memory, and not fresh pages.
  capacity = 0;
  records.reset();
  tuples.reset();
  return groups;
}
