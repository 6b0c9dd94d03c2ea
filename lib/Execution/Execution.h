// What the workers share while one subplan runs.

#ifndef SEGFOLD_EXECUTION_EXECUTION_H
#define SEGFOLD_EXECUTION_EXECUTION_H

#include "Execution/LinkIndex.h"
#include "Execution/LinkSieve.h"
#include "Execution/ReadTable.h"
#include "Functions/Functions.h"
#include "Grouping/Groups.h"
#include "JIT/TableCompiler.h"
#include "Tables/TableImpl.h"
#include "segfold/RunOptions.h"

namespace segfold {

/// Gives the kernel of a stage for a shape. Any thread may call it.
using CompileStage =
    std::function<StageKernel(const Stage &, const Shape &, const Workload &)>;

/// What one thread's stages know of the rows to come.
struct Forecast {
  /// For each of the subplan's columns, or none.
  llvm::ArrayRef<ColumnForecast> columns;
  /// The threads that share the rows.
  unsigned threads = 1;
  /// Those after the current batch, on all threads.
  uint64_t rowsAhead = 0;
};

/// For rows that come in one batch.
inline constexpr Forecast kNoForecast;

/// Groups are finalized and merged one by one, where most rows are folded in
/// vectors. So in quick code a group loses as much time as this many rows.
constexpr uint64_t kRowsPerGroup = 8;

/// Set up before the workers start, and constant from then on.
struct Execution {
  Execution(const Subplan &subplan, CompileStage compile, Workspace &workspace);

  /// Reads the used columns of the joined tables, and derives all that the
  /// subplan needs of them. `tables` has an entry for each of the subplan's.
  /// They replace any that were loaded before.
  void loadJoinedTables(llvm::ArrayRef<Snapshot> tables);

  /// Reads all rows of the columns that `getRequests` gives.
  LoadedTable loadTable(const Snapshot &table, unsigned domain) const;

  /// Returns a digest of a joined table's used columns, once they are loaded.
  /// With `sorts` it does not depend on the order of the rows.
  std::string digestJoinedTable(unsigned domain, bool sorts) const;

  /// Returns a request for each of `Subplan::getStoredColumns`.
  std::vector<ColumnRequest> getRequests(unsigned domain) const;

  /// Returns a request of those, for the rows that the subplan may select.
  ScanRequest getScanRequest() const;

  /// What has been prepared for one of the subplan's columns.
  struct Prepared {
    /// For a column over a joined table.
    Column column;
    std::shared_ptr<const LinkIndex> index;
    /// Identifies the index, if its table keeps it.
    std::string indexId;
    /// For a link with a filter, if a bit for each key is not too much.
    std::unique_ptr<PassingKeys> passingKeys;
    BoundFunction function;
    ValuesPtr constant;
  };

  const Subplan &subplan;
  CompileStage compile;
  Workspace &workspace;
  const RunOptions &options;
  arrow::MemoryPool *pool;
  /// The runtime's own loops keep to the CPU that the kernels are for.
  VectorLevel level;
  std::vector<Prepared> prepared;
  /// Whether its groups are kept, and so must serve any result.
  bool isForState = false;

private:
  void prepareLink(unsigned link, llvm::ArrayRef<Snapshot> tables);
  /// Returns a bit for each row of the link's table that a selected row may
  /// join, or null if all may be.
  BufferPtr findLinkableRows(unsigned link) const;

  std::vector<Workspace::Reservation> reservations;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_EXECUTION_H
