// One call of a table plan.

#ifndef SEGFOLD_EXECUTION_CALL_H
#define SEGFOLD_EXECUTION_CALL_H

#include "Execution/Scan.h"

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
  Call(const AnalyzedPlan &plan, const RunOptions &options);

  /// Finds the sources of the plan's tables, and none for an unused one.
  std::vector<Snapshot> findTables(const Tables &named);

  /// Comes before a `fold` whose result is to be kept as a state.
  void prepareForState();
  /// Runs the joined subplans, and then the base ones. `chooseSources` may
  /// stand in for `findTables`.
  Folded fold(const Tables &named, std::optional<Extent> extent,
              std::function<std::vector<Snapshot>()> chooseSources = nullptr);
  /// These two follow `fold`.
  JoinedDigests digestJoinedTables() const;
  Lookups readLookups() const;

  /// Says how `fold` and `finalize` would run. It reads the joined tables.
  std::vector<std::string> explain(const Tables &named);

  /// Runs all the rest. Without `lookups` it follows `fold`.
  std::shared_ptr<arrow::Table> finalize(llvm::ArrayRef<Groups> groups,
                                         const Lookups *lookups = nullptr);

  RecordType getRecordType(unsigned subplan);

private:
  using Clock = std::chrono::steady_clock;

  std::vector<Snapshot> getTablesOf(unsigned subplan) const;
  std::shared_ptr<arrow::Table> finalizeSubplan(unsigned subplan,
                                                const Groups &groups);
  std::shared_ptr<arrow::Table> runSubplan(unsigned subplan,
                                           llvm::ArrayRef<Snapshot> own);
  void runJoinedSubplans();
  /// Runs all that comes before the fact table is read.
  std::vector<ScanTarget> prepareScan(std::vector<Snapshot> found);
  void setResult(unsigned subplan, const std::shared_ptr<arrow::Table> &result);
  /// Reports the time since the last report, apart from that spent compiling.
  void report(std::string_view phase);
  template <typename Compile>
  auto timeCompiling(Compile compile);

  const AnalyzedPlan &plan;
  const Program &program;
  const RunOptions &options;
  /// For all but the base subplans, whose rows alone count as progress.
  RunOptions innerOptions;
  uint64_t foldedRows = 0;
  bool isForState = false;
  std::deque<Execution> executions;
  /// The plan's tables, and then the subplans' results.
  std::vector<Snapshot> tables;

  Clock::time_point start = Clock::now();
  const std::thread::id caller = std::this_thread::get_id();
  Clock::duration compiling{};
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_CALL_H
