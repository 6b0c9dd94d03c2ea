// Emits one row's updates of a bundle's sinks.

#ifndef SEGFOLD_CONVERSION_SINKUPDATES_H
#define SEGFOLD_CONVERSION_SINKUPDATES_H

#include "Conversion/RowEvaluator.h"
#include "Emit/Bundle.h"

namespace segfold::fold {

/// Evaluates one of the rows that a bundle has selected.
RowEvaluator evaluateSelected(Emitter &e, const Bundle &bundle,
                              mlir::Value row);

/// Returns the K of all the bundle's sinks, or null if they may differ in it.
mlir::Value getSharedGroups(Emitter &e, const Bundle &bundle);

/// Drops a row whose group lies outside a sink, unless it `isInside` them all.
void updateSinks(Emitter &e, const Bundle &bundle, RowEvaluator evaluate,
                 bool isInside = false);

/// Emits `body` so that it runs only if the bundle's sinks outgrow the cache.
void whenSinksAreLarge(Emitter &e, const Bundle &bundle, Emitter::Body body);

/// An update takes so many instructions that the CPU sees only a few rows
/// ahead. A short loop of these has far more cache misses under way.
void prefetchSlots(Emitter &e, const Bundle &bundle, RowEvaluator evaluate);

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_SINKUPDATES_H
