// Builds comparisons, IN, LIKE and null tests.

#include "SQL/Operators.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

/// Past this many literals a hash lookup beats vector comparisons.
constexpr size_t kMaxComparedLiterals = 16;

static Predicate mirror(Predicate predicate) {
  constexpr std::array mirrored = {Predicate::Eq, Predicate::Ne, Predicate::Gt,
                                   Predicate::Ge, Predicate::Lt, Predicate::Le};
  return mirrored[static_cast<size_t>(predicate)];
}

static bool holds(Predicate predicate, int order) {
  std::array results = {order == 0, order != 0, order < 0,
                        order <= 0, order > 0,  order >= 0};
  return results[static_cast<size_t>(predicate)];
}

Value sql::buildIsValid(TermBuilder &b, const Term &term) {
  if (term.form == Term::Form::Column)
    return b.create<IsValidOp>(term.column);
  return b.emitBool(!term.isNull());
}

/// Returns `result` where the term has a value, and null elsewhere.
static Value buildKnown(TermBuilder &b, const Term &term, bool result) {
  Value known = b.emitBool(result);
  return b.create<NullIfOp>(known, b.create<NotOp>(buildIsValid(b, term)));
}

/// Returns null. It still uses the term, whose joins and folds must stay.
static Value buildUnknown(TermBuilder &b, const Term &term) {
  Value any = buildIsValid(b, term);
  return b.create<NullIfOp>(any, b.emitBool(true));
}

static Attribute getText(TermBuilder &b, const Term &subject,
                         const Term &literal) {
  if (!literal.isString())
    b.mismatch(literal, "a string to compare with " + b.describe(subject));
  if (subject.is(TypeKind::Binary) && literal.text.getValue().contains('\\'))
    b.refuse("an escape in a string of bytes");
  // These would compare as bytes, and not as what was meant.
  static const llvm::Regex kDate("^[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]|$)");
  static const llvm::Regex kUuid("^[0-9a-f]{8}(-[0-9a-f]{4}){4}[0-9a-f]{8}$",
                                 llvm::Regex::IgnoreCase);
  if (!subject.reason.empty() && kDate.match(literal.text))
    b.mismatch(subject, "a date or a timestamp");
  if (subject.is(TypeKind::Binary) && kUuid.match(literal.text))
    b.refuse("comparing bytes with a UUID");
  return literal.text;
}

static Value compareText(TermBuilder &b, Predicate predicate, const Term &lhs,
                         const Term &rhs) {
  if (rhs.form == Term::Form::Column && rhs.type == lhs.type) {
    Term order = b.call("compare", {lhs, rhs});
    Value sign = b.emit(order);
    return b.create<CompareOp>(predicate, sign, b.emitInteger(0, order.type));
  }
  Attribute literal = getText(b, lhs, rhs);
  if (lhs.isString())
    return b.emitBool(holds(predicate, lhs.text.compare(rhs.text)));
  bool isNegated =
      holds(predicate, -1) + holds(predicate, 0) + holds(predicate, 1) == 2;
  StringRef test = holds(predicate, 0) != isNegated    ? "in"
                   : holds(predicate, -1) != isNegated ? "less"
                                                       : "greater";
  Value match = b.emit(b.call(test, lhs, literal));
  return isNegated ? b.create<NotOp>(match) : match;
}

/// Returns a constant in the units of `type`, rounded down, and whether that is
/// its exact value.
static std::pair<APInt, bool> rescale(TermBuilder &b, const Term &constant,
                                      const ColumnType &type) {
  Term local = b.localize(constant, type.zone);
  APInt scaled = local.stored * getUnits(type), units = getUnits(local.type);
  return {llvm::APIntOps::RoundingSDiv(scaled, units, APInt::Rounding::DOWN),
          scaled.srem(units).isZero()};
}

/// Compares in the column's own type, which keeps vectors narrow and cannot
/// overflow.
static Value compareExact(TermBuilder &b, Predicate predicate,
                          const Term &column, const Term &constant) {
  auto [bound, isExact] = rescale(b, constant, column.type);
  if (!fits(bound, column.type))
    return buildKnown(b, column, holds(predicate, bound.isNegative() ? 1 : -1));
  if (!isExact && holds(predicate, -1) == holds(predicate, 1))
    return buildKnown(b, column, holds(predicate, 1));
  if (!isExact)
    predicate = holds(predicate, 1) ? Predicate::Gt : Predicate::Le;
  Value values = b.emit(column);
  return b.create<CompareOp>(predicate, values,
                             b.emit(Term::constant(column.type, bound)));
}

/// Returns a moment in the units of `type`, with room for any: a date may lie
/// outside the range of a fine timestamp, and still compares with one.
static Value emitUnits(TermBuilder &b, const Term &moment,
                       const ColumnType &type) {
  ColumnType roomy{TypeKind::Int, 128};
  Value stored = b.emit(b.cast(b.localize(moment, type.zone), roomy));
  APInt factor = getUnits(type).udiv(getUnits(moment.type));
  return b.create<MulOp>(stored, b.emit(Term::constant(roomy, factor)));
}

