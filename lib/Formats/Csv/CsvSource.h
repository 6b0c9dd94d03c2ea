// Sources that are CSV files.

#ifndef SEGFOLD_FORMATS_CSV_CSVSOURCE_H
#define SEGFOLD_FORMATS_CSV_CSVSOURCE_H

#include "Formats/Text/TextSource.h"

namespace segfold {

SourcePtr makeCsvSource(const Location &file,
                        arrow::Compression::type compression,
                        const CsvOptions &options);

/// Throws `InvalidArgument` if an option is not one of its choices.
void checkCsvOptions(const CsvOptions &options);

} // namespace segfold

#endif // SEGFOLD_FORMATS_CSV_CSVSOURCE_H
