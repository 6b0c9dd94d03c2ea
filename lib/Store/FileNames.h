// The names of a store's appends and segments.
//
//   segments/NUMBER[-KEY]/INDEX-ID-CRC-WRITER-NUMBER-COUNT.parquet
//
// A segment of format 1 has a name that ends with its CRC.

#ifndef SEGFOLD_STORE_FILENAMES_H
#define SEGFOLD_STORE_FILENAMES_H

#include "Support/FileSystem.h"
#include "Support/SegmentSpan.h"

namespace segfold {

/// What the name of an append's folder says of it.
struct AppendName {
  static std::optional<AppendName> parse(llvm::StringRef name);
  std::string str() const;

  uint64_t number = 0;
  /// Empty if it had no id.
  std::string key;
};

/// What a segment's path says of it, also where its file is unreadable.
struct SegmentName {
  /// Leaves the append's key empty.
  static std::optional<SegmentName> parse(const FileSystem::Path &path);
  /// Returns its file's name in an append of `count` segments.
  std::string str(const std::string &writer, uint64_t number,
                  uint64_t count) const;

  FileSystem::Path path;
  uint64_t index = 0;
  std::string id = {};
  uint32_t checksum = 0;
  /// Its rows are not known.
  SegmentSpan span = {};
  /// Empty if its append had no id.
  std::string appendKey = {};
};

} // namespace segfold

#endif // SEGFOLD_STORE_FILENAMES_H
