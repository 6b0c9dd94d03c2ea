// Estimates how many distinct hashes there have been.

#ifndef SEGFOLD_GROUPING_DISTINCTSKETCH_H
#define SEGFOLD_GROUPING_DISTINCTSKETCH_H

#include "llvm/ADT/ArrayRef.h"

#include <array>
#include <bit>
#include <cmath>

namespace segfold {

/// A HyperLogLog that is right to about 7%, from a thousand hashes up. It only
/// guides the choice of a method, and no answer depends on it.
class DistinctSketch {
public:
  void add(llvm::ArrayRef<uint64_t> hashes) {
    for (uint64_t hash : hashes)
      if (auto rank = static_cast<uint8_t>(std::countr_zero(hash / kCount) + 1);
          rank > ranks[hash % kCount])
        ranks[hash % kCount] = rank;
  }

  uint64_t estimate() const {
    double sum = 0;
    for (uint8_t rank : ranks)
      sum += std::ldexp(1.0, -rank);
    return static_cast<uint64_t>(0.72 * kCount * kCount / sum);
  }

private:
  static constexpr size_t kCount = 256;
  std::array<uint8_t, kCount> ranks = {};
};

} // namespace segfold

#endif // SEGFOLD_GROUPING_DISTINCTSKETCH_H
