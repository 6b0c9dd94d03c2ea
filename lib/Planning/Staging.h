// Divides a table plan between the runtime and compiled stages.

#ifndef SEGFOLD_PLANNING_STAGING_H
#define SEGFOLD_PLANNING_STAGING_H

#include "Planning/Normalize.h"
#include "Program/Program.h"

namespace segfold::fold {

/// Whether the runtime supplies `column`, rather than a stage computing it.
bool isSupplied(mlir::Value column);

/// Returns the operand that a supplied column follows row by row, if any.
mlir::Value getRowOperand(mlir::Operation *op);

/// The runtime reads columns, takes means, and does what needs labels or
/// calendars. Stages compute all the rest: the scan folds the rows, the result
/// stage finalizes the groups, and one more stage serves each column that the
/// runtime needs computed. None of this depends on a shape.
class Staging {
public:
  /// Normalizes `plan`, and then divides it.
  explicit Staging(PlanOp plan);

  /// A column that raises `Overflow` if it overflows in a row of `where`.
  struct Check {
    mlir::Value column;
    mlir::Value where;
    /// Whether it matters only whether the column, a mask, is true.
    bool isFilter;
  };

  /// The plan's values that a `Stage` stands for, in the same order.
  struct StageValues {
    llvm::SmallVector<mlir::Value> inputs, outputs;
    llvm::SmallVector<Check> checks;
  };

  /// Returns the computed column or calendar function that `column` is, or is
  /// derived from row by row, if that can overflow.
  mlir::Value getOverflowSource(mlir::Value column);

  FoldHalf half;
  Program program;
  llvm::SmallVector<StageValues> stages;

private:
  unsigned getDomain(mlir::Value column);
  bool mayOverflow(mlir::Value column);
  unsigned getSupply(mlir::Value column, unsigned domain);
  Supply derive(mlir::Value column, unsigned domain);
  unsigned addStage(unsigned domain);
  unsigned addOutput(unsigned stage, mlir::Value column);
  void addInputs(unsigned stage, mlir::Value column,
                 Stage::Need need = Stage::Need::Range);
  void addOverflowInputs(unsigned stage, mlir::Value source);
  void addCheck(unsigned stage, Check check);
  void stageFolds();
  void stageResult(ResultOp result);

  llvm::DenseMap<mlir::Value, unsigned> domains;
  llvm::DenseMap<mlir::Value, bool> overflows;
  /// By column, and then by domain or stage.
  llvm::DenseMap<std::pair<mlir::Value, unsigned>, unsigned> supplies, outputs,
      inputs;
  llvm::DenseSet<std::tuple<mlir::Value, unsigned, Stage::Need>> visited;
};

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_STAGING_H
