// Sources that are CSV files.

#ifndef SEGFOLD_RUNTIME_CSVSOURCE_H
#define SEGFOLD_RUNTIME_CSVSOURCE_H

#include "Runtime/TextSource.h"

namespace segfold {

SourcePtr makeCsvSource(const std::filesystem::path &path,
                        arrow::Compression::type compression,
                        const CsvOptions &options);

/// Throws `InvalidArgument` if an option is not one of its choices.
void checkCsvOptions(const CsvOptions &options);

} // namespace segfold

#endif // SEGFOLD_RUNTIME_CSVSOURCE_H
