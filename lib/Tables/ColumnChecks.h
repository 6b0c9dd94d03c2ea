// Finds misspelt columns that reading the sources would not notice.

#ifndef SEGFOLD_TABLES_COLUMNCHECKS_H
#define SEGFOLD_TABLES_COLUMNCHECKS_H

#include "Formats/Source.h"

namespace segfold {

/// Throws `NotFound` if the options give a type to a column that no text file
/// has. Tables may share options, so `sources` are those of a whole call.
void checkDeclaredColumns(llvm::ArrayRef<SourcePtr> sources, Source::Poll poll);

/// Throws `NotFound` if every source of `table` leaves out a requested column.
/// Reading would take a misspelt name for a column of nulls.
void checkOmittedColumns(llvm::ArrayRef<SourcePtr> sources,
                         llvm::ArrayRef<ColumnRequest> requests,
                         const std::string &table, Source::Poll poll);

} // namespace segfold

#endif // SEGFOLD_TABLES_COLUMNCHECKS_H
