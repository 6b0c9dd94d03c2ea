// Collects each group's values, and then applies a kind's definition to them.

#include "Oracle.h"

#include <algorithm>
#include <numeric>

using namespace segfold;
using namespace segfold::test;

using Groups = std::vector<std::vector<Wide>>;

static Groups collect(size_t groups, Extent rows, const RowReader &read) {
  Groups values(groups);
  for (uint64_t i = rows.lo; i < rows.hi; ++i)
    if (std::optional<Row> row = read(i); row && row->group < groups)
      values[row->group].push_back(row->value);
  return values;
}

static Wide foldValues(Kind kind, const std::vector<Wide> &values,
                       size_t words) {
  auto greatest = static_cast<Wide>(~static_cast<unsigned __int128>(0) >>
                                    (129 - 64 * words));
  Wide least = -greatest - 1;
  auto sum = [&] {
    return std::accumulate(values.begin(), values.end(), Wide{});
  };
  switch (kind) {
  case Kind::Count:
    return values.size();
  case Kind::Sum:
    return sum();
  case Kind::SumSym:
    return values.empty() ? least : sum();
  case Kind::Min:
    return values.empty() ? greatest : std::ranges::min(values);
  case Kind::Max:
    return values.empty() ? least : std::ranges::max(values);
  case Kind::Any:
    return sum() > 0;
  case Kind::All:
    return sum() == static_cast<Wide>(values.size());
  default:
    throw std::logic_error("the oracle folds one value per row");
  }
}

static Slots encode(Kind kind, const Groups &groups, size_t words) {
  Slots slots;
  for (const std::vector<Wide> &values : groups) {
    Wide slot = foldValues(kind, values, words);
    for (size_t word = 0; word < words; ++word)
      slots.push_back(static_cast<int64_t>(slot >> 64 * word));
  }
  return slots;
}

Slots test::foldRows(Kind kind, size_t groups, Extent rows,
                     const RowReader &read, size_t words) {
  return encode(kind, collect(groups, rows, read), words);
}

std::vector<Slots> test::foldFiveKinds(size_t groups, Extent rows,
                                       const RowReader &read, size_t words) {
  Groups values = collect(groups, rows, read);
  std::vector<Slots> sinks;
  sinks.reserve(kFiveKinds.size());
  for (Kind kind : kFiveKinds)
    sinks.push_back(encode(kind, values, kind == Kind::Count ? 1 : words));
  return sinks;
}
