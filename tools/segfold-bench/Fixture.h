// The table, the plan and the sinks that the raw suites' cells are made from.

#ifndef SEGFOLD_BENCH_FIXTURE_H
#define SEGFOLD_BENCH_FIXTURE_H

#include "Baselines.h"
#include "Suite.h"
#include "segfold/PlanBuilder.h"

namespace segfold::bench {

/// A plan whose first arguments are `a`, `k`, `v`, `t` and the extent.
struct FilteredPlan : PlanBuilder {
  /// Adds an output that folds `values` where `a < t`.
  template <typename... Ts>
  void fold(Kind kind, Address by, Lane<Ts>... values) {
    output(group(kind, {by, where, rows}, values...));
  }

  Lane<int32_t> a = lane<int32_t>("a");
  Lane<uint32_t> k = lane<uint32_t>("k");
  Lane<int32_t> v = lane<int32_t>("v");
  Mask where = compare(Predicate::Lt, a, splat<int32_t>(number("t")));
  Rows rows = extent("rows");
};

/// Returns the plan of `sum(v) GROUP BY k WHERE a < t`.
std::string getSumPlan(uint32_t groups);

/// Returns `count` numbers that are uniform below `end`.
std::vector<uint32_t> getUniform(uint64_t count, uint32_t end, uint64_t seed);

/// A table of three 32-bit columns, and a sink of `slots` for each system.
struct Fixture {
  /// `a` is uniform below 100, so `percent` is also the limit `t`.
  Fixture(std::vector<uint32_t> keys, int32_t percent, size_t slots);

  Rows getRows() const { return {a, k.data(), v.data(), t}; }
  Extent getExtent() const { return {0, k.size()}; }

  std::vector<uint32_t> k;
  std::vector<int32_t> a, v;
  int32_t t;
  std::vector<int64_t> folded, walked;
};

/// Returns the job of `fold` beside `walk`, before which `walked` is zeroed.
Job makeJob(const std::shared_ptr<Fixture> &data, std::function<void()> fold,
            std::function<void()> walk);

/// Returns the job of `getSumPlan`, with a group for each slot.
Job makeSumJob(const Options &options, const std::shared_ptr<Fixture> &data);

} // namespace segfold::bench

#endif // SEGFOLD_BENCH_FIXTURE_H
