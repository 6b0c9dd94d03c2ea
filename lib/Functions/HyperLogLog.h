// The sketch behind `approx_count_distinct`. States hold its registers and
// ranks, so neither they nor its hash ever change.

#ifndef SEGFOLD_FUNCTIONS_HYPERLOGLOG_H
#define SEGFOLD_FUNCTIONS_HYPERLOGLOG_H

#include <array>
#include <cstdint>

namespace segfold {

/// The first bits of a value's hash choose its register. Its rank is the place
/// of the first set bit after those.
constexpr int kRegisterBits = 13;
constexpr int kRegisters = 1 << kRegisterBits;
constexpr int kGreatestRank = 65 - kRegisterBits;

/// Takes the number of registers with each greatest rank. That of 0 is for
/// those which no value chose.
double estimateDistinctCount(const std::array<int, kGreatestRank + 1> &counts);

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_HYPERLOGLOG_H
