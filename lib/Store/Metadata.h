// What a store's files say of themselves.

#ifndef SEGFOLD_STORE_METADATA_H
#define SEGFOLD_STORE_METADATA_H

#include "Support/ColumnType.h"
#include "Support/SegmentSpan.h"

#include <arrow/type_fwd.h>

#include <map>

namespace segfold {

constexpr int64_t kStoreFormat = 2;

/// The contents of `store.json`. Each `parse` throws `Corrupt`, or
/// `Unsupported` for a later format, as a message about `subject`.
struct StoreSchema {
  static StoreSchema parse(std::string_view text, std::string_view subject);
  std::string str() const;

  /// Returns the columns as Parquet holds them, which has no unit of seconds.
  std::shared_ptr<arrow::Schema> getStored() const;
  std::shared_ptr<arrow::Schema> getLogical() const;
  /// Whether its first columns are all those of `other`.
  bool startsWith(const StoreSchema &other) const;

  std::vector<std::string> names;
  std::vector<ColumnType> types;
  /// Those of `names` that the first append had from its folders' names. A
  /// later one may lack them.
  std::vector<std::string> folderKeys = {};
  /// How many of the last columns later appends have added. A file has only
  /// those that the store had when it was written, and an append may lack them.
  size_t added = 0;
  /// The query of each view, by its name.
  std::map<std::string, std::string> views = {};
  /// As it was read. It is written in the latest.
  int64_t format = kStoreFormat;
};

/// What segfold adds to the footer of a segment or a partition.
struct Footer {
  static constexpr const char *kKey = "segfold";

  static Footer parse(std::string_view text, std::string_view subject);
  std::string str() const;

  /// An append that had an id.
  struct Append {
    std::string key;
    /// The `RowDigest` of all its rows. Empty if it is not known.
    std::string digest;
  };

  /// Where a partition's `History` lies in its file.
  struct HistoryPlace {
    uint64_t offset = 0, entries = 0;
  };

  const Append *findAppend(const std::string &key) const;

  std::string id;
  uint64_t rows = 0, bytes = 0;
  /// For a partition: the segments that it holds, but for the lone ones if it
  /// has a history.
  SegmentSpans segments = {};
  /// Those that the file's rows came from, unless it has a history.
  std::vector<Append> appends = {};
  std::vector<std::string> partedBy = {};
  /// Set for a partition, from format 2 on.
  std::optional<HistoryPlace> history = std::nullopt;
};

} // namespace segfold

#endif // SEGFOLD_STORE_METADATA_H
