// The tables that plans read.

#ifndef SEGFOLD_TABLE_H
#define SEGFOLD_TABLE_H

#include "segfold/CsvOptions.h"
#include "segfold/Error.h"

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace arrow {
class RecordBatchReader;
class Table;
} // namespace arrow

namespace segfold {

struct TableOptions {
  /// For data in memory: tells states that two tables are the same source. Each
  /// needs the other. Without them, every `Table` is a source of its own.
  std::optional<std::string> id, version;
  /// For data in memory: whether ranges, narrow copies of integers, the codes
  /// of text and links are kept for later plans. For each column that a plan
  /// uses they take up to four bytes for each row, or eight for a decimal.
  bool keepsColumns = true;
  CsvOptions csv;
  /// For files and stores: the table has the columns of them all, and one that
  /// a file lacks is null in its rows.
  bool unionByName = false;
};

/// Rows in memory or in files. Copies share them, and any number of threads may
/// use them at once. Failures throw `Error`.
class SEGFOLD_EXPORT Table {
public:
  /// Borrows the table's buffers, which must not change afterwards.
  explicit Table(const std::shared_ptr<arrow::Table> &table,
                 const TableOptions &options = {});
  /// Drains the stream, and borrows its buffers.
  explicit Table(arrow::RecordBatchReader &stream,
                 const TableOptions &options = {});
  /// Names files, folders, globs or stores, or gives URIs such as s3://b/t.
  /// Each call that uses the table looks for the files anew, and streams them.
  explicit Table(std::vector<std::filesystem::path> paths,
                 const TableOptions &options = {});

  /// Internal: a host can neither make nor see one.
  struct SEGFOLD_HIDDEN Impl;

private:
  std::shared_ptr<const Impl> impl;
};

/// Tables by the names that a plan has for them, in any letter case.
using Tables = std::map<std::string, Table>;

} // namespace segfold

#endif // SEGFOLD_TABLE_H
