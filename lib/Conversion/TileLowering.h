// Lowers a tile to loops over strips of words.

#ifndef SEGFOLD_CONVERSION_TILELOWERING_H
#define SEGFOLD_CONVERSION_TILELOWERING_H

#include "Dialect/FoldOps.h"
#include "Emit/TargetFeatures.h"

namespace segfold::fold {

/// Emits the tile's loops before it, or a diagnostic.
mlir::LogicalResult lowerTile(TileOp tile, const TargetFeatures &target);

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_TILELOWERING_H
