// Emits one row's updates of a bundle's sinks.

#ifndef SEGFOLD_CONVERSION_SINKUPDATES_H
#define SEGFOLD_CONVERSION_SINKUPDATES_H

#include "Conversion/RowEvaluator.h"
#include "Emit/Bundle.h"

namespace segfold::fold {

void updateSinks(Emitter &e, const Bundle &bundle, RowEvaluator evaluate);

/// Emits `body` so that it runs only if the bundle's sinks outgrow the cache.
void whenSinksAreLarge(Emitter &e, const Bundle &bundle, Emitter::Body body);

/// An update takes so many instructions that the CPU sees only a few rows
/// ahead. A short loop of these has far more cache misses under way.
void prefetchSlots(Emitter &e, const Bundle &bundle, RowEvaluator evaluate);

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_SINKUPDATES_H
