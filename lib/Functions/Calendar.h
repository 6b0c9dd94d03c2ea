// Applies calendar functions, in the column's own zone.

#ifndef SEGFOLD_FUNCTIONS_CALENDAR_H
#define SEGFOLD_FUNCTIONS_CALENDAR_H

#include "Columns/Column.h"
#include "Program/Program.h"

namespace segfold {

/// A value that overflows gives a null. The stage that uses the result knows
/// whether its row is selected, and raises the error.
Data applyCalendar(const Supply &calendar, const Values &values,
                   arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_CALENDAR_H
