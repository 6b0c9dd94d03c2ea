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
  Fingerprint fingerprint = {};
  /// For a part of a store, whose segments keep their ids wherever they move:
  /// see `describeFolderValues`.
  std::string folderValues = {};
  /// Whether a refresh has found this file gone, and has kept its rows.
  bool hasVanished = false;

  /// Returns the rows that are not covered.
  std::vector<Extent> getGaps() const;
  /// Whether a source with this id has these very rows. It is asked for its
  /// fingerprint only if the versions differ.
  bool matches(const SourceIdentity &other,
               llvm::function_ref<Fingerprint()> getFingerprint) const;
  /// Whether both are files that are read with the same options.
  bool isReadLike(const SourceIdentity &other) const;
};

/// No row is in it twice.
class Coverage {
public:
  Coverage() = default;
  /// Joins the parts. Throws `Overlap` if two share a row, and
  /// `VersionMismatch` if two have different versions of a source.
  explicit Coverage(llvm::ArrayRef<const Covered *> parts);
  explicit Coverage(llvm::ArrayRef<Covered> parts);

  /// Each source once. Its extents ascend, and no two of them touch. The whole
  /// segments and partitions of a store are one source.
  llvm::ArrayRef<Covered> getSources() const { return sources; }
  const Covered *find(SourceIdentity::Kind kind, const std::string &id) const;
  uint64_t countRows() const;

private:
  /// Sorted by kind and id.
  std::vector<Covered> sources;
};

} // namespace segfold

#endif // SEGFOLD_TABLES_COVERAGE_H
