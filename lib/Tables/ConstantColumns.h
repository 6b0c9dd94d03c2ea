// Gives a source columns that have one value in all its rows.

#ifndef SEGFOLD_TABLES_CONSTANTCOLUMNS_H
#define SEGFOLD_TABLES_CONSTANTCOLUMNS_H

#include "Formats/Source.h"

#include <map>

namespace segfold {

/// By their places in a request. Each has one row.
using Constants = std::map<size_t, ValuesPtr>;
using OpenReader =
    llvm::function_ref<std::unique_ptr<Reader>(const ScanRequest &)>;

/// Returns a column of so many rows that have the one value.
Column repeat(const ValuesPtr &value, int64_t rows, arrow::MemoryPool *pool);

/// Opens a copy of the request without those columns, and adds them to each
/// batch. If they fail its filter, the rows are skipped by `cause`.
std::unique_ptr<Reader> openWithConstants(OpenReader open,
                                          const ScanRequest &scan,
                                          Constants constants, Skip cause,
                                          arrow::MemoryPool *pool);

/// Likewise, with nulls for the columns that are `lacking`.
std::unique_ptr<Reader>
openWithNulls(OpenReader open, const ScanRequest &scan,
              llvm::function_ref<bool(const std::string &name)> isLacking,
              arrow::MemoryPool *pool);

/// Returns a source in which any column that this one lacks is null.
SourcePtr allowOmittedColumns(const SourcePtr &source);

} // namespace segfold

#endif // SEGFOLD_TABLES_CONSTANTCOLUMNS_H
