// Defines and verifies the dialect's types and attributes.

#include "Dialect/FoldTypes.h"

#include "Dialect/FoldStates.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// `(, element, ...)?`
static ParseResult parseFoldedElements(AsmParser &parser, Kind kind,
                                       SmallVector<Type> &elements) {
  SMLoc start = parser.getCurrentLocation();
  if (succeeded(parser.parseOptionalComma()) && parser.parseTypeList(elements))
    return failure();
  SmallVector<Type> meant = llvm::map_to_vector(elements, [](Type type) {
    return getElementType(type) ? getElementType(type) : type;
  });
  if (getFoldKind(kind).takes == TypeClass::Bool)
    meant = {parser.getBuilder().getI1Type()};
  if (elements.empty() || elements == meant) {
    elements = meant;
    return success();
  }
  std::string spelled;
  llvm::raw_string_ostream stream(spelled);
  llvm::interleaveComma(meant, stream);
  return parser.emitError(start, "expected !fold.state<")
         << stringifyKind(kind) << ", " << spelled
         << ">, with the type of each folded element, got (" << elements << ")";
}

static void printFoldedElements(AsmPrinter &printer, Kind,
                                ArrayRef<Type> elements) {
  for (Type element : elements)
    printer << ", " << element;
}

#include "segfold/Dialect/FoldEnums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "segfold/Dialect/FoldAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "segfold/Dialect/FoldTypes.cpp.inc"

void FoldDialect::registerTypesAndAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "segfold/Dialect/FoldAttrs.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "segfold/Dialect/FoldTypes.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

Type fold::getElementType(Type column) {
  if (auto lane = dyn_cast<LaneType>(column))
    return lane.getElement();
  if (isa<MaskType>(column))
    return IntegerType::get(column.getContext(), 1);
  return {};
}

Type fold::getColumnType(Type element) {
  if (element.isSignlessInteger(1))
    return MaskType::get(element.getContext());
  return LaneType::get(element);
}

IntegerType fold::getSignedType(MLIRContext *context, unsigned width) {
  return IntegerType::get(context, width, IntegerType::Signed);
}

bool fold::isInteger(Type element) {
  auto integer = dyn_cast<IntegerType>(element);
  if (!integer || integer.isSignless())
    return false;
  unsigned width = integer.getWidth();
  return llvm::isPowerOf2_32(width) && width >= 8 &&
         width <= (integer.isSigned() ? 256U : 64U);
}

bool fold::isFloat(Type element) { return element.isF32() || element.isF64(); }

bool fold::isNumber(Type element) {
  return isInteger(element) || isFloat(element) || isa<DecimalType>(element);
}

bool fold::isTemporal(Type element) {
  return isa<DateType, TimeType, TimestampType, DurationType>(element);
}

bool fold::isBytes(Type element) { return isa<TextType, BinaryType>(element); }

bool fold::isFixedWidth(Type element) {
  return isNumber(element) || isTemporal(element);
}

Type fold::getStorageType(Type element) {
  MLIRContext *context = element.getContext();
  if (auto decimal = dyn_cast<DecimalType>(element))
    return getSignedType(context, decimal.getPrecision() <= 18 ? 64 : 128);
  if (isTemporal(element))
    return getSignedType(context, isa<DateType>(element) ? 32 : 64);
  return element;
}

unsigned fold::getScale(Type element) {
  auto decimal = dyn_cast<DecimalType>(element);
  return decimal ? decimal.getScale() : 0;
}

int64_t fold::getUnitsPerDay(Type element) {
  if (isa<DateType>(element))
    return 1;
  TimeUnit unit = TypeSwitch<Type, TimeUnit>(element)
                      .Case<TimeType, TimestampType, DurationType>(
                          [](auto type) { return type.getUnit(); });
  int64_t units = 86'400;
  for (unsigned i = 0; i < static_cast<unsigned>(unit); ++i)
    units *= 1000;
  return units;
}

unsigned fold::getSignedWidth(Type integer) {
  return integer.getIntOrFloatBitWidth() + !integer.isSignedInteger();
}

//===----------------------------------------------------------------------===//
// Verifiers
//===----------------------------------------------------------------------===//

using EmitError = function_ref<InFlightDiagnostic()>;

LogicalResult DecimalType::verify(EmitError emitError, unsigned precision,
                                  unsigned scale) {
  if (precision < 1 || precision > kMaxPrecision || scale > precision)
    return emitError() << "expected a precision from 1 to 38 and a scale no "
                          "greater, got "
                       << precision << " and " << scale;
  return success();
}

LogicalResult LaneType::verify(EmitError emitError, Type element) {
  if (!isFixedWidth(element) && !isBytes(element))
    return emitError() << "expected a lane of integers such as si32 or ui8, "
                          "f32, f64, decimals, times, text or bytes, got "
                       << element;
  return success();
}

LogicalResult StateType::verify(EmitError emitError, Kind kind,
                                ArrayRef<Type> elements) {
  return verifyFoldedElements(emitError, kind, elements);
}

LogicalResult OutputType::verify(EmitError emitError, Type column) {
  if (!isa<LaneType, MaskType>(column))
    return emitError() << "expected a lane or a mask, got " << column;
  return success();
}

LogicalResult InputAttr::verify(EmitError emitError, Type values,
                                IntegerType fits, IntegerType codes,
                                bool nullValues, bool nullCodes) {
  if (values && !isInteger(values) && !isFloat(values) &&
      !values.isSignlessInteger(1))
    return emitError() << "expected integers, floats or bits, got " << values;
  if (fits && !(values && isInteger(values) && !fits.isSignless() &&
                fits.getWidth() >= 8))
    return emitError() << "expected 'fits' and 'values' to be integer types";
  if (codes ? !isInteger(codes) : nullCodes)
    return emitError() << "expected 'codes' to be an integer type";
  return success();
}
