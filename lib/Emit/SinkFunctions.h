// Emits the functions that seed and merge sinks.

#ifndef SEGFOLD_EMIT_SINKFUNCTIONS_H
#define SEGFOLD_EMIT_SINKFUNCTIONS_H

#include "Emit/Emitter.h"

namespace segfold::fold {

/// Views a buffer of `groups` records as a sink for each of the `states`, whose
/// slots lie side by side in that order.
llvm::SmallVector<mlir::Value> viewRecords(Emitter &emitter,
                                           mlir::TypeRange states,
                                           mlir::Value data,
                                           mlir::Value groups);

/// Emits a `segfold_rt_seed_fn` for such records.
mlir::func::FuncOp emitSeedFunction(Emitter &emitter, const llvm::Twine &name,
                                    mlir::TypeRange states);

/// Emits a `segfold_rt_merge_fn` for such records.
mlir::func::FuncOp emitMergeFunction(Emitter &emitter, const llvm::Twine &name,
                                     mlir::TypeRange states);

} // namespace segfold::fold

#endif // SEGFOLD_EMIT_SINKFUNCTIONS_H
