// What a `Table` holds, and the sources that it has at one moment.

#ifndef SEGFOLD_TABLES_TABLEIMPL_H
#define SEGFOLD_TABLES_TABLEIMPL_H

#include "Tables/FolderColumns.h"
#include "Tables/MemorySource.h"
#include "segfold/RunOptions.h"
#include "segfold/Table.h"

namespace segfold {

/// A table's sources, as they were when one call looked for them.
struct Snapshot {
  std::vector<SourcePtr> sources;
  /// Set if the table is in memory. It is then the only source.
  std::shared_ptr<MemorySource> memory;
  /// If the table keeps columns: tells it from every other in this process.
  std::string keptId;
  /// Set if they are known without opening a source.
  std::optional<uint64_t> rows;
  /// Whether other processes have the table's other sources.
  bool isPart = false;

  KeptColumns *getKept() const { return memory ? memory->getKept() : nullptr; }

  /// Opens one source. A column that only a later source lacks is a mismatch.
  std::unique_ptr<Reader> open(size_t source, const ScanRequest &scan,
                               arrow::MemoryPool *pool) const;

  /// Returns the end of a message that the first source lacks a column. It is
  /// empty unless a later one has it.
  std::string adviseOnColumn(const std::string &name) const;

  /// Returns the first source's fields, in types that hold those of all. That
  /// may take a pass over text files.
  std::shared_ptr<arrow::Schema>
  getSchema(const Source::SchemaRequest &request) const;
  /// As that, for the fields of structs. See `addStructFields`.
  std::shared_ptr<arrow::Schema>
  getStructFields(const Source::SchemaRequest &request) const;
  /// As `getSchema`, for every column.
  std::shared_ptr<arrow::Schema>
  getWholeSchema(Source::Poll poll, const RunOptions &options) const;
};

struct Table::Impl {
  static const std::vector<std::filesystem::path> &
  getPaths(const Table &table) {
    return table.impl->paths;
  }
  static const TableOptions &getOptions(const Table &table) {
    return table.impl->options;
  }
  static bool isPinned(const Table &table) {
    return !table.impl->pinned.empty();
  }
  static Snapshot takeSnapshot(const Table &table,
                               const RunOptions &options = {});
  /// Returns a table that always has the sources of one snapshot, and so keeps
  /// what they have learnt of their files. It serves one call.
  static Table pin(Table table, const RunOptions &options);
  /// Likewise for files, which are followed by an empty table in memory.
  static Table pin(Table files, const RunOptions &options, const Table &empty);
  /// Returns such a table of a store's sources.
  static Table pin(const std::shared_ptr<const OpenStore> &store);
  /// Returns it as a part of a larger table, whose folders give these keys.
  static Table asPart(Table table, std::vector<std::string> folderKeys);

  std::vector<std::filesystem::path> paths;
  std::shared_ptr<MemorySource> memory;
  std::string keptId;
  TableOptions options;
  std::vector<SourcePtr> pinned = {};
  /// Set for such a part.
  FolderKeys folderKeys = std::nullopt;
};

/// Returns the table of that name, in any letter case. A name that no table has
/// and that holds a `/`, `.` or `*` is a path.
Table findTable(const Tables &tables, const std::string &name,
                const RunOptions &options);

} // namespace segfold

#endif // SEGFOLD_TABLES_TABLEIMPL_H
