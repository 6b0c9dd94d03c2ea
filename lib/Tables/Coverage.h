// Which rows of which sources a state has folded.

#ifndef SEGFOLD_TABLES_COVERAGE_H
#define SEGFOLD_TABLES_COVERAGE_H

#include "Formats/Source.h"
#include "segfold/Extent.h"

#include <map>

namespace segfold {

struct Covered {
  SourceIdentity source;
  /// All that the source has.
  uint64_t rows = 0;
  std::vector<Extent> extents;

  /// Returns the rows that are not covered.
  std::vector<Extent> getGaps() const;
};

/// No row is in it twice.
class Coverage {
public:
  Coverage() = default;
  /// Joins the parts. Throws `Overlap` if two share a row, and
  /// `VersionMismatch` if two have different versions of a source.
  explicit Coverage(llvm::ArrayRef<const Covered *> parts);

  /// Each source once. Its extents ascend, and no two of them touch.
  llvm::ArrayRef<Covered> getSources() const { return sources; }
  const Covered *find(SourceIdentity::Kind kind, const std::string &id) const;
  uint64_t countRows() const;

private:
  /// Sorted by kind and id.
  std::vector<Covered> sources;
};

} // namespace segfold

#endif // SEGFOLD_TABLES_COVERAGE_H
