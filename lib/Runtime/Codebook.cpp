// Gives one key's labels their codes.

#include "Runtime/Codebook.h"

#include "Runtime/Visit.h"
#include "Store/ArrowErrors.h"
#include "Store/Types.h"

#include <arrow/compute/api.h>
#include <arrow/device.h>

#include <ranges>

using namespace segfold;

Codebook::Codebook(const ColumnType &type, arrow::MemoryPool *pool)
    : type(getArrowType(type)), pool(pool), mayOffset(type.isCountable()) {
  if (!mayOffset)
    startHashing();
}

void Codebook::startHashing() {
  if (labels)
    return;
  labels.emplace(type, pool);
  numbered = {};
  size = 0;
}

Column Codebook::see(const Column &key, const uint8_t *selected) {
  bool hasNullCodes = llvm::any_of(key.codes, [](const ValuesPtr &codes) {
    return codes->getLane().validity;
  });
  if (mayOffset) {
    range = range.join(key.values->getRange());
    sawNull |= hasNullCodes || key.values->getLane().validity;
  }
  if (!labels)
    return collapse(key, pool);
  if (hasNullCodes)
    nullCode = labels->insertNull();
  hashesRows = key.codes.empty();
  if (hashesRows)
    return {
        std::make_shared<Values>(labels->insert(*key.values, selected), pool)};

  const Numbered &known = numbered.get(key.values, [&] {
    Data numbers = labels->insert(*key.values);
    const auto *first = numbers->GetValues<uint32_t>(1);
    bool isIdentity =
        std::ranges::equal(std::span(first, numbers->length),
                           std::views::iota(int64_t{0}, numbers->length));
    return Numbered{std::make_shared<Values>(numbers, pool), isIdentity};
  });
  Column coded{known.numbers, key.codes};
  if (known.isIdentity)
    coded.values = coded.codes.pop_back_val();
  return collapse(coded, pool);
}

std::vector<uint32_t> Codebook::getCodes(const Column &seen) const {
  Values rows(seen.codes.empty() ? seen.values->data : flatten(seen, pool),
              pool);
  const Values::Lane &lane = rows.getLane();
  std::vector<uint32_t> codes(rows.getLength());
  visitIntegers(lane, [&, origin = getBase()](auto integers) {
    for (size_t i = 0; i < codes.size(); ++i)
      codes[i] = integers[i] - origin;
  });
  for (size_t i = 0; lane.validity && i < codes.size(); ++i)
    if (!isSet(lane.validity, static_cast<int64_t>(i)))
      codes[i] = nullCode;
  return codes;
}

Data Codebook::copyLabels() const {
  return check(
      labels->getLabels()->CopyTo(arrow::CPUDevice::memory_manager(pool)));
}

Data Codebook::getLabels(const Data &codes) const {
  arrow::compute::ExecContext context(pool);
  if (labels)
    return check(arrow::compute::Take(labels->getLabels(), codes,
                                      arrow::compute::TakeOptions(), &context))
        .array();
  int64_t length = codes->length, width = type->byte_width();
  BufferPtr validity = allocateBits(length, pool);
  BufferPtr values = width ? allocateBytes(length * width + 8, pool)
                           : allocateBits(length, pool);
  uint8_t *valid = validity->mutable_data(), *bytes = values->mutable_data();
  const auto *offsets = codes->GetValues<uint32_t>(1);
  for (int64_t i = 0; i < length; ++i) {
    uint64_t label = getBase() + offsets[i];
    arrow::bit_util::SetBitTo(valid, i, offsets[i] < span);
    // The next label overwrites the bytes past this one's width.
    if (width)
      std::memcpy(bytes + i * width, &label, sizeof(label));
    else
      arrow::bit_util::SetBitTo(bytes, i, label);
  }
  return arrow::ArrayData::Make(type, length, {validity, values});
}

//===----------------------------------------------------------------------===//
// Layout
//===----------------------------------------------------------------------===//

/// Codes that no group has cost memory, so most of a wide range must be in use.
bool Codebook::isDense(uint64_t groups) const {
  uint64_t known = std::max<uint64_t>(groups, labels ? labels->size() : 0);
  return mayOffset &&
         range.getSpan() <= std::clamp<uint64_t>(16 * known, 1 << 17, 1 << 30);
}

bool Codebook::prefersOffsets() const { return labels && isDense(0); }

bool Codebook::suffices() const {
  if (labels)
    return labels->size() <= size;
  return (range.isEmpty() || (range.lo >= base && range.hi < base + span)) &&
         size >= span + sawNull;
}

uint64_t Codebook::getNeeded() const {
  __int128 needed = labels ? labels->size() : range.getSpan() + sawNull;
  return static_cast<uint64_t>(std::clamp<__int128>(needed, 1, 1LL << 32));
}

void Codebook::chooseForm(uint64_t groups) {
  if (!isDense(groups))
    return startHashing();
  if (labels)
    span = 0;
  labels.reset();
}

void Codebook::pinHashed() {
  mayOffset = false;
  startHashing();
}

void Codebook::layOut(bool withSlack) {
  if (size && suffices())
    return;
  uint64_t slack = withSlack && size ? getNeeded() / 2 : 0;
  if (labels) {
    size = getNeeded() + slack;
    return;
  }
  if (!range.isEmpty() && (range.lo < base || range.hi >= base + span)) {
    // The room goes to the side on which the key is growing, or to both.
    bool growsDown = span && range.lo < base, growsUp = range.hi >= base + span;
    __int128 lo = growsDown ? range.lo - slack : span ? base : range.lo;
    __int128 end = growsUp || !span ? range.hi + 1 + slack : base + span;
    base = lo;
    span = static_cast<uint64_t>(end - lo);
  }
  nullCode = span;
  size = std::max<uint64_t>(span + sawNull, 1);
}
