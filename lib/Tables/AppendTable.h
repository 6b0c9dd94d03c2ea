// Appends a table to a store.

#ifndef SEGFOLD_TABLES_APPENDTABLE_H
#define SEGFOLD_TABLES_APPENDTABLE_H

#include "Store/Append.h"

namespace segfold {

/// As `Store::append`, but a repeat of the same rows is not logged.
Appended appendTable(const std::filesystem::path &store, const Table &rows,
                     const AppendOptions &options, const RunOptions &run);

} // namespace segfold

#endif // SEGFOLD_TABLES_APPENDTABLE_H
