// Gives one key's labels their codes.

#include "Grouping/Codebook.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Rows.h"
#include "Columns/Types.h"
#include "Columns/Visit.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/Endian.h"

#include <arrow/array.h>

#include <ranges>

using namespace segfold;

/// Codes that no group has cost memory, so a wide range must be this well used.
constexpr int64_t kSparsest = 16;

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

/// Returns 0 where the values are too few to be dense in `range`.
static uint64_t countDistinct(const Values &values, Range range) {
  int64_t length = values.getLength();
  if (range.getSpan() > kSparsest * length)
    return 0;
  llvm::BitVector seen(static_cast<unsigned>(range.getSpan()));
  const Values::Lane &lane = values.getLane();
  visitIntegers(lane, [&, lo = static_cast<uint64_t>(range.lo)](auto integers) {
    for (int64_t i = 0; i < length; ++i)
      if (isSet(lane.validity, i))
        seen.set(integers[i] - lo);
  });
  return seen.count();
}

Column Codebook::encode(const Column &key, const uint8_t *selected) {
  bool hasNullCodes = llvm::any_of(key.codes, [](const ValuesPtr &codes) {
    return codes->getLane().validity;
  });
  if (mayOffset) {
    range = range.join(key.values->getRange());
    sawNull |= hasNullCodes || key.values->getLane().validity;
    // A range never shrinks, so it need not be measured again.
    if (labels && range.getSpan() > kWidestSpan)
      mayOffset = false;
  }
  if (!labels && !size && !isDense(0) && isDense(kWidestSpan))
    counted = countDistinct(*key.values, range);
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

std::vector<uint32_t> Codebook::getCodes(const Column &encoded) const {
  Values rows(makePlain(encoded, pool), pool);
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

Data Codebook::decode(llvm::ArrayRef<uint32_t> codes) const {
  auto length = static_cast<int64_t>(codes.size());
  int64_t width = type->byte_width();
  const uint32_t *offsets = codes.data();
  auto getBits = [&](auto holds) {
    return generateBits(length, pool,
                        [&](size_t i) { return holds(offsets[i]); });
  };
  uint64_t first = getBase();
  BufferPtr validity, values;
  if (sawNull)
    validity = getBits([&](uint32_t code) { return code < span; });
  if (!width) {
    values = getBits([&](uint32_t code) { return first + code != 0; });
  } else {
    values = allocateBytes(length * width + 8, pool);
    uint8_t *bytes = values->mutable_data();
    // The next label overwrites the bytes past this one's width.
    for (int64_t i = 0; i < length; ++i)
      llvm::support::endian::write64le(bytes + i * width, first + offsets[i]);
  }
  return arrow::ArrayData::Make(type, length, {validity, values});
}

//===----------------------------------------------------------------------===//
// Layout
//===----------------------------------------------------------------------===//

bool Codebook::isDense(uint64_t groups) const {
  uint64_t known =
      std::max<uint64_t>({groups, counted, labels ? labels->size() : 0});
  return mayOffset &&
         range.getSpan() <=
             std::min(std::max<uint64_t>(kSparsest * known, 1 << 17),
                      mostCodes);
}

uint64_t Codebook::countOffsets() const {
  return mayOffset && range.getSpan() <= kWidestSpan
             ? static_cast<uint64_t>(range.getSpan()) + sawNull
             : UINT64_MAX;
}

bool Codebook::prefersOffsets() const { return labels && isDense(0); }

bool Codebook::hasSameCodes(const Codebook &other) const {
  if (size != other.size || isHashed() != other.isHashed())
    return false;
  if (!labels)
    return base == other.base && span == other.span && sawNull == other.sawNull;
  return arrow::MakeArray(labels->getLabels())
      ->Equals(*arrow::MakeArray(other.labels->getLabels()));
}

bool Codebook::hasRoom() const {
  if (labels)
    return labels->size() <= size;
  return (range.isEmpty() || (range.lo >= base && range.hi < base + span)) &&
         size >= span + sawNull;
}

bool Codebook::mayOutgrow(const Column &key, uint64_t codes) const {
  if (!mayOffset)
    return false;
  Range all = range.join(key.values->getRange());
  return all.getSpan() > codes && all.getSpan() <= kWidestSpan &&
         (labels || all.lo < base || all.hi >= base + span);
}

uint64_t Codebook::countNeededCodes() const {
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

void Codebook::alwaysHash() {
  mayOffset = false;
  startHashing();
}

void Codebook::layOut(const Seen &all) {
  range = all.range;
  sawNull = all.hasNull;
  base = 0;
  span = size = 0;
  layOut(/*withSlack=*/false);
}

void Codebook::layOut(bool withSlack) {
  if (size && hasRoom())
    return;
  uint64_t slack = withSlack && size ? countNeededCodes() / 2 : 0;
  if (labels) {
    size = countNeededCodes() + slack;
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
