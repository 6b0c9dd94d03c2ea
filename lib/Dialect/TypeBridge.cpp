// Converts between the dialect's types and the runtime's.

#include "Dialect/TypeBridge.h"

#include "Dialect/FoldKinds.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

ColumnType fold::exportType(Type element) {
  using enum ColumnType::Kind;
  auto digitsOf = [](auto type) {
    return 3 * static_cast<unsigned>(type.getUnit());
  };
  return TypeSwitch<Type, ColumnType>(element)
      .Case([](IntegerType type) -> ColumnType {
        if (type.isSignless())
          return {Bool};
        return {type.isSigned() ? Int : UInt, type.getWidth()};
      })
      .Case([](FloatType type) { return ColumnType{Float, type.getWidth()}; })
      .Case([](DecimalType type) {
        return ColumnType{Decimal, 0, type.getPrecision(), type.getScale()};
      })
      .Case([](DateType) { return ColumnType{Date}; })
      .Case(
          [&](TimeType type) { return ColumnType{Time, 0, 0, digitsOf(type)}; })
      .Case([&](TimestampType type) {
        return ColumnType{Timestamp, 0, 0, digitsOf(type),
                          type.getZone() ? type.getZone().str() : ""};
      })
      .Case([](TextType) { return ColumnType{Text}; })
      .Default(ColumnType{Binary});
}

Type fold::importType(MLIRContext *context, const ColumnType &type) {
  auto unit = static_cast<TimeUnit>(type.scale / 3);
  switch (type.kind) {
  case ColumnType::Kind::Decimal:
    return DecimalType::get(context, type.precision, type.scale);
  case ColumnType::Kind::Date:
    return DateType::get(context);
  case ColumnType::Kind::Time:
    return TimeType::get(context, unit);
  case ColumnType::Kind::Timestamp:
    return TimestampType::get(
        context, unit,
        type.zone.empty() ? nullptr : StringAttr::get(context, type.zone));
  case ColumnType::Kind::Text:
    return TextType::get(context);
  case ColumnType::Kind::Binary:
    return BinaryType::get(context);
  default:
    return importStorage(context, type.getStorage());
  }
}

Type fold::importStorage(MLIRContext *context, Storage storage) {
  switch (storage.kind) {
  case Storage::Kind::None:
    break;
  case Storage::Kind::Bit:
    return IntegerType::get(context, 1);
  case Storage::Kind::Signed:
    return getSignedType(context, storage.bits);
  case Storage::Kind::Unsigned:
    return IntegerType::get(context, storage.bits, IntegerType::Unsigned);
  case Storage::Kind::Float:
    if (storage.bits == 32)
      return Float32Type::get(context);
    return Float64Type::get(context);
  }
  return {};
}

ShapeAttr fold::importShape(MLIRContext *context, const Shape &shape) {
  auto integer = [&](Storage storage) {
    return cast_or_null<IntegerType>(importStorage(context, storage));
  };
  SmallVector<InputAttr> inputs;
  for (const InputShape &input : shape.inputs)
    inputs.push_back(InputAttr::get(
        context, importStorage(context, input.values), integer(input.fits),
        integer(input.codes), input.nullValues, input.nullCodes));
  return ShapeAttr::get(context, shape.stage, shape.groups, inputs);
}

StateType fold::getRawState(StateType state) {
  auto elements = llvm::map_to_vector(state.getElements(), getStorageType);
  if (getKindInfo(state.getKind()).takes == KindInfo::Takes::Number &&
      isInteger(elements[0]) && elements[0].getIntOrFloatBitWidth() < 64)
    elements[0] = getSignedType(state.getContext(), 64);
  return StateType::get(state.getContext(), state.getKind(), elements);
}

std::vector<Slot::Field> fold::getSlotFields(StateType state) {
  KindInfo info = getKindInfo(state.getKind());
  unsigned bytes = getSlotBytes(getRawState(state));
  Type final = getFinalType(state);
  if (info.takes == KindInfo::Takes::Number && !isFloat(final))
    return {{{ColumnType::Kind::Decimal, 0, bytes == 16 ? 38U : 76U,
              getScale(final)},
             0,
             bytes}};
  if (info.takes != KindInfo::Takes::Payload)
    return {{exportType(final), 0, bytes,
             isFloat(final) && info.takes == KindInfo::Takes::Ordered}};

  // The payload is least significant, and the first column to order by most.
  std::vector<Slot::Field> fields;
  unsigned end = bytes - 8;
  for (Type element : state.getElements()) {
    unsigned width = getPackedWidth(element) / 8;
    bool isPayload = fields.empty();
    end -= isPayload ? 0 : width;
    fields.push_back(
        {exportType(element), isPayload ? 0 : end, width, isFloat(element),
         isFloat(element) || getStorageType(element).isSignedInteger(),
         isPayload && info.law == KindInfo::Law::Max});
  }
  return fields;
}
