// A store's directory: its names, its locks, and what it holds at one moment.
//
//   store.json                                    the schema
//   segments/NUMBER-KEY/INDEX-ID-CRC.parquet      a directory for each append
//   partition.parquet
//   .work/ID/                                     unfinished work
//   .ledger/                                      see `Ledger`
//
// The locks are on directories, so a reader creates nothing:
//
//   the store    a compaction holds it throughout
//   .work        orders the appends, and their listing
//   segments     readers share it; deleting needs it alone, or is put off
//   .work/ID     its owner holds it, so a free one was abandoned
//
// On NFS such a lock holds only among the processes of one host.

#ifndef SEGFOLD_STORE_DIRECTORY_H
#define SEGFOLD_STORE_DIRECTORY_H

#include "Store/Losses.h"
#include "Store/StoreFile.h"
#include "Support/Cancellation.h"

#include <set>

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
  /// The number of the last append. Any later one has a higher number.
  uint64_t lastAppend = 0;
  /// The keys of the appends that lack segments.
  std::set<std::string> incompleteKeys;
  /// Keeps the pending segments from being deleted.
  std::shared_ptr<FileSystem::Lock> lock;
};

class Directory {
public:
  using Path = FileSystem::Path;

  Directory(FileSystem &fs, Path root, const RunOptions &options);

  static constexpr const char *kPartitionName = "partition.parquet";

  static bool isStore(const Path &path);
  /// Returns the store of which a file is the partition or a segment.
  static std::optional<Path> findOwner(const Path &file);

  Path getSchemaPath() const { return root / "store.json"; }
  Path getPartitionPath() const { return root / kPartitionName; }
  Path getSegmentsPath() const { return root / "segments"; }
  Path getWorkPath() const { return root / ".work"; }
  Path getLedgerPath() const { return root / ".ledger"; }

  /// Waiting for it can be cancelled.
  std::unique_ptr<FileSystem::Lock> lock(const Path &directory,
                                         FileSystem::Locking how) const;

  /// Returns nothing if the store does not exist.
  std::optional<StoreSchema> readSchema() const;
  /// Throws `NotFound` instead.
  StoreSchema requireSchema() const;
  /// Logs the files that segfold did not write, and those that are missing.
  Contents read() const;
  std::optional<StoreFile> openPartition(const StoreSchema &schema) const;
  StoreFile openSegment(const SegmentName &name,
                        const StoreSchema &schema) const;
  /// Checks every byte, where reading checks only the pages' contents.
  void verify(const Path &path, const InputPtr &input, uint32_t checksum) const;
  /// Throws `Io` unless a file that was just written opens, and has its bytes.
  void readBack(const Path &path, const StoreSchema &schema,
                uint32_t checksum) const;

  static std::string nameSegment(size_t index, const std::string &id,
                                 uint32_t checksum);
  struct Place {
    uint64_t number;
    Path folder;
  };
  /// Returns where the next append goes, or nothing if a segment has this key.
  /// The caller holds the lock on `.work`.
  std::optional<Place> placeAppend(const std::string &key) const;

  /// Ends a compaction of `contents`, which has left a partition of so many
  /// rows. Deletes the segments that it holds, unless a reader may need them.
  void finishCompaction(const Contents &contents, uint64_t rows) const;

  void log(const std::string &message) const;

  FileSystem &fs;
  const Path root;
  const RunOptions &options;
  arrow::MemoryPool *const pool;
  /// Of the one call that this object serves.
  mutable Progress progress;

private:
  std::vector<SegmentName> listSegments(llvm::ArrayRef<std::string> appends,
                                        AppendTallies &tallies) const;
  void reportLosses(const Ledger &ledger, const AppendTallies &tallies,
                    Contents &contents) const;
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
