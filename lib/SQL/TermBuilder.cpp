// Puts terms into a plan.

#include "SQL/TermBuilder.h"

#include "Dialect/TypeBridge.h"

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

Value TermBuilder::emit(const Term &term) {
  if (term.form == Term::Form::Column)
    return term.column;
  if (term.form == Term::Form::Interval)
    query.refuse(term.source->at, "an interval as a value");
  if (term.type.isBytes())
    query.refuse(term.source ? term.source->at : at, "a string as a value");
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

Term TermBuilder::call(StringRef name, ArrayRef<Term> operands,
                       ArrayRef<Attribute> literals) {
  ColumnType type = findScalarFunction(name)->result.value_or(operands[0].type);
  auto columns = llvm::map_to_vector(
      operands, [&](const Term &operand) { return emit(operand); });
  return Term::of(type, create<CallOp>(getColumn(type), name, columns,
                                       ops.getArrayAttr(literals)));
}

std::string TermBuilder::describe(const Term &term) {
  constexpr size_t kLongest = 80;
  if (term.form == Term::Form::Interval)
    return "an interval";
  std::string name = term.source ? getDefaultName(*term.source) : "";
  if (term.source && term.source->kind == Expr::Kind::Column)
    name = "'" + term.source->text + "'";
  if (term.isString() && !term.source->parameter.empty())
    name += " = '" + term.source->text + "'";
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
