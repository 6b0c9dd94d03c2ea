// Describes each summary, and places quantiles.

#include "Program/Summaries.h"

#include "Program/FunctionTable.h"

#include <charconv>
#include <cmath>

using namespace segfold;

constexpr auto kSummaries = std::to_array<Summary>({
    {Summary::Kind::QuantileCont, "quantile_cont", TypeClass::Ordered, 2},
    {Summary::Kind::QuantileDisc, "quantile_disc", TypeClass::Lane, 2},
    {Summary::Kind::Mode, "mode", TypeClass::Lane, 2},
    {Summary::Kind::FloatSum, "fsum", TypeClass::Integer, 3},
    {Summary::Kind::DistinctCount, "approx_count_distinct", TypeClass::Integer,
     2},
});

const Summary *segfold::findSummary(llvm::StringRef name) {
  const auto *found = std::ranges::find(kSummaries, name, &Summary::name);
  return found == kSummaries.end() ? nullptr : found;
}

ColumnType Summary::getResultType(const ColumnType &first) const {
  if (kind == Kind::DistinctCount)
    return kInt64;
  if (kind == Kind::QuantileDisc || kind == Kind::Mode)
    return first;
  if (belongsTo(first, TypeClass::Integer))
    return kFloat64;
  // What lies between two days or two seconds needs a finer unit.
  ColumnType fine =
      first == kDate ? ColumnType{ColumnType::Kind::Timestamp} : first;
  if (fine.hasTimeUnit())
    fine.scale = std::max(fine.scale, 6U);
  return fine;
}

QuantilePlace::QuantilePlace(Summary::Kind kind, double fraction,
                             uint64_t count)
    : fraction(fraction), count(count) {
  double part = std::abs(fraction), all = static_cast<double>(count);
  double place = (all - 1) * part;
  if (kind == Summary::Kind::QuantileDisc) {
    // The first rank that has this part of all. The product alone may round
    // past it, as 0.07 * 100 does, where the quotient rounds as 0.07 did.
    double rank = std::ceil(all * part);
    rank += rank / all < part ? 1 : (rank - 1) / all >= part ? -1 : 0;
    place = std::max(rank - 1, 0.0);
  }
  share = place - std::floor(place);
  positions = {static_cast<uint64_t>(place),
               static_cast<uint64_t>(std::ceil(place))};
  for (uint64_t &position : positions) {
    position = std::min(position, count - 1);
    if (std::signbit(fraction))
      position = count - 1 - position;
  }
}

uint64_t QuantilePlace::countParts() const {
  if (share == 0)
    return 0;
  // These are the fewest digits that give the fraction, which is below 1.
  std::array<char, 400> text = {};
  std::to_chars(text.data(), &text.back(), std::abs(fraction),
                std::chars_format::fixed);
  __int128 parts = 0;
  for (char digit : llvm::ArrayRef(text).slice(2, 18))
    parts = 10 * parts + (digit ? digit - '0' : 0);
  uint64_t passed = fraction < 0 ? count - 1 - positions[0] : positions[0];
  return static_cast<uint64_t>(std::clamp<__int128>(
      parts * (count - 1) - __int128{passed} * kParts, 0, kParts));
}
