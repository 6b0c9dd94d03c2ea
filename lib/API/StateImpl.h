// What a `State` holds.

#ifndef SEGFOLD_API_STATEIMPL_H
#define SEGFOLD_API_STATEIMPL_H

#include "API/PlanCompiler.h"
#include "Grouping/Groups.h"
#include "Tables/Coverage.h"
#include "segfold/State.h"

namespace segfold {

struct State::Impl {
  static const Impl &of(const State &state) { return *state.impl; }

  std::shared_ptr<const AnalyzedPlan> plan;
  Groups groups;
  Coverage coverage;
  /// For each joined table, a digest of its used columns.
  std::vector<std::string> joined;
  uint64_t rowsScanned = 0;
  std::vector<std::string> refolded = {};
};

/// Throws `PlanMismatch` unless the two fold the same things.
void requireSameFolds(const Program &first, const Program &second);

} // namespace segfold

#endif // SEGFOLD_API_STATEIMPL_H
