// Splits a block of JSON lines into columns.

#ifndef SEGFOLD_FORMATS_JSON_JSONLINES_H
#define SEGFOLD_FORMATS_JSON_JSONLINES_H

#include "Formats/Text/TextFile.h"
#include "llvm/ADT/StringSet.h"

namespace segfold {

/// The keys within objects that are to be columns, such as `geo.country`. An
/// object may have any number of others, so those go unnoted.
class JsonPaths {
public:
  /// Returns whether any of the names is a new path.
  bool add(llvm::ArrayRef<std::string> names);
  /// Whether it is one of them, or of the objects on the way, in any letter
  /// case.
  bool contains(llvm::StringRef path) const {
    return !all.empty() && all.contains(path.lower());
  }

private:
  llvm::StringSet<> all;
};

/// Arrow's parser reads the values, on the caller's thread. Left to find the
/// keys itself, it would recurse into every nested value, and refuse a file
/// for a key that changes its type, used or not. So an outline of each block
/// comes first, and tells it what to expect of the used keys.
class JsonLines : public TextRows {
public:
  JsonLines(const TextBlock &source, TextNotes &keys, const JsonPaths &paths,
            arrow::MemoryPool *pool);

  bool next() override;
  int64_t countRows() const override { return std::ssize(rowOffsets); }
  /// Checks the rows' syntax too. A key with an obstacle is an error, and one
  /// that is absent is null.
  std::vector<TextColumn>
  getColumns(llvm::ArrayRef<std::string> wanted) override;

private:
  enum Kind : uint8_t { kBoolean = 1, kNumber = 2, kString = 4, kNested = 8 };
  /// More bits of a key's kinds: whether it has been a row's own, or an
  /// object's.
  enum Place : uint8_t { kInRow = 16, kInObject = 32 };

  std::string locate(size_t offset) const {
    return source.locate(text.data() + offset);
  }
  size_t outlineRow(size_t offset);
  /// Returns nothing for a key within `parent` that is not to be noted.
  std::optional<size_t> findKey(std::optional<size_t> parent,
                                llvm::StringRef quoted, size_t offset);
  void noteValue(size_t key, Place place, size_t offset);
  [[noreturn]] void refuse(size_t offset, llvm::StringRef got) const;

  const TextBlock &source;
  TextNotes &keys;
  const JsonPaths &paths;
  arrow::MemoryPool *pool;
  /// From the current rows on.
  llvm::StringRef text;
  /// Places in `keys`: by name, and by the spelling with quotes and escapes.
  llvm::StringMap<size_t> byName;
  /// By the place of the object's key plus 1, or 0 for a row.
  std::vector<llvm::StringMap<std::optional<size_t>>> bySpelling;
  std::vector<size_t> rowOffsets;
  size_t blockBytes = 0;
  bool hasNewObstacle = false;
  /// Holds the fields of the last `getColumns`.
  std::shared_ptr<arrow::Array> parsed;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_JSON_JSONLINES_H
