// A table on disk, as small segments and one sorted partition.

#ifndef SEGFOLD_STORE_H
#define SEGFOLD_STORE_H

#include "segfold/RunOptions.h"
#include "segfold/Table.h"

namespace segfold {

/// One file of appended rows that waits for a compaction.
struct Segment {
  std::filesystem::path path;
  uint64_t rows = 0;
  /// When decoded.
  uint64_t bytes = 0;
};

/// Sizes by which a compaction forms its batches, in place of those in the
/// segments' files. A segment with no entry is measured. It serves one thread
/// at a time.
class SEGFOLD_EXPORT SegmentSizes {
public:
  /// Adds to a segment's entry.
  void track(const Segment &segment);
  /// Replaces entries with those that `other` has.
  void sync(const SegmentSizes &other);
  void clear() { entries.clear(); }
  std::optional<Segment> find(const std::filesystem::path &path) const;

private:
  /// By file name, which is the same wherever the store is mounted.
  std::map<std::filesystem::path, Segment> entries;
};

struct AppendOptions {
  /// Repeating an append with an id adds nothing, also after a compaction. The
  /// log says if its rows are others.
  std::optional<std::string> id;
  /// Writes a segment for each value of a column, or each first character.
  std::optional<std::string> splitBy, splitByFirstChar;
  /// More columns to split by: a segment is written for each combination. A
  /// name that no column has may list several, with commas.
  std::vector<std::string> splitByColumns = {};
  /// Adds the columns that the store lacks. They are null in older rows, and in
  /// later appends that lack them.
  bool addsColumns = false;
};

struct CompactOptions {
  enum class Method {
    Hybrid, ///< `Column` for segments over the limit, and `Part` for the rest.
    Part,   ///< Holds a batch of whole segments, and skips an unreadable one.
    Column, ///< Holds the keys and one more column, and stops if it cannot
            ///< read.
  };

  /// Without it the partition keeps its order.
  std::optional<std::vector<std::string>> partedBy;
  Method method = Method::Hybrid;
  /// A batch's limit, at most one of the two. With neither, it is an eighth of
  /// `memory`.
  uint64_t limitRows = 0, limitBytes = 0;
  uint64_t batchSegments = 1000;
  /// In bytes, from 1 MiB.
  uint64_t memory = uint64_t{512} << 20;
  SegmentSizes sizes;
  /// Only reports what would be done.
  bool dryRun = false;
};

struct CompactReport {
  /// The segments merged by part, by column, and not at all.
  std::vector<std::vector<Segment>> batches;
  std::vector<Segment> byColumn, skipped;
};

struct StoreSummary {
  /// Names and types.
  std::vector<std::pair<std::string, std::string>> columns;
  std::vector<std::string> partedBy;
  uint64_t partitionRows = 0;
  /// In append order.
  std::vector<Segment> pending;
  /// The query of each view, by its name.
  std::map<std::string, std::string> views = {};
};

/// Only a path. Any number of threads and processes may use a store at once,
/// and a plan reads it as a `Table` of that path. After a failure, which throws
/// `Error`, or a crash, it holds either its old rows or its new ones.
class SEGFOLD_EXPORT Store {
public:
  explicit Store(std::filesystem::path path) : path(std::move(path)) {}

  /// Adds all rows at once, and syncs them. The first append creates the store
  /// and fixes its schema. Returns the segments that it wrote.
  std::vector<Segment> append(const Table &rows,
                              const AppendOptions &options = {},
                              const RunOptions &run = {}) const;

  /// Merges the pending segments into the partition, and folds them into each
  /// view. Throws `Busy` while another compaction runs. Progress counts each
  /// row twice: when it is sorted, and when it is written.
  CompactReport compact(const CompactOptions &options = {},
                        const RunOptions &run = {}) const;

  /// Adds a view: a query with no joins, whose state the store keeps. Its one
  /// table is the store, whatever its name. Compactions keep it current, and
  /// any query that it can serve uses it. Adding it again changes nothing.
  /// Throws `Busy` while a compaction runs.
  void addView(const std::string &name, const std::string &query,
               const RunOptions &run = {}) const;
  /// Throws `NotFound` if there is no such view, and `Busy` as above.
  void dropView(const std::string &name, const RunOptions &run = {}) const;

  /// Reads only metadata. Throws `NotFound` if the path is no store.
  StoreSummary inspect(const RunOptions &run = {}) const;

private:
  std::filesystem::path path;
};

} // namespace segfold

#endif // SEGFOLD_STORE_H
