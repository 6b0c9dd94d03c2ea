// Defines each fold kind.

#include "Dialect/FoldKinds.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

using Takes = KindInfo::Takes;
using Law = KindInfo::Law;
using Seed = KindInfo::Seed;

KindInfo fold::getKindInfo(Kind kind) {
  switch (kind) {
  case Kind::Count:
    return {Takes::Nothing, Law::Add, Seed::Zero};
  case Kind::Sum:
    return {Takes::Number, Law::Add, Seed::Zero};
  case Kind::SumSym:
    return {Takes::Number, Law::Add, Seed::Least};
  case Kind::Min:
    return {Takes::Ordered, Law::Min, Seed::Greatest};
  case Kind::Max:
    return {Takes::Ordered, Law::Max, Seed::Least};
  case Kind::Any:
    return {Takes::Mask, Law::Max, Seed::Zero};
  case Kind::All:
    return {Takes::Mask, Law::Min, Seed::One};
  case Kind::ArgMin:
    return {Takes::Payload, Law::Min, Seed::Greatest};
  case Kind::ArgMax:
    return {Takes::Payload, Law::Max, Seed::Least};
  }
  llvm_unreachable("unknown fold kind");
}

LogicalResult
fold::verifyFoldedElements(function_ref<InFlightDiagnostic()> emitError,
                           Kind kind, ArrayRef<Type> elements) {
  auto isBit = [](Type type) { return type.isSignlessInteger(1); };
  auto isOrdered = [&](Type type) {
    return isBit(type) || (isFixedWidth(type) && !type.isInteger(256));
  };
  auto expect = [&](bool holds, StringRef what) -> LogicalResult {
    if (holds && llvm::all_of(elements, isOrdered))
      return success();
    return emitError() << "expected '" << stringifyKind(kind) << "' to fold "
                       << what << ", got (" << elements << ")";
  };
  bool single = elements.size() == 1;
  switch (getKindInfo(kind).takes) {
  case Takes::Nothing:
    return expect(elements.empty(), "no value");
  case Takes::Mask:
    return expect(single && isBit(elements[0]), "one mask");
  case Takes::Number:
    return expect(single && isNumber(elements[0]), "one lane of numbers");
  case Takes::Ordered:
    return expect(single && !isBit(elements[0]), "one lane");
  case Takes::Payload:
    return expect(elements.size() == 2 || elements.size() == 3,
                  "a payload and one or two columns to order by");
  }
  llvm_unreachable("unknown operands");
}

unsigned fold::getPackedWidth(Type element) {
  return std::max(64U, getStorageType(element).getIntOrFloatBitWidth());
}

Type fold::getSlotType(StateType state) {
  MLIRContext *context = state.getContext();
  Takes takes = getKindInfo(state.getKind()).takes;
  unsigned width = 64;
  if (takes == Takes::Payload) {
    // The top word is 0 in every real slot, which keeps the seed apart.
    for (Type element : state.getElements())
      width += getPackedWidth(element);
  } else if (takes != Takes::Nothing) {
    Type value = getStorageType(state.getElements().front());
    if (!isFloat(value))
      width = std::max(width, 2 * value.getIntOrFloatBitWidth());
    else if (takes == Takes::Number)
      return Float64Type::get(context);
  }
  return IntegerType::get(context, width);
}

unsigned fold::getSlotBytes(StateType state) {
  return getSlotType(state).getIntOrFloatBitWidth() / 8;
}

TypedAttr fold::getSeed(StateType state) {
  Type slot = getSlotType(state);
  Seed seed = getKindInfo(state.getKind()).seed;
  // -0.0 is the identity of addition, and no sum of encoded rows gives it.
  if (slot.isF64())
    return FloatAttr::get(slot, seed == Seed::Zero ? 0.0 : -0.0);
  unsigned width = slot.getIntOrFloatBitWidth();
  if (seed == Seed::Least)
    return IntegerAttr::get(slot, APInt::getSignedMinValue(width));
  if (seed == Seed::Greatest)
    return IntegerAttr::get(slot, APInt::getSignedMaxValue(width));
  return IntegerAttr::get(slot, seed == Seed::One);
}

uint64_t fold::getRowBound(StateType state) {
  KindInfo info = getKindInfo(state.getKind());
  Type slot = getSlotType(state);
  if (info.takes != Takes::Number || slot.isF64())
    return UINT64_MAX;
  unsigned spare = slot.getIntOrFloatBitWidth() -
                   getSignedWidth(getStorageType(state.getElements().front()));
  if (spare >= 64)
    return UINT64_MAX;
  // With one row more, the least value's total would be the seed.
  return (uint64_t{1} << spare) - info.marksEmpty();
}

Type fold::getFinalType(StateType state) {
  MLIRContext *context = state.getContext();
  Takes takes = getKindInfo(state.getKind()).takes;
  if (takes == Takes::Nothing)
    return getSignedType(context, 64);
  Type value = state.getElements().front();
  if (takes != Takes::Number)
    return value;
  if (isFloat(value))
    return Float64Type::get(context);
  if (isa<DecimalType>(value))
    return DecimalType::get(context, kMaxPrecision, getScale(value));
  return getSignedType(context, value.getIntOrFloatBitWidth() <= 32 ? 64 : 128);
}
