// A store's directory: its names, its locks, and what it holds at one moment.
//
//   store.json          the schema, and the queries of the views
//   segments/           a directory for each append; see FileNames.h
//   partition.parquet
//   .views/             the state of each view
//   .work/ID/           unfinished work
//   .ledger/            see `Ledger`
//
// The locks are on directories, so a reader creates nothing:
//
//   the store    a compaction or a change of the views holds it throughout
//   .work        orders the appends, their listing, and changes of the schema
//   segments     readers share it; deleting needs it alone, or is put off
//   .work/ID     its owner holds it, so a free one was abandoned
//
// On NFS such a lock holds only among the processes of one host.

#ifndef SEGFOLD_STORE_DIRECTORY_H
#define SEGFOLD_STORE_DIRECTORY_H

#include "Formats/Storage/Volume.h"
#include "Store/FileNames.h"
#include "Store/Losses.h"
#include "Store/StoreFile.h"
#include "Support/Cancellation.h"

#include <set>

namespace segfold {

class Scratch;

/// Each row of the store is in the partition or in one pending segment.
struct Contents {
  StoreSchema schema;
  std::optional<Partition> partition = std::nullopt;
  /// No two share a place, nor does one with the partition.
  std::vector<SegmentName> pending = {};
  /// The segments that the partition holds, and that are not yet deleted.
  std::vector<SegmentName> merged = {};
  /// The number of the last append. Any later one has a higher number.
  uint64_t lastAppend = 0;
  /// The keys of the appends that lack segments.
  std::set<std::string> incompleteKeys = {};
  /// Keeps the pending segments from being deleted.
  std::shared_ptr<FileSystem::Lock> lock = nullptr;
};

class Directory {
public:
  using Path = FileSystem::Path;

  Directory(FileSystem &fs, Path root, const RunOptions &options);

  static constexpr const char *kPartitionName = "partition.parquet";

  static bool isStore(const Path &path);
  static bool isStoreIn(Volume &volume, const Path &path);
  /// Returns the store of which a file is the partition or a segment.
  static std::optional<Path> findOwner(const Path &file);

  Path getSchemaPath() const { return root / "store.json"; }
  Path getPartitionPath() const { return root / kPartitionName; }
  Path getSegmentsPath() const { return root / "segments"; }
  Path getWorkPath() const { return root / ".work"; }
  Path getLedgerPath() const { return root / ".ledger"; }
  Path getViewsPath() const { return root / ".views"; }

  /// Waiting for it can be cancelled.
  std::unique_ptr<FileSystem::Lock> lock(const Path &directory,
                                         FileSystem::Locking how) const;

  /// Takes the store's own lock. Throws `NotFound` if there is no store, and
  /// `Busy` if another call holds it.
  std::unique_ptr<FileSystem::Lock> lockAlone() const;

  /// Returns nothing if the store does not exist.
  std::optional<StoreSchema> readSchema() const;
  /// Throws `NotFound` instead.
  StoreSchema requireSchema() const;
  /// Replaces it, in the latest format, and syncs that. The caller holds the
  /// lock on `.work`.
  void writeSchema(const StoreSchema &schema, const Scratch &scratch) const;
  /// Takes that lock, and writes the schema if `change` returns true or if its
  /// format is an older one.
  void updateSchema(const Scratch &scratch,
                    llvm::function_ref<bool(StoreSchema &)> change) const;
  /// Logs the files that segfold did not write, and those that are missing.
  Contents read() const;
  std::optional<Partition> openPartition() const;
  StoreFile openSegment(const SegmentName &name,
                        const StoreSchema &schema) const;
  /// Checks every byte, where reading checks only the pages' contents.
  void verify(const Path &path, const InputPtr &input, uint32_t checksum) const;
  /// Throws `Io` unless a file that was just written opens, and has its bytes.
  void readBack(const Path &path, const StoreSchema &schema,
                uint32_t checksum) const;

  struct Place {
    AppendName name;
    std::string writer;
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
  void sortOut(std::vector<SegmentName> segments, Contents &contents) const;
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
