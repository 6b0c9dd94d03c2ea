// How hard LLVM works on a kernel.

#ifndef SEGFOLD_JIT_TIER_H
#define SEGFOLD_JIT_TIER_H

namespace segfold {

/// Both tiers compile the same loops, so they give the same bits, also for sums
/// of floats. Quick code is made about five times as fast, and is about three
/// times as slow.
enum class Tier { Quick, Optimized };

} // namespace segfold

#endif // SEGFOLD_JIT_TIER_H
