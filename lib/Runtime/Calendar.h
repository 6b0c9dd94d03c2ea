// Applies calendar functions, in the column's own zone.

#ifndef SEGFOLD_RUNTIME_CALENDAR_H
#define SEGFOLD_RUNTIME_CALENDAR_H

#include "Runtime/Column.h"
#include "Support/Program.h"

namespace segfold {

/// A value that overflows gives a null. The stage that uses the result knows
/// whether its row is selected, and raises the error.
Data applyCalendar(const Supply &calendar, const Values &values,
                   arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_RUNTIME_CALENDAR_H
