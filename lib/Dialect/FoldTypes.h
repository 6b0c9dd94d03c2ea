// The dialect's types and attributes, and questions about element types.

#ifndef SEGFOLD_DIALECT_FOLDTYPES_H
#define SEGFOLD_DIALECT_FOLDTYPES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/Value.h"

#include "Dialect/FoldDialect.h.inc"
#include "Dialect/FoldEnums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "Dialect/FoldAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "Dialect/FoldTypes.h.inc"

namespace segfold::fold {

constexpr unsigned kMaxPrecision = 38;

/// Returns a lane's element type, `i1` for a mask, and null for the rest.
mlir::Type getElementType(mlir::Type column);
inline mlir::Type getElementType(mlir::Value column) {
  return getElementType(column.getType());
}

/// Returns the lane of `element`, or the mask for `i1`.
mlir::Type getColumnType(mlir::Type element);

/// Returns `siN`.
mlir::IntegerType getSignedType(mlir::MLIRContext *context, unsigned width);

bool isInteger(mlir::Type element);
bool isFloat(mlir::Type element);
/// Integers, floats and decimals.
bool isNumber(mlir::Type element);
/// Dates, times, timestamps and durations.
bool isTemporal(mlir::Type element);
/// Text and binary.
bool isBytes(mlir::Type element);
/// Numbers and temporal types.
bool isFixedWidth(mlir::Type element);

/// Returns the integer type in which plans compute a decimal or temporal type.
/// Other types are their own storage.
mlir::Type getStorageType(mlir::Type element);

/// Returns a decimal's scale, and 0 for other types.
unsigned getScale(mlir::Type element);

/// Returns how many of a temporal type's units make a day.
int64_t getUnitsPerDay(mlir::Type element);

/// Returns the bits that a signed integer needs to hold every `integer`.
unsigned getSignedWidth(mlir::Type integer);

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_FOLDTYPES_H
