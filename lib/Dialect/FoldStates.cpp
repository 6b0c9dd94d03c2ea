// Answers questions about a state's type, from its kind's descriptor.

#include "Dialect/FoldStates.h"

#include "Dialect/TypeBridge.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

const FoldKind &fold::getFoldKind(Kind kind) {
  static_assert(kFoldKinds.size() == getMaxEnumValForKind() + 1,
                "each kind needs a descriptor");
  return kFoldKinds[static_cast<size_t>(kind)];
}

LogicalResult
fold::verifyFoldedElements(function_ref<InFlightDiagnostic()> emitError,
                           Kind kind, ArrayRef<Type> elements) {
  const FoldKind &info = getFoldKind(kind);
  auto isTaken = [&](Type type) {
    return (type.isSignlessInteger(1) ||
            (isFixedWidth(type) && !type.isInteger(256))) &&
           belongsTo(exportType(type), info.takes);
  };
  auto expect = [&](bool holds, StringRef what) -> LogicalResult {
    if (holds && llvm::all_of(elements, isTaken))
      return success();
    return emitError() << "expected '" << info.name << "' to fold " << what
                       << ", got (" << elements << ")";
  };
  if (info.takesNoValue())
    return expect(elements.empty(), "no value");
  if (info.encoding == Encoding::Runs)
    return expect(elements.size() == 1 && !elements[0].isInteger(128),
                  "an integer of up to 64 bits");
  if (info.encoding == Encoding::Packed)
    return expect(elements.size() == 2 || elements.size() == 3,
                  "a payload and one or two columns to order by");
  if (info.givesStatistics())
    return expect(elements.size() == 1 || elements.size() == 2,
                  ("one or two lanes, each " + describe(info.takes)).str());
  return expect(elements.size() == 1, describe(info.takes));
}

SlotLayout fold::getSlotLayout(StateType state) {
  auto getStorage = [](Type element) {
    return exportType(getStorageType(element)).getStorage();
  };
  return {getFoldKind(state),
          llvm::map_to_vector<3>(state.getElements(), getStorage)};
}

Type fold::getSlotType(StateType state) {
  SlotLayout layout = getSlotLayout(state);
  if (layout.isFloat)
    return Float64Type::get(state.getContext());
  return IntegerType::get(state.getContext(), 8 * layout.bytes);
}

unsigned fold::getSlotBytes(StateType state) {
  return getSlotLayout(state).bytes;
}

TypedAttr fold::getSeed(StateType state) {
  SlotLayout layout = getSlotLayout(state);
  if (layout.isFloat)
    return FloatAttr::get(getSlotType(state), layout.seed.bitsToDouble());
  return IntegerAttr::get(getSlotType(state), layout.seed);
}

bool fold::isExactSum(StateType state) {
  return getFoldKind(state).encoding == Encoding::Sum &&
         !isFloat(state.getElements().front());
}

uint64_t fold::getRowBound(StateType state) {
  if (!isExactSum(state))
    return UINT64_MAX;
  unsigned spare = 8 * getSlotBytes(state) -
                   getSignedWidth(getStorageType(state.getElements().front()));
  if (spare >= 64)
    return UINT64_MAX;
  // With one row more, the least value's total would be the seed.
  return (uint64_t{1} << spare) - getFoldKind(state).marksEmpty();
}

Type fold::getFinalType(StateType state) {
  MLIRContext *context = state.getContext();
  Encoding encoding = getFoldKind(state).encoding;
  if (encoding == Encoding::Count || encoding == Encoding::Runs)
    return getSignedType(context, 64);
  if (encoding == Encoding::Bit)
    return IntegerType::get(context, 1);
  Type value = state.getElements().front();
  if (encoding != Encoding::Sum)
    return value;
  if (isFloat(value))
    return Float64Type::get(context);
  if (isa<DecimalType>(value))
    return DecimalType::get(context, kMaxPrecision, getScale(value));
  return getSignedType(context, value.getIntOrFloatBitWidth() <= 32 ? 64 : 128);
}

StateType fold::getRawState(StateType state) {
  auto elements = llvm::map_to_vector(state.getElements(), getStorageType);
  if (isExactSum(state) && elements[0].getIntOrFloatBitWidth() < 64)
    elements[0] = getSignedType(state.getContext(), 64);
  return StateType::get(state.getContext(), state.getKind(), elements);
}
