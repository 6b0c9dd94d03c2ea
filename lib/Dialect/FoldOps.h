// The limits of plans, and questions about their ops.

#ifndef SEGFOLD_DIALECT_FOLDOPS_H
#define SEGFOLD_DIALECT_FOLDOPS_H

#include "Dialect/FoldTypes.h"
#include "Program/Frame.h"
#include "Program/ScalarFunctions.h"
#include "Program/Statistics.h"
#include "Program/Summaries.h"
#include "segfold/Dialect/Ops.h"

namespace segfold::fold {

/// The most groups that an address can name.
constexpr uint64_t kMaxGroups = uint64_t{1} << 32;
/// The most bytes from one value of a lane to the next.
constexpr int64_t kMaxStride = int64_t{1} << 30;
/// The most grouping sets in a `fold.sets`.
constexpr size_t kMaxSets = 4096;

/// Returns the range that holds only an integer constant.
Interval getExactRange(mlir::TypedAttr constant);

/// Returns a range that holds this part of every float.
Interval getRangeOf(Part part);

/// Returns what a stage needs of a column, to tell where it overflows.
Need getNeedOfOverflow(mlir::Value column);

/// An address's K: a constant times some of the plan's arguments.
struct GroupCount {
  uint64_t factor = 1;
  llvm::SmallVector<mlir::Value, 1> arguments;
};

/// Returns the K of a raw plan's address, which is 1 if that is null. The
/// factor saturates.
GroupCount getGroupCount(mlir::Value address);

/// Returns the addresses that `address` pairs or has sets of, the most
/// significant first.
llvm::SmallVector<mlir::Value> getPairedAddresses(mlir::Value address);

/// Returns the name of an output's kind, or "keep" or "map".
llvm::StringRef nameOutput(mlir::Type output);

/// Returns the narrowest lane that `lane` is a value-preserving integer cast
/// of, which may be itself.
mlir::Value getNarrowestSource(mlir::Value lane);

/// Verifies that `value` is the stored form of an `element`.
mlir::LogicalResult verifyStoredValue(mlir::Operation *op,
                                      mlir::Attribute value,
                                      mlir::Type element);

/// Returns a constant above 1 in a signed lane of up to 64 bits. Vectors can
/// divide by that with products.
std::optional<uint64_t> getFixedDivisor(mlir::Value lane);

/// Whether `mask` is the constant `value`.
bool isConstant(mlir::Value mask, bool value);

/// Orders two strings, or two numbers of one type. Floats go by their bits.
bool isLess(mlir::Attribute a, mlir::Attribute b);

/// The most ops in a plan, and the longest chain of them. Passes recurse along
/// chains, so the second bounds their stack.
constexpr unsigned kMaxOps = 20'000;
constexpr unsigned kMaxDepth = 1'000;
/// The most arguments of a plan. Each takes some of a kernel's stack.
constexpr unsigned kMaxArguments = 1'000;
constexpr unsigned kMaxSubplans = 1'000;

/// Returns the op at which a plan passes those limits, if it does.
mlir::Operation *findExcess(PlanOp plan);

/// Whether this is the verifier's report of such an op.
bool reportsExcess(mlir::Diagnostic &diagnostic);

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_FOLDOPS_H
