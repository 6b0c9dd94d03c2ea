// Converts between the dialect's types and the runtime's.

#include "Dialect/TypeBridge.h"

#include "Dialect/FoldStates.h"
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
      .Case([&](DurationType type) {
        return ColumnType{Duration, 0, 0, digitsOf(type)};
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
  case ColumnType::Kind::Duration:
    return DurationType::get(context, unit);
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
  SmallVector<Type> literals;
  for (Storage literal : shape.literals)
    literals.push_back(importStorage(context, literal));
  return ShapeAttr::get(context, /*stage=*/0, shape.groups, inputs, literals);
}

Shape fold::exportShape(ShapeAttr attribute) {
  auto getStorage = [](Type type) {
    return type ? exportType(type).getStorage() : Storage();
  };
  Shape shape{attribute.getGroups()};
  for (InputAttr input : attribute.getInputs())
    shape.inputs.push_back({.values = getStorage(input.getValues()),
                            .fits = getStorage(input.getFits()),
                            .codes = getStorage(input.getCodes()),
                            .nullValues = input.getNullValues(),
                            .nullCodes = input.getNullCodes()});
  return shape;
}

/// Returns the decimal that shows an exact sum of so many bytes, if one can.
static ColumnType getSumType(unsigned bytes, unsigned scale) {
  if (bytes > 32)
    return {ColumnType::Kind::Binary};
  return {.kind = ColumnType::Kind::Decimal,
          .precision = bytes == 16 ? 38U : 76U,
          .scale = scale};
}

static std::vector<ColumnType> getStatisticTypes(StateType state) {
  std::vector<ColumnType> types = {{ColumnType::Kind::Int, 64}};
  SlotLayout layout = getSlotLayout(state);
  for (const SlotLayout::Field &field : llvm::drop_begin(layout.fields)) {
    unsigned scale = 0;
    for (unsigned factor : field.factors)
      scale += getScale(state.getElements()[factor]);
    types.push_back(state.getKind() == Kind::Moments
                        ? ColumnType{ColumnType::Kind::Float, 64}
                        : getSumType(field.bytes, scale));
  }
  return types;
}

std::vector<ColumnType> fold::getFieldTypes(StateType state) {
  if (getFoldKind(state).givesStatistics())
    return getStatisticTypes(state);
  if (isExactSum(state))
    return {getSumType(getSlotBytes(getRawState(state)),
                       getScale(getFinalType(state)))};
  std::vector<ColumnType> types = {exportType(getFinalType(state))};
  for (size_t i = 1; i < state.getElements().size(); ++i)
    types.push_back(exportType(state.getElements()[i]));
  return types;
}
