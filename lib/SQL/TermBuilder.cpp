// Puts terms into a plan.

#include "SQL/TermBuilder.h"

#include "Dialect/TypeBridge.h"
#include "Planning/ExportCall.h"
#include "Support/Names.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

Value TermBuilder::intern(Operation *op) {
  using Equivalence = OperationEquivalence;
  size_t hash = Equivalence::computeHash(op, Equivalence::directHashValue,
                                         Equivalence::ignoreHashValue,
                                         Equivalence::IgnoreLocations);
  for (auto [_, other] : llvm::make_range(interned.equal_range(hash)))
    if (other->getName() == op->getName() &&
        other->getOperands() == op->getOperands() &&
        other->getResultTypes() == op->getResultTypes() &&
        other->getPropertiesAsAttribute() == op->getPropertiesAsAttribute()) {
      op->erase();
      return other->getResult(0);
    }
  interned.emplace(hash, op);
  query.checkLimit(++opCount, kMaxOps - 1, at, "operations in a plan");
  return op->getResult(0);
}

Type TermBuilder::getElement(const ColumnType &type) {
  return importType(ops.getContext(), type);
}

TypedAttr TermBuilder::getAttribute(const Term &constant) {
  Type storage = getStorageType(getElement(constant.type));
  if (constant.is(TypeKind::Float))
    return FloatAttr::get(storage, constant.real);
  return IntegerAttr::get(
      storage, constant.stored.trunc(storage.getIntOrFloatBitWidth()));
}

Term TermBuilder::settle(const Term &term) const {
  if (term.form != Term::Form::Interval)
    return term;
  if (term.interval.months)
    query.refuse(term.source ? term.source->at : at,
                 "an interval of months or years as a value");
  Term duration = Term::constant({TypeKind::Duration, 0, 0, 6},
                                 wide(term.interval.days * kMicrosecondsPerDay +
                                      term.interval.microseconds));
  duration.source = term.source;
  return duration;
}

Value TermBuilder::emit(const Term &term) {
  if (term.form == Term::Form::Column)
    return term.column;
  if (term.form == Term::Form::Interval)
    return emit(settle(term));
  if (term.isString())
    return create<ConstantOp>(getColumn(term.type), term.text);
  if (term.type.isBytes())
    return nullUnless(Term::string(ops.getStringAttr(""), term.type.kind),
                      emitBool(false))
        .column;
  if (term.isConstant())
    return create<ConstantOp>(getColumn(term.type), getAttribute(term));
  Value zero = emitInteger(0, term.type);
  return create<NullIfOp>(zero, emitBool(true));
}

Value TermBuilder::emitInteger(int64_t value, const ColumnType &type) {
  Term constant = Term::constant(type, wide(value));
  constant.real = static_cast<double>(value);
  return emit(constant);
}

Value TermBuilder::emitBool(bool value) {
  return emitInteger(value, {TypeKind::Bool});
}

Value TermBuilder::emitCondition(const Term &term) {
  if (term.isNull() || term.is(TypeKind::Bool))
    return emit(term, {TypeKind::Bool});
  if (!term.type.isNumber())
    mismatch(term, "a condition");
  Value number = emit(term);
  return create<CompareOp>(Predicate::Ne, number, emitInteger(0, term.type));
}

Term TermBuilder::nullUnless(const Term &term, Value mask) {
  if (term.type.isBytes())
    return call("select", {Term::mask(mask), term});
  Value value = emit(term), yes = emitBool(true);
  return Term::of(
      term.type,
      create<NullIfOp>(value, create<SelectOp>(mask, emitBool(false), yes)));
}

/// A literal can be a pattern, and lets a scan skip rows.
std::optional<Term> TermBuilder::foldCall(CallOp op) {
  // A longer text would only swell the plan.
  constexpr size_t kMaxFoldedBytes = 1 << 16;
  // States of format 1 hold these calls of constants.
  if (!query.now &&
      isAmong(op.getCallee(), "length like less greater year month day hour "
                              "floor_time add_months"))
    return std::nullopt;
  std::vector<std::string> operands;
  for (Value input : op.getInputs()) {
    auto constant = input.getDefiningOp<ConstantOp>();
    if (!constant)
      return std::nullopt;
    operands.push_back(exportValue(constant.getValue(), getElementType(input)));
  }
  FunctionCall call = exportCall(op);
  std::optional<std::string> bytes = catalog.evaluate(call, operands);
  if (!bytes || bytes->size() > kMaxFoldedBytes)
    return std::nullopt;
  if (call.result.isBytes())
    return Term::string(ops.getStringAttr(*bytes), call.result.kind);
  APInt stored(8 * bytes->size(), 0);
  llvm::LoadIntFromMemory(
      stored, reinterpret_cast<const uint8_t *>(bytes->data()), bytes->size());
  Term constant =
      Term::constant(call.result, stored.sext(wide(0).getBitWidth()));
  if (call.result.kind == TypeKind::UInt)
    constant.stored = stored.zext(constant.stored.getBitWidth());
  if (call.result.kind == TypeKind::Float)
    constant.real =
        call.result.bits == 32 ? stored.bitsToFloat() : stored.bitsToDouble();
  return constant;
}

Term TermBuilder::call(StringRef name, ArrayRef<Term> operands,
                       ArrayRef<Attribute> literals,
                       const std::optional<ColumnType> &stated) {
  const ScalarFunction &function = *findScalarFunction(name);
  ColumnType type = stated.value_or(
      function.result.value_or(operands[function.resultOperand].type));
  auto columns = llvm::map_to_vector(
      operands, [&](const Term &operand) { return emit(operand); });
  Term result = Term::of(type, create<CallOp>(getColumn(type), name, columns,
                                              ops.getArrayAttr(literals)));
  if (function.formula || name == "in")
    return result;
  try {
    auto op = result.column.getDefiningOp<CallOp>();
    catalog.check(exportCall(op));
    return foldCall(op).value_or(result);
  } catch (const segfold::Error &error) {
    query.fail(error.code(), at, error.what());
  }
}

std::string TermBuilder::describe(const Term &term) {
  constexpr size_t kLongest = 80;
  if (term.form == Term::Form::Interval)
    return "an interval";
  std::string name = term.source ? getDefaultName(*term.source) : "";
  if (term.source && term.source->kind == Expr::Kind::Column)
    name = "'" + term.source->text + "'";
  if (term.isString() && term.source && !term.source->parameter.empty())
    name += " = '" + term.text.str() + "'";
  if (name.empty() || name.size() > kLongest)
    name = "a value";
  return term.isString()
             ? name
             : name + " of type " + term.type.str() +
                   (term.reason.empty() ? "" : " (" + term.reason.str() + ")");
}

void TermBuilder::mismatch(const Term &term, const Twine &expected) {
  query.fail(ErrorCode::TypeMismatch, term.source ? term.source->at : at,
             "expected " + expected + ", got " + describe(term));
}
