// Records which files a store should have, so that a deleted one shows.
//
// The ledger is a folder of empty files, and decides nothing about the rows:
//
//   append-NUMBER-COUNT[-KEY]   the append NUMBER wrote COUNT segments
//   compaction-NUMBER-ROWS      a compaction has dealt with the appends up to
//                               NUMBER, and left a partition of ROWS rows
//   writer-FOLDER-WRITER        appends are those of WRITER for as long as this
//                               folder is the one that FOLDER identifies

#ifndef SEGFOLD_STORE_LEDGER_H
#define SEGFOLD_STORE_LEDGER_H

#include "Support/FileSystem.h"

namespace segfold {

class Ledger {
public:
  struct Append {
    uint64_t number = 0, segments = 0;
    /// Empty if it had no id.
    std::string key;
  };
  struct Compaction {
    uint64_t lastAppend = 0, rows = 0;
  };

  /// Reads the folder, which need not exist.
  Ledger(FileSystem &fs, FileSystem::Path folder);

  const std::vector<Append> &getAppends() const { return appends; }
  /// The latest, or else one of no appends and no rows.
  Compaction getCompaction() const { return compaction; }
  /// No later append may have this number, or a lower one.
  uint64_t getLastNumber() const;

  /// Returns the writer of the next append. It is a new one in a copy of the
  /// store, which may come to other rows, and where the ledger was lost, since
  /// numbers may then repeat. The folder exists.
  std::string claimWriter() const;

  /// Follows the append's sync, so a crash never leaves a false record.
  static void record(FileSystem &fs, const FileSystem::Path &folder,
                     const Append &append);
  /// Follows the partition's sync and precedes the deletion of any segment, for
  /// the same reason. It also removes the records that it outdates.
  void record(Compaction done) const;

private:
  FileSystem &fs;
  FileSystem::Path folder;
  std::vector<Append> appends;
  Compaction compaction;
  std::vector<std::string> writers;
  /// The number and the name of each record.
  std::vector<std::pair<uint64_t, std::string>> files;
};

} // namespace segfold

#endif // SEGFOLD_STORE_LEDGER_H
