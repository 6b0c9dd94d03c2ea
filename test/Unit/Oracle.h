// Folds rows one by one, from the definitions and not from the compiler's laws.

#ifndef SEGFOLD_TEST_UNIT_ORACLE_H
#define SEGFOLD_TEST_UNIT_ORACLE_H

#include "Support.h"

namespace segfold::test {

using Wide = __int128;

struct Row {
  uint64_t group;
  Wide value = 0;
};

/// Gives a row's group and value, or nothing for a row that is left out.
using RowReader = std::function<std::optional<Row>(uint64_t)>;

/// Returns the sink of a fold over integers or a mask, with slots of one or two
/// `words`. A row whose group is not below `groups` is dropped.
Slots foldRows(Kind kind, size_t groups, Extent rows, const RowReader &read,
               size_t words = 1);

/// Returns a sink for each of `kFiveKinds`. A count always takes one word.
std::vector<Slots> foldFiveKinds(size_t groups, Extent rows,
                                 const RowReader &read, size_t words = 1);

} // namespace segfold::test

#endif // SEGFOLD_TEST_UNIT_ORACLE_H
