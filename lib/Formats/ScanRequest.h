// What a scan asks of a source, and what a source knows of its pieces.

#ifndef SEGFOLD_FORMATS_SCANREQUEST_H
#define SEGFOLD_FORMATS_SCANREQUEST_H

#include "Columns/Range.h"
#include "Columns/Vectors.h"
#include "Program/RowFilter.h"

namespace segfold {

class Workspace;

struct ColumnRequest {
  std::string name;
  ColumnType type;
  /// Whether the plan works on its labels, so that codes would help.
  bool wantsCodes = false;
  /// Whether the type is a store's, which the user may never have chosen.
  bool isForStore = false;
  /// Whether the plan groups by it, and whether it needs its values for nothing
  /// else.
  bool isKey = false, isOnlyKey = false;
};

/// The start of a line of a text file.
struct TextPosition {
  uint64_t byte = 0, line = 1;
};

struct ScanRequest {
  std::vector<std::string> getNames() const {
    std::vector<std::string> names;
    for (const ColumnRequest &column : columns)
      names.push_back(column.name);
    return names;
  }

  std::vector<ColumnRequest> columns;
  /// A source may skip the rows that fail this. Its columns are places in
  /// `columns`.
  RowFilter filter = {};
  /// Whether each batch is folded, and none is kept. Numbers may then come as
  /// codes, and decimals whose labels are not wanted in 32 or 64 bits.
  bool isFolded = false;
  VectorLevel level = getVectorLevel();
  /// The threads that may make codes. It is set if any column wants them.
  Workspace *workspace = nullptr;
  /// Leaves out the rows before it. See `Source::findGrowth`.
  TextPosition start = {};
};

/// What has shown that some rows fail a request's filter.
enum class Skip {
  None,
  /// The names of their file's folders.
  Folder,
  /// Their row group's statistics.
  Statistics,
  PageIndex,
  /// The columns that the filter tests. The others were not read.
  Values,
  /// Their source's lack of a column.
  Lacking,
};

/// Returns what follows "skipped by".
constexpr std::string_view describeSkip(Skip cause) {
  constexpr std::array kCauses = {
      "nothing",        "folder names",         "statistics",
      "the page index", "the filter's columns", "a missing column"};
  return kCauses[static_cast<size_t>(cause)];
}

/// What is to be expected in a column. It lets the first kernel serve later
/// batches too, and may be wrong.
struct ColumnForecast {
  ColumnForecast join(const ColumnForecast &other) const {
    return {hasNulls || other.hasNulls, range.join(other.range)};
  }

  bool hasNulls = false;
  /// Of its stored integers.
  Range range;
};

/// A run of a source's rows, as far as it is known without reading them.
struct Piece {
  std::optional<uint64_t> rows;
  Skip skip = Skip::None;
  /// Whether several threads may read it at once. Each then gets some of its
  /// batches, in no order.
  bool isShared = false;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_SCANREQUEST_H
