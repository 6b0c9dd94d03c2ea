// A plan over tables.

#ifndef SEGFOLD_PLAN_H
#define SEGFOLD_PLAN_H

#include "segfold/Engine.h"
#include "segfold/Parameters.h"
#include "segfold/State.h"
#include "segfold/Table.h"

namespace segfold {

struct AnalyzedPlan;

/// What a refresh does with the rows of a source that has vanished.
enum class Missing {
  /// It throws `NotFound`.
  Refuse,
  /// They stay in the state. A change that needs all rows to be read again then
  /// throws `NotFound`.
  Keep,
  /// The other sources are folded again.
  Forget,
};

/// A table plan. It is immutable: copies share it, and any number of threads
/// may use it at once. It is compiled when it first runs, and its code is
/// cached. Failures throw `Error`.
class SEGFOLD_EXPORT Plan {
public:
  /// Parses and verifies a plan. Messages call its text `name`.
  explicit Plan(std::string_view text, std::string_view name = "plan");

  /// Translates a query. It reads the tables' schemas, which for CSV means all
  /// values of the columns that the query names, and the joined tables' keys,
  /// to choose the fact table. The plan holds the parameters' values.
  static Plan fromSql(std::string_view query, const Tables &tables,
                      const RunOptions &options = {},
                      const Parameters &parameters = {});

  /// Returns text that parses back to this plan, and lives as long as it does.
  const std::string &str() const;

  /// Returns the names of the tables that it takes, the fact table's first.
  const std::vector<std::string> &getTableNames() const;

  /// Returns the plan at a stage of compilation, for plain columns that may
  /// hold nulls. `cpu` need not be one that this machine can run.
  std::string emit(EmitStage stage, const std::string &cpu = {}) const;

  /// Folds the fact table's rows in `extent`, or all, and finalizes the result.
  std::shared_ptr<arrow::Table> run(const Tables &tables,
                                    const RunOptions &options = {},
                                    std::optional<Extent> extent = {}) const;

  /// Likewise, but returns the raw state.
  State fold(const Tables &tables, const RunOptions &options = {},
             std::optional<Extent> extent = {}) const;

  /// Returns the state of all the fact table's rows, and reads only those that
  /// `state` lacks. If a source or a joined table has changed it reads all, and
  /// the result says why.
  State refresh(const std::optional<State> &state, const Tables &tables,
                const RunOptions &options = {},
                Missing missing = Missing::Refuse) const;

  /// Internal: a host can neither make nor see one.
  struct SEGFOLD_HIDDEN Impl;

private:
  explicit Plan(std::shared_ptr<const AnalyzedPlan> plan)
      : plan(std::move(plan)) {}

  std::shared_ptr<const AnalyzedPlan> plan;
};

/// Runs a query once. Unlike `Plan::fromSql` and then `run`, it most often
/// reads a CSV or JSON file only once, and it answers `EXPLAIN`.
SEGFOLD_EXPORT std::shared_ptr<arrow::Table>
runSql(std::string_view query, const Tables &tables,
       const RunOptions &options = {}, const Parameters &parameters = {});

} // namespace segfold

#endif // SEGFOLD_PLAN_H
