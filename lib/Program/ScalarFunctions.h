// The scalar functions of `fold.call` and of SQL.

#ifndef SEGFOLD_PROGRAM_SCALARFUNCTIONS_H
#define SEGFOLD_PROGRAM_SCALARFUNCTIONS_H

#include "Program/FloatParts.h"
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

  /// Returns a number of the type that `like` has. It is whole unless that is a
  /// float.
  virtual Column constant(double value, Column like) = 0;
  virtual int countFractionBits(Column floats) = 0;
  virtual Column add(Column lhs, Column rhs) = 0;
  virtual Column subtract(Column lhs, Column rhs) = 0;
  virtual Column multiply(Column lhs, Column rhs) = 0;
  virtual Column isLess(Column lhs, Column rhs) = 0;
  virtual Column select(Column condition, Column ifTrue, Column ifFalse) = 0;
  /// Converts to the call's result type, and gives null where that overflows.
  virtual Column tryCast(Column number) = 0;
  virtual Column takePart(FloatPart part, Column floats) = 0;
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
  /// Also those that overflow, or are not defined. The stage that uses such a
  /// result knows whether its row is selected, and raises the error.
  AlsoOverflow,
  /// The function sees null operands, and decides.
  Own,
  /// It gives the operand that its first chooses, as `fold.select` does.
  Chosen,
};

constexpr llvm::StringLiteral kDoesNotFit = "a value does not fit its type";
/// Returns the message of an `Overflow`, which has one of `causes`.
std::string describeFailure(llvm::StringRef expression,
                            llvm::ArrayRef<llvm::StringRef> causes);

/// A function of plans, of SQL, or of both. Plans compute it by its formula, or
/// else the runtime does: see `bindFunction`. SQL passes its arguments as the
/// operands and then the literals, unless it rewrites the call: see
/// `buildCall`.
struct ScalarFunction {
  /// Plans and state files hold it, so it never changes.
  llvm::StringLiteral name;
  /// The functions of SQL that are this one, with spaces between them.
  llvm::StringLiteral sqlNames = "";
  /// Its arguments in SQL. Optional ones follow a `[`, and `..` repeats the
  /// last.
  llvm::StringLiteral usage = "";
  llvm::StringLiteral doc;

  /// Plans have no function without operands.
  std::vector<TypeClass> operands = {};
  /// How often the last operand is given.
  enum class Last { Once, Optional, Repeated } last = Last::Once;
  std::vector<LiteralKind> literals = {};
  /// The result has this type, or the call states one of that class, or it has
  /// the type of an operand.
  std::optional<ColumnType> result = std::nullopt;
  std::optional<TypeClass> statedResult = std::nullopt;
  unsigned resultOperand = 0;
  NullRule nulls = NullRule::Kept;
  /// With `NullRule::AlsoOverflow`: the cause, for messages.
  llvm::StringLiteral failure = kDoesNotFit;
  Formula::Column (*formula)(Formula &,
                             llvm::ArrayRef<Formula::Column>) = nullptr;
  /// For a function of a date or a timestamp: the one of `kCalendarUnits`
  /// throughout which it stays the same, if there is one.
  llvm::StringLiteral grain = "";
  /// Whether 0.0 and -0.0 can give results that are not equal.
  bool tellsZerosApart = false;

  bool keepsNulls() const {
    return nulls == NullRule::Kept || nulls == NullRule::AlsoOverflow;
  }
  bool takesOperands(size_t count) const {
    return count == operands.size() ||
           (last == Last::Optional && count + 1 == operands.size()) ||
           (last == Last::Repeated && count > operands.size());
  }
  TypeClass getOperandClass(size_t index) const {
    return operands[std::min(index, operands.size() - 1)];
  }
  LiteralKind getLiteralKind(size_t index) const {
    return literals[std::min(index, literals.size() - 1)];
  }
  /// Returns the fewest and the most arguments that `usage` allows.
  std::pair<size_t, size_t> countArguments() const;
};

/// The functions under one heading of the manual.
struct FunctionTopic {
  llvm::StringLiteral title;
  std::vector<ScalarFunction> functions;
};

llvm::ArrayRef<FunctionTopic> getFunctionTopics();
/// Returns the function that plans have by this name, or null.
const ScalarFunction *findScalarFunction(llvm::StringRef name);
/// Returns the function that SQL has by this name in lower case, or null.
const ScalarFunction *findSqlFunction(llvm::StringRef name);

/// One use of a function that the runtime computes.
struct FunctionCall {
  struct Operand {
    ColumnType type;
    bool isConstant = false;
  };
  /// A value of an operand's type is its text, or its bytes in plain storage.
  using Literal = std::variant<int64_t, std::string>;

  int64_t getInteger(size_t index) const {
    return std::get<int64_t>(literals[index]);
  }
  const std::string &getText(size_t index) const {
    return std::get<std::string>(literals[index]);
  }

  const ScalarFunction *function = nullptr;
  std::vector<Operand> operands;
  ColumnType result;
  std::vector<Literal> literals;
};

} // namespace segfold

#endif // SEGFOLD_PROGRAM_SCALARFUNCTIONS_H
