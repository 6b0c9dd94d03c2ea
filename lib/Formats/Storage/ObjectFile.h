// Reads an object in ranges, with few requests, and several at once.

#ifndef SEGFOLD_FORMATS_STORAGE_OBJECTFILE_H
#define SEGFOLD_FORMATS_STORAGE_OBJECTFILE_H

#include "Formats/Storage/SharedFile.h"
#include "Formats/Storage/Volume.h"
#include "Support/Cache.h"

#include <arrow/util/thread_pool.h>

namespace segfold {

/// Starts a request on one of Arrow's threads for I/O. It may outlive the call.
template <typename Request>
auto startRequest(Request request) {
  return arrow::DeferNotOk(
      arrow::io::default_io_context().executor()->Submit(std::move(request)));
}

/// An object, as it was when a call first looked.
struct Object {
  /// Headers and footers are read many times, so a call keeps those of its
  /// latest objects.
  using Edges = Cache<SharedFile::PendingBytes>;
  enum class Edge { First, Last };

  SharedFile::PendingBytes fetch(int64_t offset, int64_t bytes) const;
  SharedFile::PendingBytes fetchEdge(Edge edge) const;

  FileStatus status;
  int64_t size = 0;
  FilePtr file;
  std::shared_ptr<Edges> edges;
};

FilePtr openObject(Object object, arrow::MemoryPool *pool);

/// Returns why a read of an object has failed, if one has. Arrow's IPC reader
/// keeps only the text of some failures, which would pass for damage.
arrow::Status findFailedRequest(const FilePtr &file);

/// Whether a reader is likely to go on to the end of its range.
enum class Reading { Whole, PerhapsOnlyStart };

/// Returns the file for one reader, who goes forward from `begin` to `end`. An
/// object's bytes are then requested early and in blocks.
FilePtr readAhead(FilePtr file, int64_t begin, int64_t end, Reading reading);

} // namespace segfold

#endif // SEGFOLD_FORMATS_STORAGE_OBJECTFILE_H
