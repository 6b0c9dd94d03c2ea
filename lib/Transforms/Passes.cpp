// Reads the options that passes share.

#include "Transforms/Passes.h"

using namespace mlir;
using namespace segfold;

FailureOr<TargetFeatures> fold::readTarget(ModuleOp module, StringRef target,
                                           unsigned vectorBits) {
  std::string text = vectorBits ? std::to_string(vectorBits) : target.str();
  std::optional<TargetFeatures> features = TargetFeatures::parse(text);
  if (!features)
    return emitError(module.getLoc(),
                     "expected vectors of a power of two from 64 to 2048 bits, "
                     "and any of +masks, +compress, +gather and +throttles, "
                     "got '")
           << text << "'";
  if (vectorBits >= 512)
    features->hasMasks = features->hasCompress = features->throttles = true;
  return *features;
}
