// The custom directives of the dialect's assembly formats.

#ifndef SEGFOLD_DIALECT_FOLDASSEMBLY_H
#define SEGFOLD_DIALECT_FOLDASSEMBLY_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

using Unresolved = mlir::OpAsmParser::UnresolvedOperand;

/// `(: type)?`, where no type means a mask.
mlir::ParseResult parseMaskOrType(mlir::OpAsmParser &parser, mlir::Type &type);
void printMaskOrType(mlir::OpAsmPrinter &printer, mlir::Operation *,
                     mlir::Type type);

/// `(as element)?`, where no element means the value's own type.
mlir::ParseResult parseConstantType(mlir::OpAsmParser &parser,
                                    mlir::TypedAttr value, mlir::Type &type);
void printConstantType(mlir::OpAsmPrinter &printer, mlir::Operation *,
                       mlir::TypedAttr value, mlir::Type type);

/// `type (, type -> type)?`
mlir::ParseResult parseProductTypes(mlir::OpAsmParser &parser, mlir::Type &lhs,
                                    mlir::Type &rhs, mlir::Type &result);
void printProductTypes(mlir::OpAsmPrinter &printer, mlir::Operation *,
                       mlir::Type lhs, mlir::Type rhs, mlir::Type result);

/// One list of types, for two lists of operands.
mlir::ParseResult parseSameTypes(mlir::OpAsmParser &parser,
                                 llvm::SmallVectorImpl<mlir::Type> &first,
                                 llvm::SmallVectorImpl<mlir::Type> &second);
void printSameTypes(mlir::OpAsmPrinter &printer, mlir::Operation *,
                    mlir::TypeRange first, mlir::TypeRange second);

/// `%value, ...`, or nothing for a kind that takes no value.
mlir::ParseResult parseValues(mlir::OpAsmParser &parser, KindAttr kind,
                              llvm::SmallVectorImpl<Unresolved> &values);
void printValues(mlir::OpAsmPrinter &printer, mlir::Operation *, KindAttr,
                 mlir::ValueRange values);

/// `(: type, ...)?`, for those values, after the last clause.
mlir::ParseResult parseValueTypes(mlir::OpAsmParser &parser,
                                  llvm::ArrayRef<Unresolved> values,
                                  llvm::SmallVectorImpl<mlir::Type> &types);
void printValueTypes(mlir::OpAsmPrinter &printer, mlir::Operation *,
                     mlir::ValueRange values, mlir::TypeRange types);

/// `%number`, which is an `i64` or an `f64`.
mlir::ParseResult parseNumber(mlir::OpAsmParser &parser, Unresolved &number,
                              mlir::Type &type);
void printNumber(mlir::OpAsmPrinter &printer, mlir::Operation *,
                 mlir::Value number, mlir::Type type);

/// `(groups (%k | integer))?`
mlir::ParseResult parseOptionalGroups(mlir::OpAsmParser &parser,
                                      std::optional<Unresolved> &dynamic,
                                      mlir::IntegerAttr &constant);
void printOptionalGroups(mlir::OpAsmPrinter &printer, mlir::Operation *,
                         mlir::Value dynamic, mlir::IntegerAttr constant);

/// `"name" = %column : type, ...`
mlir::ParseResult parseNamedColumns(mlir::OpAsmParser &parser,
                                    llvm::SmallVectorImpl<Unresolved> &columns,
                                    llvm::SmallVectorImpl<mlir::Type> &types,
                                    mlir::ArrayAttr &names);
void printNamedColumns(mlir::OpAsmPrinter &printer, mlir::Operation *,
                       mlir::ValueRange columns, mlir::TypeRange,
                       mlir::ArrayAttr names);

/// `(order(%column : type desc? nulls_first?, ...))?`
mlir::ParseResult parseOrder(mlir::OpAsmParser &parser,
                             llvm::SmallVectorImpl<Unresolved> &columns,
                             llvm::SmallVectorImpl<mlir::Type> &types,
                             mlir::DenseBoolArrayAttr &descending,
                             mlir::DenseBoolArrayAttr &nullsFirst);
void printOrder(mlir::OpAsmPrinter &printer, mlir::Operation *,
                mlir::ValueRange columns, mlir::TypeRange,
                mlir::DenseBoolArrayAttr descending,
                mlir::DenseBoolArrayAttr nullsFirst);

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_FOLDASSEMBLY_H
