// Builds CAST and TRY_CAST.

#include "SQL/Operators.h"
#include "Support/TypeNames.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::sql;

Term sql::buildText(TermBuilder &b, const Term &given) {
  Term value = b.asText(b.settle(given));
  if (value.is(TypeKind::Binary))
    b.refuse("converting " + b.describe(value) + " to text");
  if (value.isNull() || value.is(TypeKind::Text))
    return b.convert(value, kText);
  return b.call("to_text", value);
}

Term sql::buildCast(TermBuilder &b, const Expr &cast, const Term &operand) {
  std::string name = StringRef(cast.text).upper() +
                     (cast.detail.empty() ? "" : "(" + cast.detail + ")");
  std::optional<ColumnType> type = parseTypeName(name, TypeSyntax::Sql);
  if (!type)
    b.refuse("the type " + name);
  if (type->kind == TypeKind::Text)
    return buildText(b, operand);
  if (operand.isString() && type->kind == TypeKind::Duration)
    if (std::optional<CalendarInterval> interval = parseInterval(operand.text))
      return {.form = Term::Form::Interval, .interval = *interval};
  // Without an offset it takes the zone of what it meets.
  if (operand.isString() && !cast.isTry && type->kind == TypeKind::Timestamp)
    return b.readString(operand, *type);
  if (operand.is(TypeKind::Text) && !operand.isNull() &&
      (cast.isTry || !operand.isString()))
    return b.call(cast.isTry ? "try_parse" : "parse", operand, {}, type);
  if (cast.isTry && !operand.isNull() && type->isNumber() &&
      (operand.type.isNumber() || operand.is(TypeKind::Bool))) {
    Term number = operand.type.isNumber()
                      ? operand
                      : b.convert(operand, {TypeKind::Int, 8});
    return b.call("try_cast", number, {}, type);
  }
  return b.convert(operand, *type);
}
