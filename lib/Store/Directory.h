// A store's directory: its names, its locks, and what it holds at one moment.
//
//   store.json                                    the schema
//   segments/NUMBER-KEY/INDEX-ID-CRC.parquet      a directory for each append
//   partition.parquet
//   .work/ID/                                     unfinished work
//
// The locks are on directories, so a reader creates nothing:
//
//   the store    a compaction holds it throughout
//   .work        orders the appends, and their listing
//   segments     readers share it; deleting needs it alone, or is put off
//   .work/ID     its owner holds it, so a free one was abandoned

#ifndef SEGFOLD_STORE_DIRECTORY_H
#define SEGFOLD_STORE_DIRECTORY_H

#include "Store/StoreFile.h"
#include "segfold/RunOptions.h"

namespace segfold {

/// What a segment's path says of it, also where its file is unreadable.
struct SegmentName {
  FileSystem::Path path;
  std::string id;
  uint32_t checksum;
  /// Empty if its append had no id.
  std::string appendKey;
};

/// Each row of the store is in the partition or in one pending segment.
struct Contents {
  StoreSchema schema;
  std::optional<StoreFile> partition;
  std::vector<SegmentName> pending;
  /// The segments that the partition holds, and that are not yet deleted.
  std::vector<SegmentName> merged;
  /// Keeps the pending segments from being deleted.
  std::shared_ptr<FileSystem::Lock> lock;
};

class Directory {
public:
  using Path = FileSystem::Path;

  Directory(FileSystem &fs, Path root, const RunOptions &options);

  static bool isStore(const Path &path);

  Path getSchemaPath() const { return root / "store.json"; }
  Path getPartitionPath() const { return root / "partition.parquet"; }
  Path getSegmentsPath() const { return root / "segments"; }
  Path getWorkPath() const { return root / ".work"; }

  /// Returns nothing if the store does not exist.
  std::optional<StoreSchema> readSchema() const;
  /// Throws `NotFound` instead.
  StoreSchema requireSchema() const;
  /// Logs the files that segfold did not write.
  Contents read() const;
  std::optional<StoreFile> openPartition(const StoreSchema &schema) const;
  StoreFile openSegment(const SegmentName &name,
                        const StoreSchema &schema) const;
  /// Checks every byte, where reading checks only the pages' contents.
  void verifySegment(const SegmentName &name, const InputPtr &input) const;

  static std::string nameSegment(size_t index, const std::string &id,
                                 uint32_t checksum);
  /// Returns the directory for the next append, or nothing if one has this key.
  /// The caller holds the lock on `.work`.
  std::optional<Path> nameAppend(const std::string &key) const;

  /// Deletes the segments that the partition holds, unless a reader may need
  /// them.
  void deleteMerged(llvm::ArrayRef<SegmentName> merged) const;

  void log(const std::string &message) const;

  FileSystem &fs;
  const Path root;
  const RunOptions &options;
  arrow::MemoryPool *const pool;

private:
  std::vector<SegmentName> listSegments() const;
};

/// A directory for one call's unfinished files, which goes with this object.
class Scratch {
public:
  /// Also deletes what dead processes left.
  explicit Scratch(const Directory &store);
  Scratch(const Scratch &) = delete;
  ~Scratch();

  const FileSystem::Path path;

private:
  FileSystem &fs;
  std::unique_ptr<FileSystem::Lock> lock;
};

} // namespace segfold

#endif // SEGFOLD_STORE_DIRECTORY_H
