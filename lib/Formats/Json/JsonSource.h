// Sources that are files of JSON lines.

#ifndef SEGFOLD_FORMATS_JSON_JSONSOURCE_H
#define SEGFOLD_FORMATS_JSON_JSONSOURCE_H

#include "Formats/Text/TextSource.h"

namespace segfold {

/// Of the options only the types and the order of dates apply.
SourcePtr makeJsonSource(const Location &file,
                         arrow::Compression::type compression,
                         const CsvOptions &options);

} // namespace segfold

#endif // SEGFOLD_FORMATS_JSON_JSONSOURCE_H
