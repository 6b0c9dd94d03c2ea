// A source over a subplan's result.

#ifndef SEGFOLD_TABLES_HELDSOURCE_H
#define SEGFOLD_TABLES_HELDSOURCE_H

#include "Columns/HeldTable.h"
#include "Tables/TableImpl.h"

namespace segfold {

/// Returns a table that reads the result one chunk at a time.
Snapshot viewResult(HeldTable result);

} // namespace segfold

#endif // SEGFOLD_TABLES_HELDSOURCE_H
