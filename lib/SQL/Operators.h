// What SQL's operators and scalar functions mean.

#ifndef SEGFOLD_SQL_OPERATORS_H
#define SEGFOLD_SQL_OPERATORS_H

#include "SQL/TermBuilder.h"

namespace segfold::sql {

inline const ColumnType kInt64{TypeKind::Int, 64};

// Arithmetic.cpp
Term buildArithmetic(TermBuilder &b, llvm::StringRef symbol, Term lhs,
                     Term rhs);
Term buildSign(TermBuilder &b, llvm::StringRef symbol, const Term &operand);

// Predicates.cpp
mlir::Value buildComparison(TermBuilder &b, llvm::StringRef symbol, Term lhs,
                            Term rhs);
mlir::Value buildIn(TermBuilder &b, Term subject, llvm::ArrayRef<Term> items);
mlir::Value buildLike(TermBuilder &b, const Term &subject, const Term &pattern);
mlir::Value buildIsValid(TermBuilder &b, const Term &term);

// Calendar.cpp
Term buildShift(TermBuilder &b, const Term &moment,
                const CalendarInterval &interval);
Term buildExtract(TermBuilder &b, llvm::StringRef unit, const Term &moment);
Term buildDateTrunc(TermBuilder &b, llvm::StringRef unit, const Term &moment);
Term buildTimeBucket(TermBuilder &b, const Term &width, const Term &moment);

// Expressions.cpp
/// Builds anything but a name or an aggregate, from its operands' terms.
Term buildExpression(TermBuilder &b, const Expr &expr,
                     llvm::ArrayRef<Term> operands);
void checkArguments(TermBuilder &b, const Expr &call, size_t expected);

// Functions.cpp
/// Converts the arguments to what the function takes. It takes no literals.
Term buildFunction(TermBuilder &b, const ScalarFunction &function,
                   llvm::ArrayRef<Term> arguments);

// Aggregates.cpp
/// Builds an aggregate over the rows that `where` selects. `by` and `where` may
/// be null. The parts of a tuple are among the arguments.
Term buildAggregate(TermBuilder &b, const Expr &call,
                    llvm::ArrayRef<Term> arguments, mlir::Value by,
                    mlir::Value where);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_OPERATORS_H
