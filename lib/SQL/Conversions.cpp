// Gives literals their types, and converts terms to a common one.

#include "SQL/TermBuilder.h"
#include "Support/Moments.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

constexpr unsigned kWideBits = 256;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

APInt sql::wide(__int128 value) {
  std::array words = {static_cast<uint64_t>(value),
                      static_cast<uint64_t>(value >> 64)};
  return APInt(128, words).sext(kWideBits);
}

static APInt getPowerOfTen(unsigned exponent) {
  return llvm::APIntOps::pow(wide(10), exponent);
}

APInt sql::getUnits(const ColumnType &type) {
  return getPowerOfTen(type.scale) * (type.hasTimeUnit() ? kSecondsPerDay : 1);
}

bool sql::fits(const APInt &stored, const ColumnType &type) {
  if (type.kind == TypeKind::Decimal || type.bits == 128)
    return stored.abs().ult(getPowerOfTen(asDecimal(type).precision));
  if (type.kind == TypeKind::UInt)
    return stored.isIntN(type.bits);
  return stored.isSignedIntN(type.getStorage().bits);
}

ColumnType sql::asDecimal(const ColumnType &type) {
  if (type.kind == TypeKind::Decimal)
    return type;
  constexpr std::array<unsigned, 5> digits = {3, 5, 10, 19, 38};
  bool isWidest = type.kind == TypeKind::UInt && type.bits == 64;
  return {TypeKind::Decimal, 0,
          digits[llvm::Log2_32(type.bits / 8)] + isWidest};
}

static ColumnType unifyNumbers(const ColumnType &a, const ColumnType &b) {
  if (a.kind == b.kind && a.kind != TypeKind::Decimal)
    return a.bits < b.bits ? b : a;
  if (a.kind == TypeKind::Float || b.kind == TypeKind::Float)
    return a.kind == TypeKind::Float ? a : b;
  if (a.kind == TypeKind::Decimal || b.kind == TypeKind::Decimal) {
    unsigned scale = std::max(a.scale, b.scale);
    unsigned whole = std::max(asDecimal(a).precision - a.scale,
                              asDecimal(b).precision - b.scale);
    return {TypeKind::Decimal, 0, std::min(whole + scale, kMaxPrecision),
            scale};
  }
  return {TypeKind::Int, a.kind == TypeKind::Int
                             ? std::max(a.bits, 2 * b.bits)
                             : std::max(b.bits, 2 * a.bits)};
}

static std::optional<ColumnType> unifyTypes(const ColumnType &a,
                                            const ColumnType &b) {
  if (a == b || (a.isNumber() && b.kind == TypeKind::Bool))
    return a;
  if (a.kind == TypeKind::Bool && b.isNumber())
    return b;
  if (a.isNumber() && b.isNumber())
    return unifyNumbers(a, b);
  if (a.kind == TypeKind::Timestamp && b.kind == TypeKind::Date)
    return a;
  if (a.kind == TypeKind::Date && b.kind == TypeKind::Timestamp)
    return b;
  if (a.kind != b.kind)
    return std::nullopt;
  return ColumnType{a.kind, 0, 0, std::max(a.scale, b.scale),
                    a.zone.empty() ? b.zone : a.zone};
}

ColumnType TermBuilder::unify(ArrayRef<Term> terms) {
  // Columns come first, since literals adapt to them.
  const Term *first = nullptr;
  ColumnType common = Term().type;
  for (Term::Form form : {Term::Form::Column, Term::Form::Constant})
    for (const Term &term : terms) {
      // `NULL` alone has no type, but a cast of it has.
      bool isTypedNull = term.isNull() && form == Term::Form::Constant &&
                         term.source && term.source->kind != Expr::Kind::Null;
      if (term.form != form && !isTypedNull)
        continue;
      if (!first) {
        first = &term;
        common = term.type;
      }
      bool isLiteral = term.source && term.source->kind == Expr::Kind::Number;
      if (isLiteral && term.isConstant() && term.isInteger() &&
          (common.kind == TypeKind::Int || common.kind == TypeKind::UInt) &&
          fits(term.stored, common))
        continue;
      std::optional<ColumnType> both = unifyTypes(common, term.type);
      if (!both)
        mismatch(term, "a value that goes with " + describe(*first));
      common = *both;
    }
  if (!first && llvm::any_of(terms, std::mem_fn(&Term::isString)))
    return {TypeKind::Text};
  return common;
}

