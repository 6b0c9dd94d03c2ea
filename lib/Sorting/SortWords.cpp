// Spells the order of rows as unsigned words.

#include "Sorting/SortWords.h"

#include "Columns/Hash.h"
#include "llvm/ADT/bit.h"

using namespace segfold;

constexpr uint64_t kSignBit = uint64_t{1} << 63;
/// A value's word at step 0. That of null is one less, or one more.
constexpr uint64_t kHasValue = 1;
/// A word of text has so many bytes, and then how many are left, up to 8.
constexpr size_t kTextBytes = 7;

const SortWords::Term &SortWords::getTerm(size_t term) {
  if (!terms[term]) {
    Column column = getColumn(order[term].column);
    terms[term].emplace(column, Positions(column, rows, pool));
  }
  return *terms[term];
}

PooledArray<SortWords::Entry> SortWords::listEntries() const {
  PooledArray<Entry> entries(rows.size(), pool);
  for (auto [index, entry] : llvm::enumerate(entries))
    entry.index = index;
  return entries;
}

static uint64_t getTextWord(std::string_view rest) {
  if (rest.size() > kTextBytes)
    return llvm::byteswap(loadAs<uint64_t>(rest.data())) >> 8 << 8 | 8;
  uint64_t word = rest.size();
  for (size_t i = 0; i < rest.size(); ++i)
    word |= uint64_t{static_cast<uint8_t>(rest[i])} << (56 - 8 * i);
  return word;
}

void SortWords::fill(Place place, llvm::MutableArrayRef<Entry> entries) {
  const Term &term = getTerm(place.term);
  if (!place.step) {
    uint64_t null =
        order[place.term].nullsFirst ? kHasValue - 1 : kHasValue + 1;
    for (Entry &entry : entries)
      entry.word = term.positions.isValid(entry.index) ? kHasValue : null;
    return;
  }
  auto fillWith = [entries, positions = term.positions.numbers.data(),
                   flips = order[place.term].isDescending ? ~uint64_t{0}
                                                          : 0](auto getWordAt) {
    for (Entry &entry : entries)
      entry.word = getWordAt(positions[entry.index]) ^ flips;
  };
  const arrow::ArrayData &data = *term.column.values->data;
  auto fillFloats = [&]<typename Float>(Float) {
    fillWith([floats = data.GetValues<Float>(1)](int64_t i) {
      return getFloatKey(floats[i]) ^ kSignBit;
    });
  };
  arrow::Type::type id = data.type->id();
  if (arrow::is_floating(id))
    return id == arrow::Type::FLOAT ? fillFloats(float())
                                    : fillFloats(double());
  if (!arrow::is_fixed_width(id))
    return visitBytes(data, [&](auto read) {
      fillWith([read, start = kTextBytes * (place.step - 1)](int64_t i) {
        return getTextWord(read(i).substr(start));
      });
    });
  if (data.type->byte_width() == 16)
    return fillWith([halves = data.GetValues<uint64_t>(1, 2 * data.offset),
                     isHigh = place.step == 1](int64_t i) {
      return isHigh ? halves[2 * i + 1] ^ kSignBit : halves[2 * i];
    });
  bool isSigned = id != arrow::Type::BOOL && !arrow::is_unsigned_integer(id);
  uint64_t sign = isSigned ? uint64_t{1} << (data.type->bit_width() - 1) : 0;
  visitLabels(data, [&](auto read) {
    fillWith([=](int64_t i) { return getWord(read(i)) ^ sign; });
  });
}

std::optional<SortWords::Place> SortWords::advance(Place place, uint64_t word) {
  const arrow::DataType &type = *getTerm(place.term).column.values->data->type;
  bool hasMore;
  if (!place.step)
    hasMore = word == kHasValue;
  else if (arrow::is_fixed_width(type.id()))
    hasMore = place.step == 1 && type.byte_width() == 16;
  else
    hasMore = static_cast<uint8_t>(order[place.term].isDescending ? ~word
                                                                  : word) == 8;
  if (hasMore)
    return Place{place.term, place.step + 1};
  if (place.term + 1 < order.size())
    return Place{place.term + 1, 0};
  return std::nullopt;
}
