// What SQL's operators and scalar functions mean.

#ifndef SEGFOLD_SQL_OPERATORS_H
#define SEGFOLD_SQL_OPERATORS_H

#include "Program/FunctionTable.h"
#include "SQL/TermBuilder.h"

namespace segfold::sql {

using Terms = llvm::ArrayRef<Term>;

// Arithmetic.cpp
Term buildArithmetic(TermBuilder &b, llvm::StringRef symbol, Term lhs,
                     Term rhs);
Term buildSign(TermBuilder &b, llvm::StringRef symbol, const Term &operand);

// Durations.cpp
/// Returns nothing unless it takes or gives a duration or an interval, or adds
/// a time to a date.
std::optional<Term> buildOnDurations(TermBuilder &b, llvm::StringRef symbol,
                                     const Term &lhs, const Term &rhs);
/// Returns the duration in microseconds, or in the type's unit if that is
/// finer.
ColumnType getFineDuration(const ColumnType &type);
Term buildDurationPart(TermBuilder &b, llvm::StringRef part,
                       const Term &duration);

// Predicates.cpp
mlir::Value buildComparison(TermBuilder &b, llvm::StringRef symbol, Term lhs,
                            Term rhs);
mlir::Value buildIn(TermBuilder &b, Term subject, Terms items);
mlir::Value buildIsDistinct(TermBuilder &b, const Term &lhs, const Term &rhs);
mlir::Value buildLike(TermBuilder &b, const Expr &like, Terms operands);
mlir::Value buildIsValid(TermBuilder &b, const Term &term);
/// Returns the row whose targets equal the keys.
mlir::Value buildLink(TermBuilder &b, std::vector<Term> keys,
                      std::vector<Term> targets);

// Calendar.cpp
Term buildShift(TermBuilder &b, const Term &moment, CalendarInterval interval);
Term buildDateTrunc(TermBuilder &b, llvm::StringRef unit, const Term &moment);
Term buildTimeBucket(TermBuilder &b, const Term &width, const Term &moment);

// Casts.cpp
Term buildCast(TermBuilder &b, const Expr &cast, const Term &operand);
Term buildText(TermBuilder &b, const Term &value);

// Choices.cpp
/// Returns the first result whose condition is true, or else the last.
Term buildChoice(TermBuilder &b, llvm::ArrayRef<mlir::Value> conditions,
                 Terms results);
Term buildCase(TermBuilder &b, Terms operands);

// Expressions.cpp
/// Builds anything but a name, an aggregate or a subquery, from its operands'
/// terms.
Term buildExpression(TermBuilder &b, const Expr &expr, Terms operands);

// Functions.cpp
void checkArguments(TermBuilder &b, const Expr &call, size_t fewest,
                    size_t most);
Term buildCall(TermBuilder &b, const Expr &call, Terms arguments);
/// Calls a function of plans, with the arguments as its operands and literals.
Term buildFunction(TermBuilder &b, llvm::StringRef name, Terms arguments);

/// These build a call of the function `name` from other ops, or with other
/// arguments. Each returns nothing for a call that it leaves as it is.
std::optional<Term> rewriteChoice(TermBuilder &b, llvm::StringRef name,
                                  Terms x);
std::optional<Term> rewriteRounding(TermBuilder &b, llvm::StringRef name,
                                    Terms x);
std::optional<Term> rewriteTime(TermBuilder &b, llvm::StringRef name, Terms x);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_OPERATORS_H
