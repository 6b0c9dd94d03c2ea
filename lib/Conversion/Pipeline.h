// The pipeline from plans to the LLVM dialect.

#ifndef SEGFOLD_CONVERSION_PIPELINE_H
#define SEGFOLD_CONVERSION_PIPELINE_H

#include "Transforms/Passes.h"

namespace segfold::fold {

struct PipelineOptions {
  ClipEdgesOptions clip;
  ChooseStrategyOptions choose;
  BindOptions bind;
};

/// Adds the first half of `fold-to-llvm`, which ends in vector loops.
void addVectorPasses(mlir::OpPassManager &passes,
                     const PipelineOptions &options);

/// Adds the second half.
void addLLVMPasses(mlir::OpPassManager &passes);

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_PIPELINE_H
