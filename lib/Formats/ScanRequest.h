// What a scan asks of a source, and what a source knows of its pieces.

#ifndef SEGFOLD_FORMATS_SCANREQUEST_H
#define SEGFOLD_FORMATS_SCANREQUEST_H

#include "Columns/Range.h"

#include <map>
#include <vector>

namespace segfold {

struct ColumnRequest {
  std::string name;
  ColumnType type;
  /// Whether the plan works on its labels, so that codes would help.
  bool wantsCodes = false;
  /// Whether the type is a store's, which the user may never have chosen.
  bool isForStore = false;
};

/// A run of a source's rows, as far as it is known without reading them.
struct Piece {
  std::optional<uint64_t> rows;
  /// For some of the requested columns, by their places: a range that holds all
  /// their stored integers.
  std::map<size_t, Range> ranges = {};
};

struct ScanRequest {
  /// Holds where a column's stored integer lies in a range, and not for null.
  struct Bound {
    size_t column;
    Range values;
  };

  /// Whether the piece is known to have no row that passes the predicate.
  bool excludes(const Piece &piece) const;

  std::vector<ColumnRequest> columns;
  /// A row matters only if all the bounds of one of these hold. A source may
  /// give other rows too, since the kernels filter in any case.
  std::vector<std::vector<Bound>> predicate = {{}};
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_SCANREQUEST_H
