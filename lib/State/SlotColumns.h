// Converts between a slot of every record and a typed Arrow column.

#ifndef SEGFOLD_STATE_SLOTCOLUMNS_H
#define SEGFOLD_STATE_SLOTCOLUMNS_H

#include "Grouping/Groups.h"
#include "Program/Program.h"

namespace segfold {

/// A slot of several fields is a struct. An empty group's is null, so a column
/// says nothing of how slots are encoded.
std::shared_ptr<arrow::DataType> getSlotColumnType(const Slot &slot);

Data exportSlot(const Slot &slot, const Groups &groups, size_t recordBytes,
                arrow::MemoryPool *pool);

/// Writes a column of the slot's type into records.
void importSlot(const Slot &slot, const arrow::ArrayData &column,
                uint8_t *records, size_t recordBytes);

} // namespace segfold

#endif // SEGFOLD_STATE_SLOTCOLUMNS_H
