// How hard LLVM works on a kernel.

#ifndef SEGFOLD_JIT_TIER_H
#define SEGFOLD_JIT_TIER_H

namespace segfold {

/// Both tiers compile the same loops, so they give the same bits, also for sums
/// of floats. Quick code takes a quarter of the time to make, and about twice
/// the time to run.
enum class Tier { Quick, Optimized };

} // namespace segfold

#endif // SEGFOLD_JIT_TIER_H
