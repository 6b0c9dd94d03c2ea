// A plan in an MLIR context of its own.

#ifndef SEGFOLD_PLANNING_PLANMODULE_H
#define SEGFOLD_PLANNING_PLANMODULE_H

#include "Dialect/FoldOps.h"
#include "segfold/Error.h"

namespace segfold {

/// The longest plan text, in bytes.
constexpr size_t kMaxPlanBytes = size_t{16} << 20;

/// A context never frees its types and attributes, so a shared one would grow
/// with every plan. One for each also lets threads compile at once.
class PlanModule {
public:
  /// Makes an empty module.
  PlanModule();

  /// Parses and verifies one plan, as people write it. Messages call the text
  /// `name`.
  explicit PlanModule(std::string_view text, llvm::StringRef name = "plan");

  /// Parses the text of a `Stage`, which needs no verifying, into this module.
  fold::StageOp addStage(std::string_view text);

  mlir::MLIRContext &getContext() { return context; }
  mlir::ModuleOp getModule() { return *module; }
  fold::PlanOp getPlan() { return *module->getOps<fold::PlanOp>().begin(); }

  /// Checks that the module is one valid plan within the limits.
  void verify();

  /// Throws the diagnostics emitted so far, if `result` is a failure.
  void check(mlir::LogicalResult result);

  std::string print();

private:
  void parse(std::string_view text, llvm::StringRef name);

  mlir::MLIRContext context;
  std::string diagnostics;
  /// What `check` throws those as.
  ErrorCode code = ErrorCode::InvalidPlan;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace segfold

#endif // SEGFOLD_PLANNING_PLANMODULE_H