//===----------------------------------------------------------------------===//
// Literals
//===----------------------------------------------------------------------===//

static Term makeReal(double value, unsigned bits) {
  Term term = Term::constant({TypeKind::Float, bits}, wide(0));
  term.real = value;
  return term;
}

static std::optional<Term> readReal(StringRef text, unsigned bits) {
  APFloat value(bits == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble());
  auto status = value.convertFromString(text, APFloat::rmNearestTiesToEven);
  if (llvm::errorToBool(status.takeError()) || (*status & APFloat::opOverflow))
    return std::nullopt;
  return makeReal(value.convertToDouble(), bits);
}

std::optional<Term> TermBuilder::readNumber(StringRef text) {
  StringRef rest = text;
  bool isNegative = rest.consume_front("-");
  auto [whole, fraction] = rest.split('.');
  std::string digits = (whole + fraction).str();
  if (digits.empty() || digits.size() > kMaxPrecision ||
      !llvm::all_of(digits, llvm::isDigit))
    return readReal(text, 64);

  APInt magnitude(kWideBits, digits, 10);
  ColumnType type{TypeKind::Int, 32};
  if (rest.contains('.'))
    type = {TypeKind::Decimal, 0, static_cast<unsigned>(digits.size()),
            static_cast<unsigned>(fraction.size())};
  APInt value = isNegative ? -magnitude : magnitude;
  while (!fits(type.bits == 32 ? magnitude : value, type))
    type.bits *= 2;
  return Term::constant(type, value);
}

/// Returns a constant as one of another exact type, if its value stays.
static std::optional<Term> convertExactly(const Term &term,
                                          const ColumnType &type) {
  APInt quotient, remainder;
  APInt::sdivrem(term.stored * getUnits(type), getUnits(term.type), quotient,
                 remainder);
  if (!remainder.isZero() || !fits(quotient, type))
    return std::nullopt;
  return Term::constant(type, quotient);
}

