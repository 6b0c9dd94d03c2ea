// What a `State` holds, and what can be done with that.

#ifndef SEGFOLD_STATE_STATEIMPL_H
#define SEGFOLD_STATE_STATEIMPL_H

#include "Execution/Call.h"
#include "segfold/State.h"

#include <arrow/io/type_fwd.h>

namespace segfold {

struct State::Impl {
  static const Impl &of(const State &state) { return *state.impl; }

  std::shared_ptr<const AnalyzedPlan> plan;
  /// In the order of `Program::getBaseSubplans`.
  std::vector<HeldChunks> groups;
  Coverage coverage;
  JoinedDigests joined;
  Lookups lookups;
  uint64_t rowsScanned = 0;
  std::vector<std::string> refolded = {};
};

// Refresh.cpp
/// `chooseSources` is as for `Call::fold`.
State::Impl
foldState(const std::shared_ptr<const AnalyzedPlan> &plan, const Tables &tables,
          Workspace &workspace, std::optional<Extent> extent,
          std::function<std::vector<Snapshot>()> chooseSources = nullptr);
State::Impl refreshState(const std::shared_ptr<const AnalyzedPlan> &plan,
                         const State::Impl &old, const Tables &tables,
                         Workspace &workspace);

// Merge.cpp
/// Throws `PlanMismatch` unless the two fold the same things.
void requireSameFolds(const Program &first, const Program &second);
/// Returns the joined tables of which two states of the same folds saw
/// different contents, as the first names them.
std::vector<std::string> findChangedJoins(const State::Impl &first,
                                          const State::Impl &second);
State::Impl mergeStates(llvm::ArrayRef<const State::Impl *> states,
                        Workspace &workspace);

// Summary.cpp
std::vector<std::string> summarizeState(const State::Impl &state);

// WriteState.cpp
void writeState(const State::Impl &state, llvm::raw_ostream &stream,
                Workspace &workspace);

// ReadState.cpp
/// Messages call the file `name`.
State::Impl readState(const std::shared_ptr<arrow::io::RandomAccessFile> &file,
                      const std::string &name, Workspace &workspace);

} // namespace segfold

#endif // SEGFOLD_STATE_STATEIMPL_H
