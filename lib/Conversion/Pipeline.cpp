// Orders the passes, and registers them and the dialects that they use.

#include "Conversion/Pipeline.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "segfold/Registration.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

void fold::addVectorPasses(OpPassManager &passes,
                           const PipelineOptions &options) {
  passes.addPass(createStagePlans());
  passes.addPass(createBind(options.bind));
  passes.addPass(createExpandNulls());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  passes.addPass(createFuseScans());
  passes.addPass(createFlattenAddresses());
  passes.addPass(createOutline());
  passes.addPass(createClipEdges(options.clip));
  passes.addPass(createChooseStrategy(options.choose));
  passes.addPass(
      createConvertFoldToVector({.target = options.choose.target,
                                 .vectorBits = options.choose.vectorBits}));
  passes.addPass(createConvertFoldToRuntime());
  passes.addPass(createCSEPass());
}

void fold::addLLVMPasses(OpPassManager &passes) {
  passes.addPass(createConvertKernelsToLLVM());
}

void segfold::registerDialects(DialectRegistry &registry) {
  registry.insert<FoldDialect, arith::ArithDialect, cf::ControlFlowDialect,
                  func::FuncDialect, LLVM::LLVMDialect, scf::SCFDialect,
                  vector::VectorDialect>();
}

namespace {
#define GEN_PASS_REGISTRATION
#include "Transforms/Passes.h.inc"

struct PipelineFlags : PassPipelineOptions<PipelineFlags> {
  Option<unsigned> tileRows{*this, "tile-rows",
                            llvm::cl::desc("As for --fold-clip-edges"),
                            llvm::cl::init(ClipEdgesOptions().tileRows)};
  llvm::cl::desc asForChoosing{"As for --fold-choose-strategy"};
  Option<std::string> target{*this, "target", asForChoosing,
                             llvm::cl::init(ChooseStrategyOptions().target)};
  Option<unsigned> vectorBits{*this, "vector-bits", asForChoosing};
  Option<std::string> strategy{*this, "strategy", asForChoosing};
  Option<bool> remarks{*this, "remarks", asForChoosing};
};
} // namespace

void segfold::registerPasses() {
  registerFoldPasses();
  PassPipelineRegistration<PipelineFlags>(
      "fold-to-llvm", "Lowers plans to the LLVM dialect, as the JIT does",
      [](OpPassManager &passes, const PipelineFlags &flags) {
        addVectorPasses(passes, {.clip = {flags.tileRows},
                                 .choose = {.target = flags.target,
                                            .vectorBits = flags.vectorBits,
                                            .strategy = flags.strategy,
                                            .remarks = flags.remarks}});
        addLLVMPasses(passes);
      });
}