Value sql::buildComparison(TermBuilder &b, StringRef symbol, Term lhs,
                           Term rhs) {
  Predicate predicate = llvm::StringSwitch<Predicate>(symbol)
                            .Cases("=", "==", Predicate::Eq)
                            .Cases("<>", "!=", Predicate::Ne)
                            .Case("<", Predicate::Lt)
                            .Case("<=", Predicate::Le)
                            .Case(">", Predicate::Gt)
                            .Default(Predicate::Ge);
  if (lhs.isNull() || rhs.isNull())
    return buildUnknown(b, lhs.isNull() ? rhs : lhs);
  if (lhs.form > rhs.form) {
    std::swap(lhs, rhs);
    predicate = mirror(predicate);
  }
  if (lhs.type.isBytes())
    return compareText(b, predicate, lhs, rhs);

  rhs = b.readString(rhs, lhs.type);
  ColumnType type = b.unify({lhs, rhs});
  if (type.kind == TypeKind::Bool) {
    if (holds(predicate, -1) == holds(predicate, 1)) {
      Value first = b.emit(lhs);
      Value differs = b.create<XorOp>(first, b.emit(rhs));
      return predicate == Predicate::Ne ? differs : b.create<NotOp>(differs);
    }
    type = {TypeKind::Int, 8};
  } else if (rhs.isConstant() && type.kind != TypeKind::Float &&
             !lhs.is(TypeKind::Bool)) {
    return compareExact(b, predicate, lhs, rhs);
  } else if (lhs.isMoment() && type.scale == 9 &&
             lhs.type.scale != rhs.type.scale) {
    Value first = emitUnits(b, lhs, type);
    return b.create<CompareOp>(predicate, first, emitUnits(b, rhs, type));
  }
  Value first = b.emit(lhs, type);
  return b.create<CompareOp>(predicate, first, b.emit(rhs, type));
}

/// Returns the distinct values among `literals` that the subject can equal, in
/// an order that does not depend on theirs.
static SmallVector<Attribute> getMembers(TermBuilder &b, const Term &subject,
                                         ArrayRef<Term> literals) {
  SmallVector<Attribute> members;
  for (const Term &literal : literals) {
    if (subject.type.isBytes()) {
      members.push_back(getText(b, subject, literal));
    } else if (subject.is(TypeKind::Float)) {
      members.push_back(b.getAttribute(b.convert(literal, subject.type)));
    } else if (auto [value, isExact] = rescale(b, literal, subject.type);
               isExact && fits(value, subject.type)) {
      members.push_back(b.getAttribute(Term::constant(subject.type, value)));
    }
  }
  llvm::sort(members, isLess);
  members.erase(llvm::unique(members), members.end());
  return members;
}

static Value buildMembership(TermBuilder &b, Term subject,
                             SmallVector<Term, 0> literals) {
  if (!subject.type.isBytes()) {
    literals.push_back(subject);
    ColumnType common = b.unify(literals);
    literals.pop_back();
    if (common.kind == TypeKind::Float)
      subject = b.convert(subject, common);
  }
  SmallVector<Attribute> members = getMembers(b, subject, literals);
  if (members.empty())
    return buildKnown(b, subject, false);
  if (subject.type.isBytes() || members.size() > kMaxComparedLiterals)
    return b.call("in", subject, members).column;
  auto tests = llvm::map_to_vector(members, [&](Attribute member) {
    return b.create<CompareOp>(Predicate::Eq, subject.column,
                               b.create<ConstantOp>(subject.column.getType(),
                                                    cast<TypedAttr>(member)));
  });
  return b.combine<OrOp>(tests);
}

Value sql::buildIn(TermBuilder &b, Term subject, ArrayRef<Term> items) {
  bool hasMembers =
      subject.form == Term::Form::Column && !subject.is(TypeKind::Bool);
  SmallVector<Term, 0> literals;
  SetVector<Value> tests;
  for (const Term &item : items)
    if (hasMembers && !item.is(TypeKind::Bool) &&
        (item.isConstant() || item.isString()))
      literals.push_back(b.readString(item, subject.type));
    else
      tests.insert(buildComparison(b, "=", subject, item));
  if (!literals.empty())
    tests.insert(buildMembership(b, std::move(subject), std::move(literals)));
  return b.combine<OrOp>(tests.getArrayRef());
}

Value sql::buildIsDistinct(TermBuilder &b, const Term &lhs, const Term &rhs) {
  Value differs = buildComparison(b, "<>", lhs, rhs),
        isValid = buildIsValid(b, lhs);
  Value oneIsNull = b.create<XorOp>(isValid, buildIsValid(b, rhs));
  return b.create<SelectOp>(differs, b.emitBool(true), oneIsNull);
}

Value sql::buildLike(TermBuilder &b, const Expr &like,
                     ArrayRef<Term> operands) {
  const Term &subject = operands[0], &pattern = operands[1];
  for (const Term &side : operands)
    if (!side.isNull() && !side.is(TypeKind::Text))
      b.mismatch(side, "text for LIKE");
  if (llvm::any_of(operands, std::mem_fn(&Term::isNull)))
    return buildUnknown(b, subject.isNull() ? pattern : subject);
  if (like.text == "like" && operands.size() == 2 && pattern.isString())
    return b.emit(b.call("like", subject, getText(b, subject, pattern)));
  if (operands.size() > 2 && !operands[2].isString())
    b.refuse("an ESCAPE that is no string");
  return b.emit(
      b.call(like.text + "_escape", {subject, pattern},
             operands.size() > 2 ? operands[2].text : b.ops.getStringAttr("")));
}

Value sql::buildLink(TermBuilder &b, std::vector<Term> keys,
                     std::vector<Term> targets) {
  for (auto [key, target] : llvm::zip_equal(keys, targets))
    if (!key.isInteger() || !target.isInteger()) {
      ColumnType common = b.unify({key, target});
      key = b.convert(key, common);
      target = b.convert(target, common);
    }
  auto getKey = [&](ArrayRef<Term> parts) {
    return b.emit(parts.size() == 1 ? parts[0] : b.call("tuple", parts));
  };
  Value key = getKey(keys);
  return b.create<LinkOp>(key, getKey(targets));
}
