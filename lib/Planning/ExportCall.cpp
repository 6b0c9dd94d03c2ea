// Gives the runtime the calls and constants of a plan.

#include "Planning/ExportCall.h"

#include "Dialect/TypeBridge.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

std::string fold::exportValue(Attribute value, Type element) {
  if (auto text = dyn_cast<StringAttr>(value))
    return text.str();
  unsigned bits = getPlainStorage(element).getIntOrFloatBitWidth();
  auto real = dyn_cast<FloatAttr>(value);
  APInt stored = real ? real.getValue().bitcastToAPInt()
                      : cast<IntegerAttr>(value).getValue().sextOrTrunc(bits);
  return {reinterpret_cast<const char *>(stored.getRawData()),
          llvm::divideCeil(bits, 8)};
}

FunctionCall fold::exportCall(CallOp op) {
  FunctionCall call{.function = &op.getFunction(),
                    .result = exportType(getElementType(op.getType()))};
  for (Value input : op.getInputs())
    call.operands.push_back(
        {exportType(getElementType(input)),
         isa<BroadcastOp, ConstantOp>(input.getDefiningOp())});
  for (auto [index, literal] : llvm::enumerate(op.getLiterals()))
    if (isa<StringAttr>(literal) ||
        call.function->getLiteralKind(index) == LiteralKind::Values)
      call.literals.emplace_back(
          exportValue(literal, getElementType(op.getInputs()[0])));
    else
      call.literals.emplace_back(cast<IntegerAttr>(literal).getInt());
  return call;
}
