// A plan over tables.

#ifndef SEGFOLD_PLAN_H
#define SEGFOLD_PLAN_H

#include "segfold/Engine.h"
#include "segfold/RunOptions.h"
#include "segfold/Table.h"

namespace segfold {

/// A table plan. It is immutable: copies share it, and any number of threads
/// may use it at once. It is compiled when it first runs, and its code is
/// cached for the process. Failures throw `Error`.
class SEGFOLD_EXPORT Plan {
public:
  /// Parses and verifies a plan. Messages call its text `name`.
  explicit Plan(std::string_view text, std::string_view name = "plan");

  /// Returns text that parses back to this plan.
  const std::string &str() const;

  /// Returns the plan at a stage of compilation, for plain columns that may
  /// hold nulls. `cpu` need not be one that this machine can run.
  std::string emit(EmitStage stage, const std::string &cpu = {}) const;

  /// Folds the fact table's rows in `extent`, or all, and finalizes the result.
  std::shared_ptr<arrow::Table> run(const Tables &tables,
                                    const RunOptions &options = {},
                                    std::optional<Extent> extent = {}) const;

  /// For segfold's own use.
  struct Impl;

private:
  std::shared_ptr<const Impl> impl;
};

} // namespace segfold

#endif // SEGFOLD_PLAN_H
