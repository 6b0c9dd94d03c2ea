// The whole `fold` dialect, as TableGen's entry point.

#ifndef SEGFOLD_DIALECT_FOLD_TD
#define SEGFOLD_DIALECT_FOLD_TD

include "FoldDialect.td"
include "FoldAttrs.td"
include "FoldTypes.td"
include "RowOpInterface.td"
include "PlanOps.td"
include "ColumnOps.td"
include "TerminalOps.td"
include "TableOps.td"
include "StageOps.td"
include "LoweredOps.td"

#endif // SEGFOLD_DIALECT_FOLD_TD
