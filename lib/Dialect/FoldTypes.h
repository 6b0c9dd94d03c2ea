// Questions about element types.

#ifndef SEGFOLD_DIALECT_FOLDTYPES_H
#define SEGFOLD_DIALECT_FOLDTYPES_H

#include "segfold/Dialect/Types.h"

namespace segfold::fold {

constexpr unsigned kMaxPrecision = 38;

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
