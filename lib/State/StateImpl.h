// What a `State` holds, and what can be done with that.

#ifndef SEGFOLD_STATE_STATEIMPL_H
#define SEGFOLD_STATE_STATEIMPL_H

#include "Execution/Call.h"
#include "segfold/Plan.h"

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
  /// The fact table's, used or not, as far as they are known. A question to the
  /// state must not take one of them for an alias.
  std::vector<std::string> columnNames = {};
};

// Fold.cpp
struct FoldOptions {
  std::optional<Extent> extent = std::nullopt;
  /// As for `Call::fold`.
  std::function<std::vector<Snapshot>()> chooseSources = nullptr;
  bool usesViews = true;
  /// As in `Call`.
  UpdateViews updateViews = nullptr;
};
/// These take what they can from the views of the fact table's stores.
State::Impl foldState(const std::shared_ptr<const AnalyzedPlan> &plan,
                      const Tables &tables, Workspace &workspace,
                      const FoldOptions &options);
HeldTable foldResult(const AnalyzedPlan &plan, const Tables &tables,
                     Workspace &workspace, const FoldOptions &options);
std::vector<std::string> explainFold(const AnalyzedPlan &plan,
                                     const Tables &tables,
                                     Workspace &workspace);

// Refresh.cpp
/// Returns the plan's state of some files among all of a table's sources.
using FoldFiles = std::function<State(llvm::ArrayRef<SourcePtr> files,
                                      llvm::ArrayRef<SourcePtr> all)>;
struct RefreshOptions {
  Missing missing = Missing::Refuse;
  bool usesViews = true;
  /// Lets other processes fold the files that must be read whole.
  FoldFiles foldFiles = nullptr;
};
State::Impl refreshState(const std::shared_ptr<const AnalyzedPlan> &plan,
                         const State::Impl &old, const Tables &tables,
                         Workspace &workspace, const RefreshOptions &options);
/// Returns the tables without those of the fact table's paths that have nothing
/// left to read: its empty folders and globs, and what the state covers and
/// has vanished.
Tables dropVanishedPaths(const State::Impl &state, const std::string &fact,
                         Tables tables, const RunOptions &options);

// Answer.cpp
/// Returns a table with no rows that has the columns that the state knows of
/// one of its tables. One that it does not use has no type.
Table describeTable(const State::Impl &state, const std::string &name);
/// Returns the rows that the state keeps of a table, if it does.
std::optional<Table> findKeptTable(const State::Impl &state,
                                   const std::string &name);
/// Runs a plan whose table of the state's name is the state. `tables` has any
/// others that are at hand.
HeldTable answerFromState(const State::Impl &state, const AnalyzedPlan &query,
                          const Tables &tables, Workspace &workspace);

// Merge.cpp
/// Throws `PlanMismatch` unless the two fold the same things. `advice` may
/// end its message.
void requireSameFolds(const Program &first, const Program &second,
                      std::string_view advice = "");
/// Returns the joined tables of which two states of the same folds saw
/// different contents, as the first names them.
std::vector<std::string> findChangedJoins(const State::Impl &first,
                                          const State::Impl &second);
State::Impl mergeStates(llvm::ArrayRef<const State::Impl *> states,
                        Workspace &workspace);

// Summary.cpp
std::vector<std::string> summarizeState(const State::Impl &state);

// WriteState.cpp
void writeState(const State::Impl &state, arrow::io::OutputStream &output,
                Workspace &workspace);

} // namespace segfold

#endif // SEGFOLD_STATE_STATEIMPL_H
