// Emits `fold.float_part`.

#ifndef SEGFOLD_CONVERSION_FLOATPARTS_H
#define SEGFOLD_CONVERSION_FLOATPARTS_H

#include "Emit/Emitter.h"
#include "Program/FloatParts.h"

namespace segfold::fold {

/// Takes an `f64`, or a vector of them, and gives integers of 64 bits.
mlir::Value emitFloatPart(Emitter &e, FloatPart part, mlir::Value real);

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_FLOATPARTS_H
