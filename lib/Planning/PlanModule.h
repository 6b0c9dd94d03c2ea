// A plan, in an MLIR context that nothing else uses meanwhile.

#ifndef SEGFOLD_PLANNING_PLANMODULE_H
#define SEGFOLD_PLANNING_PLANMODULE_H

#include "Dialect/FoldOps.h"
#include "Planning/BorrowedContext.h"
#include "segfold/Error.h"

namespace segfold {

/// The longest plan text, in bytes.
constexpr size_t kMaxPlanBytes = size_t{16} << 20;

class PlanModule {
public:
  /// Makes an empty module.
  PlanModule() : PlanModule(BorrowedContext::Need::Any) {}

  /// Parses and verifies one plan, as people write it. Messages call the text
  /// `name`.
  explicit PlanModule(std::string_view text, llvm::StringRef name = "plan");

  /// Parses the text of a `Stage`, which needs no verifying, into this module.
  fold::StageOp addStage(std::string_view text);

  /// Likewise for the text of an `AnalyzedPlan`.
  fold::PlanOp addPlan(std::string_view text);

  mlir::MLIRContext &getContext() { return context.get(); }
  mlir::ModuleOp getModule() { return *module; }
  fold::PlanOp getPlan() { return *module->getOps<fold::PlanOp>().begin(); }

  /// Checks that the module is one valid plan within the limits.
  void verify();

  /// Throws the diagnostics emitted so far, if `result` is a failure.
  void check(mlir::LogicalResult result);

  std::string print(mlir::OpPrintingFlags flags = {});
  std::string print(mlir::Operation *op, mlir::OpPrintingFlags flags = {});

  std::vector<std::string> warnings;

private:
  explicit PlanModule(BorrowedContext::Need need);
  void report(mlir::Diagnostic &diagnostic);
  void parse(std::string_view text, llvm::StringRef name);

  BorrowedContext context;
  mlir::ScopedDiagnosticHandler handler;
  std::string diagnostics;
  /// What `check` throws those as.
  ErrorCode code = ErrorCode::InvalidPlan;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace segfold

#endif // SEGFOLD_PLANNING_PLANMODULE_H
