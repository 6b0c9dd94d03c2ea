// What the workers of one call share.

#ifndef SEGFOLD_EXECUTION_EXECUTION_H
#define SEGFOLD_EXECUTION_EXECUTION_H

#include "Execution/LinkIndex.h"
#include "Functions/Match.h"
#include "Grouping/Groups.h"
#include "Tables/TableImpl.h"
#include "segfold/RunOptions.h"

namespace segfold {

/// Gives the kernel of a stage for a shape. The pointer keeps its code alive.
/// Any thread may call it.
using CompileStage = std::function<std::shared_ptr<const void>(
    const Shape &shape, segfold_rt_accumulate_fn &kernel)>;

/// Set up before the workers start, and constant from then on.
struct Execution {
  Execution(const Program &program, CompileStage compile,
            const RunOptions &options);

  /// Reads the used columns of the joined tables, and derives all that the plan
  /// needs of them. `tables` has an entry for each of the plan's.
  void loadJoinedTables(llvm::ArrayRef<Snapshot> tables);

  /// Returns a digest of each joined table's used columns, once they are
  /// loaded.
  std::vector<std::string> digestJoinedTables() const;

  /// Returns the columns that the plan reads of a table, and their supplies.
  std::pair<std::vector<ColumnRequest>, std::vector<unsigned>>
  getRequests(unsigned table) const;

  /// What has been prepared for one of the program's supplies.
  struct Prepared {
    /// For a supply over a joined table.
    Column column;
    std::shared_ptr<const LinkIndex> index;
    /// Identifies the index, if its table keeps it.
    std::string indexId;
    std::optional<Matcher> matcher;
  };

  const Program &program;
  CompileStage compile;
  const RunOptions &options;
  arrow::MemoryPool *pool;
  std::vector<Prepared> prepared;

private:
  Batch loadTable(const Snapshot &table, unsigned domain) const;
  void prepareLink(unsigned link, llvm::ArrayRef<Snapshot> tables);
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_EXECUTION_H