static std::optional<Term> readMoment(StringRef text, const ColumnType &type) {
  std::optional<Moment> moment = scanMoment(text, {.isLiteral = true});
  if (!moment || moment->hasDate == (type.kind == TypeKind::Time) ||
      (moment->hasZone && type.zone.empty()))
    return std::nullopt;
  ColumnType read = type;
  read.zone = moment->hasZone ? "UTC" : "";
  if (type.kind != TypeKind::Date)
    read.scale = type.scale == 9 && moment->nanoseconds % 1'000 ? 9 : 6;
  APInt nanoseconds =
      wide(__int128{moment->seconds} * 1'000'000'000 + moment->nanoseconds);
  APInt stored = llvm::APIntOps::RoundingSDiv(nanoseconds * getUnits(read),
                                              wide(kMicrosecondsPerDay * 1'000),
                                              APInt::Rounding::DOWN);
  if (!fits(stored, read))
    return std::nullopt;
  return Term::constant(read, stored);
}

Term TermBuilder::asText(const Term &term) {
  if (!term.source || !term.source->isUntyped)
    return term;
  Term text = Term::string(ops.getStringAttr(term.source->text));
  text.source = term.source;
  return text;
}

Term TermBuilder::readString(const Term &term, const ColumnType &type) {
  if (!term.isString() || type.isBytes())
    return term;
  StringRef text = term.text.getValue().trim();
  std::string lower = text.lower();
  std::optional<Term> value;
  std::string expected = "a value of type " + type.str();
  if (type.kind == TypeKind::Bool) {
    if (lower == "true" || lower == "false")
      value = Term::constant(type, wide(lower == "true"));
  } else if (type.kind == TypeKind::Float) {
    value = readReal(lower == "infinity"    ? "inf"
                     : lower == "-infinity" ? "-inf"
                                            : lower,
                     type.bits);
  } else if (type.isNumber()) {
    value = readNumber(text);
    value = value && !value->is(TypeKind::Float) ? convertExactly(*value, type)
                                                 : std::nullopt;
  } else if (type.kind == TypeKind::Duration) {
    if (std::optional<CalendarInterval> interval = parseInterval(text))
      value = settle({.form = Term::Form::Interval,
                      .interval = *interval,
                      .source = term.source});
    expected = "an interval like '90 seconds'";
  } else {
    value = readMoment(text, type);
    expected = type.kind == TypeKind::Date   ? "a date like '2024-03-01'"
               : type.kind == TypeKind::Time ? "a time like '09:30:00'"
               : type.zone.empty()
                   ? "a timestamp like '2024-03-01 09:30:00'"
                   : "a timestamp like '2024-03-01 09:30:00+01'";
  }
  if (!value)
    mismatch(term, expected);
  value->source = term.source;
  return *value;
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

Term TermBuilder::localize(const Term &term, const std::string &zone) {
  if (!term.isMoment() || !term.type.zone.empty() || isUniversal(zone))
    return term;
  ColumnType type{TypeKind::Timestamp, 0, 0, term.type.scale, zone};
  if (!term.isConstant())
    return call("same_clock", term, {}, type);
  APInt stored = (term.stored * getUnits(type)).sdiv(getUnits(term.type));
  APInt perSecond = getPowerOfTen(type.scale);
  APInt seconds =
      llvm::APIntOps::RoundingSDiv(stored, perSecond, APInt::Rounding::DOWN);
  int64_t offset = catalog.getOffset(zone, seconds.getSExtValue());
  Term local = Term::constant(type, stored - wide(offset) * perSecond);
  local.source = term.source;
  return local;
}

Term TermBuilder::cast(const Term &term, const ColumnType &type) {
  if (term.type == type)
    return term;
  return Term::of(type, create<CastOp>(getColumn(type), emit(term)));
}

Term TermBuilder::convert(const Term &given, const ColumnType &type) {
  Term term = readString(settle(given), type);
  if (term.isNull())
    return {.type = type, .source = term.source};
  if (term.type == type)
    return term;
  if (term.isString())
    return Term::string(term.text, type.kind);
  if (term.is(TypeKind::Timestamp) &&
      (type.kind == TypeKind::Time ||
       (type.zone.empty() && !isUniversal(term.type.zone) &&
        unifyTypes(term.type, type))))
    return call("same_clock", term, {}, type);
  if (!unifyTypes(term.type, type))
    mismatch(term, "a value that converts to " + type.str());

  if (type.kind == TypeKind::Bool)
    return Term::mask(emitCondition(term));
  if (term.is(TypeKind::Bool)) {
    ColumnType bit{TypeKind::Int, 8};
    Value mask = emit(term), one = emitInteger(1, bit);
    Value number = create<SelectOp>(mask, one, emitInteger(0, bit));
    Value isMissing = create<NotOp>(create<IsValidOp>(mask));
    return cast(Term::of(bit, create<NullIfOp>(number, isMissing)), type);
  }
  term = localize(term, type.zone);

  if (term.isConstant() && !term.is(TypeKind::Float)) {
    std::optional<Term> folded =
        type.kind == TypeKind::Float
            ? readReal(llvm::toString(term.stored, 10, /*Signed=*/true) + "e-" +
                           std::to_string(term.type.scale),
                       type.bits)
            : convertExactly(term, type);
    if (folded)
      return *folded;
    if (query.now && term.isMoment())
      return call("same_clock", term, {}, type);
  }
  if (term.isConstant() && term.is(TypeKind::Float) &&
      type == ColumnType{TypeKind::Float, 64})
    return makeReal(term.real, 64);
  return cast(term, type);
}
