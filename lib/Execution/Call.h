// One call of a table plan.

#ifndef SEGFOLD_EXECUTION_CALL_H
#define SEGFOLD_EXECUTION_CALL_H

#include "Columns/HeldTable.h"
#include "Execution/Explain.h"
#include "Execution/Regroup.h"
#include "Store/Compact.h"

#include <chrono>
#include <deque>
#include <thread>

namespace segfold {

/// For each base subplan, a digest of each table that it joins.
using JoinedDigests = std::vector<std::vector<std::string>>;
/// The rows of each of `Program::getLookups`.
using Lookups = std::vector<std::shared_ptr<arrow::RecordBatch>>;

/// Runs a plan's subplans in order, and times the phases. What it has for each
/// base subplan is in the order of `Program::getBaseSubplans`.
class Call {
public:
  Call(const AnalyzedPlan &plan, Workspace &workspace);

  /// Finds the sources of the plan's tables, and none for an unused one.
  std::vector<Snapshot> findTables(const Tables &named);

  /// Whether its folders' names show that no base subplan selects a row of this
  /// source of the fact table.
  bool excludesByFolders(Source &source) const;

  /// Comes before a `fold` whose result is to be kept as a state.
  void prepareForState();
  /// Comes before the scan of `fold`. The state serves each base subplan, and
  /// has rows that the fact table's sources leave out.
  void addState(StateGroups state);
  /// Comes before `fold`. The state is the whole of `table`, which is not read.
  /// Throws `PlanMismatch` unless it serves each use of that.
  void answerFrom(StateGroups state, const std::string &table);
  /// Runs the joined subplans, and then the base ones. `chooseSources` may
  /// stand in for `findTables`. The groups must not outlive the call.
  Folded fold(const Tables &named, std::optional<Extent> extent,
              std::function<std::vector<Snapshot>()> chooseSources = nullptr);
  /// Reads the groups that `fold` has given, for a state.
  std::vector<HeldChunks> hold(std::vector<GroupParts> groups);
  /// These two follow `fold`.
  JoinedDigests digestJoinedTables() const;
  Lookups readLookups() const;

  /// Says how `fold` and `finalize` would run. It reads the joined tables.
  std::vector<std::string> explain(std::vector<Snapshot> found,
                                   llvm::ArrayRef<ViewUse> views);

  /// Runs all the rest. Without `lookups` it follows `fold`.
  HeldTable finalize(std::vector<GroupParts> groups,
                     const Lookups *lookups = nullptr);

  RecordType getRecordType(unsigned subplan);

  /// For the compactions of `fold.merge_segments`.
  UpdateViews updateViews;

private:
  using Clock = std::chrono::steady_clock;

  void requireFolds(std::string_view what) const;
  std::vector<Snapshot> getTablesOf(unsigned subplan) const;
  /// Returns the regrouping that takes the place of a subplan's scan, if any.
  const Regrouping *findAnswer(unsigned subplan) const;
  Execution &getExecution(const Regrouping &regrouping);
  /// Returns the execution that reads a subplan's tables.
  Execution &getReader(unsigned subplan);
  GroupParts mergeWithStates(unsigned subplan, std::vector<GroupParts> inputs);
  HeldTable finalizeSubplan(unsigned subplan, GroupParts groups);
  HeldTable runSubplan(unsigned subplan, llvm::ArrayRef<Snapshot> own);
  void runJoinedSubplans();
  /// Runs all that comes before the fact table is read.
  std::vector<ScanTarget> prepareScan(std::vector<Snapshot> found);
  void setResult(unsigned subplan, HeldTable result);
  /// Reports the time since the last report, apart from that spent compiling.
  void report(std::string_view phase);
  template <typename Compile>
  auto timeCompiling(Compile compile);

  const AnalyzedPlan &plan;
  const Program &program;
  Workspace &workspace;
  const RunOptions &options;
  /// Holds the code that its groups are seeded and merged with.
  std::optional<Compiled<segfold_rt_entry_fn>> entry;
  bool isForState = false;
  CompileStage compile;
  std::deque<Execution> executions;
  /// For each subplan. One that only a state's joins would use is not.
  std::vector<bool> isNeeded;

  std::deque<StateGroups> states;
  bool isAnswering = false;
  std::map<const Regrouping *, Execution> regroupings;

  /// The plan's tables, and then the subplans' results.
  std::vector<Snapshot> tables;
  /// For each of those: its size, if it is a result that has been made.
  std::vector<uint64_t> resultBytes;

  Clock::time_point start = Clock::now();
  const std::thread::id caller = std::this_thread::get_id();
  Clock::duration compiling{};
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_CALL_H
