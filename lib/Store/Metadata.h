// What a store's files say of themselves.

#ifndef SEGFOLD_STORE_METADATA_H
#define SEGFOLD_STORE_METADATA_H

#include "Support/ColumnType.h"

#include <arrow/type_fwd.h>

namespace segfold {

constexpr int64_t kStoreFormat = 1;

/// The contents of `store.json`. Each `parse` throws `Corrupt`, or
/// `Unsupported` for a later format, as a message about `subject`.
struct StoreSchema {
  static StoreSchema parse(std::string_view text, std::string_view subject);
  std::string str() const;

  /// Returns the columns as Parquet holds them, which has no unit of seconds.
  std::shared_ptr<arrow::Schema> getStored() const;
  std::shared_ptr<arrow::Schema> getLogical() const;

  std::vector<std::string> names;
  std::vector<ColumnType> types;
  /// Those of `names` that the first append had from its folders' names. A
  /// later one may lack them.
  std::vector<std::string> folderKeys;
};

/// What segfold adds to the footer of a segment or a partition.
struct Footer {
  static constexpr const char *kKey = "segfold";

  static Footer parse(std::string_view text, std::string_view subject);
  std::string str() const;

  struct Member {
    std::string id;
    uint64_t rows;
  };

  /// An append that had an id.
  struct Append {
    std::string key;
    /// The `RowDigest` of all its rows. Empty if it is not known.
    std::string digest;
  };

  const Append *findAppend(const std::string &key) const;

  std::string id;
  uint64_t rows = 0, bytes = 0;
  /// For a partition: the segments that it holds.
  std::vector<Member> segments;
  /// Those that the file's rows came from.
  std::vector<Append> appends;
  std::vector<std::string> partedBy;
};

} // namespace segfold

#endif // SEGFOLD_STORE_METADATA_H
