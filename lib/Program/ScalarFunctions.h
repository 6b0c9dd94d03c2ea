// The scalar functions that `fold.call` can name.

#ifndef SEGFOLD_PROGRAM_SCALARFUNCTIONS_H
#define SEGFOLD_PROGRAM_SCALARFUNCTIONS_H

#include "Program/TypeClass.h"
#include "llvm/ADT/ArrayRef.h"

#include <variant>
#include <vector>

namespace segfold {

/// Spells a function in the dialect's ops, from which it has its nulls, its
/// range and its overflow. Kernels then compute it with the rest.
class Formula {
public:
  /// Stands for one of the formula's columns.
  enum class Column : size_t {};

  virtual ~Formula() = default;

  /// Returns a number of the type that `like` has.
  virtual Column constant(int value, Column like) = 0;
  virtual Column subtract(Column lhs, Column rhs) = 0;
  virtual Column isLess(Column lhs, Column rhs) = 0;
  virtual Column select(Column condition, Column ifTrue, Column ifFalse) = 0;
};

/// An argument that is fixed in the plan.
enum class LiteralKind {
  Text,
  /// An integer of 32 bits.
  Integer,
  /// One of those, from 1.
  Positive,
  /// One of `kCalendarUnits`.
  CalendarUnit,
  /// Any number of values of the first operand's type.
  Values,
};

constexpr llvm::StringLiteral kCalendarUnits =
    "year quarter month week day hour minute second";

/// Which results of a function are null.
enum class NullRule {
  /// Those of a null operand.
  Kept,
  /// Also those that overflow. The stage that uses such a result knows whether
  /// its row is selected, and raises the error.
  AlsoOverflow,
};

struct ScalarFunction {
  /// Plans and state files hold it, so it never changes.
  llvm::StringLiteral name;
  /// The functions of SQL that are this one, with spaces between them.
  llvm::StringLiteral sqlNames = "";
  /// Numbers among them have one type, as in arithmetic.
  std::vector<TypeClass> operands;
  std::vector<LiteralKind> literals = {};
  /// Without one, the result has the first operand's type.
  std::optional<ColumnType> result = std::nullopt;
  NullRule nulls = NullRule::Kept;
  /// Without one the runtime computes the function, which then has one operand,
  /// once for each label or row: see `bindFunction`.
  Formula::Column (*formula)(Formula &,
                             llvm::ArrayRef<Formula::Column>) = nullptr;

  LiteralKind getLiteralKind(size_t index) const {
    return literals[std::min(index, literals.size() - 1)];
  }
};

llvm::ArrayRef<ScalarFunction> getScalarFunctions();
/// Returns null for an unknown name.
const ScalarFunction *findScalarFunction(llvm::StringRef name);

/// One use of a function that the runtime computes.
struct FunctionCall {
  /// A value of the operand's type is its text, or its bytes in plain storage.
  using Literal = std::variant<int64_t, std::string>;

  int64_t getInteger(size_t index) const {
    return std::get<int64_t>(literals[index]);
  }
  const std::string &getText(size_t index) const {
    return std::get<std::string>(literals[index]);
  }

  const ScalarFunction *function = nullptr;
  ColumnType operand, result;
  std::vector<Literal> literals;
};

} // namespace segfold

#endif // SEGFOLD_PROGRAM_SCALARFUNCTIONS_H
