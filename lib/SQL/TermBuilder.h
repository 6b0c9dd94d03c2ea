// Builds a subplan's ops from typed terms.

#ifndef SEGFOLD_SQL_TERMBUILDER_H
#define SEGFOLD_SQL_TERMBUILDER_H

#include "Dialect/FoldOps.h"
#include "SQL/Intervals.h"
#include "SQL/Translate.h"
#include "mlir/IR/Builders.h"

#include <unordered_map>

namespace segfold::sql {

using TypeKind = ColumnType::Kind;

/// The value of an expression. Literals stay out of the plan until their
/// neighbours have decided their type.
struct Term {
  enum class Form { Column, Constant, Null, String, Interval };

  static Term of(ColumnType type, mlir::Value column) {
    return {Form::Column, std::move(type), column};
  }
  static Term mask(mlir::Value column) { return of({TypeKind::Bool}, column); }
  static Term string(mlir::StringAttr text, TypeKind kind = TypeKind::Text) {
    return {.form = Form::String, .type = {kind}, .text = text};
  }
  static Term constant(ColumnType type, llvm::APInt stored) {
    return {Form::Constant, std::move(type), {}, std::move(stored)};
  }

  /// Returns the same value in other rows, or in another subplan.
  Term movedTo(mlir::Value other) const {
    Term moved = *this;
    moved.column = other;
    moved.days = nullptr;
    return moved;
  }

  bool is(TypeKind kind) const {
    return form != Form::Interval && type.kind == kind;
  }
  bool isConstant() const { return form == Form::Constant; }
  bool isNull() const { return form == Form::Null; }
  bool isString() const { return form == Form::String; }
  bool isInteger() const { return is(TypeKind::Int) || is(TypeKind::UInt); }
  bool isMoment() const {
    return is(TypeKind::Date) || is(TypeKind::Timestamp);
  }

  Form form = Form::Null;
  ColumnType type{TypeKind::Int, 32};
  mlir::Value column;
  /// A constant: `real` if it is a float, and otherwise its stored integer.
  llvm::APInt stored{};
  double real = 0;
  CalendarInterval interval;
  /// If it is a duration made of so many days, which a zone's clocks may need.
  mlir::Value days;
  mlir::StringAttr text;
  /// For messages.
  const Expr *source = nullptr;
  /// For messages: why a stored column has its type.
  llvm::StringRef reason;
};

/// Returns an integer wide enough for the product of any two stored values.
llvm::APInt wide(__int128 value);
/// Returns how many stored units of an exact type make one, or make a day.
llvm::APInt getUnits(const ColumnType &type);
/// Whether `stored` is a value of an exact type.
bool fits(const llvm::APInt &stored, const ColumnType &type);
/// Returns the decimal that holds every value of an integer or decimal.
ColumnType asDecimal(const ColumnType &type);

class TermBuilder {
public:
  /// `opCount` counts the ops of all the plan's subplans.
  TermBuilder(const Query &query, const Catalog &catalog, mlir::Block *body,
              size_t &opCount)
      : query(query), catalog(catalog), ops(mlir::OpBuilder::atBlockEnd(body)),
        opCount(opCount) {}

  /// Equal ops are made once, so equal expressions have the same value.
  template <typename Op, typename... Args>
  mlir::Value create(Args &&...args) {
    return intern(
        ops.create<Op>(ops.getUnknownLoc(), std::forward<Args>(args)...));
  }

  mlir::Type getElement(const ColumnType &type);
  mlir::Type getColumn(const ColumnType &type) {
    return fold::getColumnType(getElement(type));
  }
  mlir::TypedAttr getAttribute(const Term &constant);

  /// Returns an interval as the duration that it is as a value. Other terms
  /// stay.
  Term settle(const Term &term) const;
  /// Puts a term into the plan.
  mlir::Value emit(const Term &term);
  mlir::Value emit(const Term &term, const ColumnType &type) {
    return emit(convert(term, type));
  }
  mlir::Value emitInteger(int64_t value, const ColumnType &type);
  mlir::Value emitBool(bool value);
  /// Numbers are true unless they are zero.
  mlir::Value emitCondition(const Term &term);
  /// Calls a scalar function on operands that it takes as they are. `stated` is
  /// the result's type, if the function leaves that open.
  Term call(llvm::StringRef name, llvm::ArrayRef<Term> operands,
            llvm::ArrayRef<mlir::Attribute> literals = {},
            const std::optional<ColumnType> &stated = std::nullopt);
  /// Returns the term where the mask is true, and null elsewhere.
  Term nullUnless(const Term &term, mlir::Value mask);
  /// Adds a test to a filter, which may be null. With that on the left, the
  /// passes see that the test only narrows it.
  mlir::Value narrow(mlir::Value filter, mlir::Value test) {
    return filter ? create<fold::AndOp>(filter, test) : test;
  }
  /// Combines masks in a balanced tree, since the passes recurse along it.
  template <typename Op>
  mlir::Value combine(llvm::ArrayRef<mlir::Value> masks) {
    if (masks.size() == 1)
      return masks.front();
    mlir::Value lhs = combine<Op>(masks.drop_back(masks.size() / 2));
    return create<Op>(lhs, combine<Op>(masks.take_back(masks.size() / 2)));
  }

  /// Returns the term of a number's text, if it is one.
  static std::optional<Term> readNumber(llvm::StringRef text);
  /// Reads an untyped parameter as the text that it spells. Other terms stay.
  Term asText(const Term &term);
  /// Reads a string as a constant of the type's kind. Other terms stay.
  Term readString(const Term &term, const ColumnType &type);
  /// Reads a value without a zone as the clocks of `zone` show it.
  Term localize(const Term &term, const std::string &zone);
  /// Returns the type that all the terms convert to.
  ColumnType unify(llvm::ArrayRef<Term> terms);
  Term convert(const Term &term, const ColumnType &type);
  /// Emits a `fold.cast`, which keeps stored times as they are.
  Term cast(const Term &term, const ColumnType &type);

  /// Returns words such as "'origin' of type text".
  static std::string describe(const Term &term);
  [[noreturn]] void mismatch(const Term &term, const llvm::Twine &expected);
  [[noreturn]] void refuse(const llvm::Twine &what) { query.refuse(at, what); }

  const Query &query;
  const Catalog &catalog;
  mlir::OpBuilder ops;
  /// The place in the query that is being translated.
  size_t at = 0;

private:
  mlir::Value intern(mlir::Operation *op);
  std::optional<Term> foldCall(fold::CallOp op);

  size_t &opCount;
  std::unordered_multimap<size_t, mlir::Operation *> interned;
};

} // namespace segfold::sql

#endif // SEGFOLD_SQL_TERMBUILDER_H
