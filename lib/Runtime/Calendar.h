// Applies calendar functions, in the column's own zone.

#ifndef SEGFOLD_RUNTIME_CALENDAR_H
#define SEGFOLD_RUNTIME_CALENDAR_H

#include "Runtime/Column.h"
#include "Support/Program.h"

namespace segfold {

Data applyCalendar(const Supply &calendar, const Data &values,
                   arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_RUNTIME_CALENDAR_H
