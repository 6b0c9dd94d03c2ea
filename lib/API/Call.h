// One call of a table plan.

#ifndef SEGFOLD_API_CALL_H
#define SEGFOLD_API_CALL_H

#include "API/PlanCompiler.h"
#include "Execution/Scan.h"

#include <chrono>
#include <thread>

namespace segfold {

/// Hands the JIT's kernels to the runtime, and times the phases.
class Call {
public:
  Call(const AnalyzedPlan &plan, const RunOptions &options);

  /// Finds the sources of the tables that the plan uses.
  std::vector<Snapshot> findTables(const Tables &tables);
  /// `chooseSources` may stand in for `findTables`.
  Folded fold(const Tables &tables, std::optional<Extent> extent,
              std::function<std::vector<Snapshot>()> chooseSources = nullptr);
  /// Throws unless the plan only reads, as one that gives a state must.
  void requireNoWrites() const;
  std::vector<std::string> digestJoinedTables() const {
    return execution.digestJoinedTables();
  }
  std::shared_ptr<arrow::Table> finalize(const Groups &groups);

private:
  using Clock = std::chrono::steady_clock;

  /// Reports the time since the last report, apart from that spent compiling.
  void report(std::string_view phase);
  template <typename Compile>
  auto timeCompiling(Compile compile);

  const AnalyzedPlan &plan;
  const RunOptions &options;
  Clock::time_point start = Clock::now();
  const std::thread::id caller = std::this_thread::get_id();
  Clock::duration compiling{};
  Execution execution;
};

/// Returns the table of that name, in any letter case. A name that no table has
/// and that holds a `/`, `.` or `*` is a path.
Table findTable(const Tables &tables, const std::string &name,
                const RunOptions &options);

} // namespace segfold

#endif // SEGFOLD_API_CALL_H
