// The standard MLIR opt tool, for the `fold` dialect.

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "segfold/Registration.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ManagedStatic.h"

static llvm::cl::opt<bool> &getFlag(llvm::StringRef name) {
  return *static_cast<llvm::cl::opt<bool> *>(
      llvm::cl::getRegisteredOptions().lookup(name));
}

namespace {
/// MLIR's own report is empty, unless LLVM was built with assertions. This one
/// prints when `MlirOptMain` shuts LLVM down, before the counters are dropped.
struct StatisticsReport {
  StatisticsReport() {
    llvm::EnableStatistics(/*DoPrintOnExit=*/false);
    llvm::ResetStatistics();
  }
  ~StatisticsReport() { llvm::PrintStatistics(llvm::errs()); }
};
} // namespace

static llvm::ManagedStatic<StatisticsReport> report;

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  segfold::registerDialects(registry);
  segfold::registerPasses();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  auto [input, output] = mlir::registerAndParseCLIOptions(
      argc, argv, "segfold's plan compiler\n", registry);

  if (auto &names = getFlag("mlir-use-nameloc-as-prefix");
      !names.getNumOccurrences())
    names = true;
  if (auto &counts = getFlag("mlir-pass-statistics")) {
    counts = false;
    (void)*report;
  }
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, input, output, registry));
}
