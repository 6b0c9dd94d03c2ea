// Turns a stage into the raw plan for one shape.

#ifndef SEGFOLD_EMIT_BINDSTAGE_H
#define SEGFOLD_EMIT_BINDSTAGE_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

/// Replaces `stage` by a raw plan of its name. Fails if the shape does not suit
/// it.
mlir::LogicalResult bindStage(StageOp stage, ShapeAttr shape);

} // namespace segfold::fold

#endif // SEGFOLD_EMIT_BINDSTAGE_H
