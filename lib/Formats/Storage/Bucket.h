// The objects of a bucket, as files in folders.

#ifndef SEGFOLD_FORMATS_STORAGE_BUCKET_H
#define SEGFOLD_FORMATS_STORAGE_BUCKET_H

#include "Formats/Storage/Volume.h"
#include "Support/Uri.h"

namespace segfold {

/// Returns the volume that holds the URI's path.
std::shared_ptr<Volume> openBucket(const Uri &uri);

} // namespace segfold

#endif // SEGFOLD_FORMATS_STORAGE_BUCKET_H
