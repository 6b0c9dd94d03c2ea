// Opens one of Arrow's file systems for a URI.

#ifndef SEGFOLD_FORMATS_STORAGE_CONNECTION_H
#define SEGFOLD_FORMATS_STORAGE_CONNECTION_H

#include "Support/FileSystem.h"
#include "Support/Uri.h"

#include <arrow/filesystem/type_fwd.h>

#include <stop_token>

namespace segfold {

/// The way to one bucket, and the only holder of its URI's secrets.
class Connection {
public:
  /// Ignores the URI's path.
  explicit Connection(const Uri &uri);
  ~Connection() { end.request_stop(); }

  /// These go between our paths, which start with `root`, and Arrow's.
  std::string getKey(llvm::StringRef path) const;
  std::string getPath(llvm::StringRef key) const;
  /// Returns a path's whole URI.
  std::string getAddress(llvm::StringRef path) const;

  /// The object appears only once it is whole.
  void upload(const std::string &path, WriteContents write) const;

  /// The scheme and the bucket.
  std::string root;
  std::shared_ptr<arrow::fs::FileSystem> files;

private:
  /// What stands before and after a path in its URI, and before it in its key.
  std::string front, back, keyPrefix;
  std::stop_source end;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_STORAGE_CONNECTION_H
