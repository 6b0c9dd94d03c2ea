// The ops of the `fold` dialect, for MLIR tools that link the static target
// `segfold::mlir`.
//
// What only the passes make or use may change in any release: the ops with the
// trait `Lowered`, stages, and the interface `RowOp`.

#ifndef SEGFOLD_DIALECT_OPS_H
#define SEGFOLD_DIALECT_OPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "segfold/Dialect/Interval.h"
#include "segfold/Dialect/Types.h"

namespace segfold {
enum class Need;
struct ScalarFunction;
struct StageSignature;
} // namespace segfold

namespace segfold::fold {

/// Marks an op that no table plan may hold.
template <typename Op>
class RawOnly : public mlir::OpTrait::TraitBase<Op, RawOnly> {};
/// Marks an op that no raw plan may hold.
template <typename Op>
class TableOnly : public mlir::OpTrait::TraitBase<Op, TableOnly> {};
/// Marks an op that passes make, and that is not for people to write.
template <typename Op>
class Lowered : public mlir::OpTrait::TraitBase<Op, Lowered> {};

} // namespace segfold::fold

#include "segfold/Dialect/FoldInterfaces.h.inc"
#define GET_OP_CLASSES
#include "segfold/Dialect/FoldOps.h.inc"

#endif // SEGFOLD_DIALECT_OPS_H
