// Splits JSON lines into columns, a block at a time.

#ifndef SEGFOLD_FORMATS_JSON_JSONLINES_H
#define SEGFOLD_FORMATS_JSON_JSONLINES_H

#include "Formats/Text/TextColumn.h"
#include "Formats/Text/TextWindow.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

namespace segfold {

/// Arrow's parser reads the values, on the caller's thread. Left to find the
/// keys itself, it would recurse into every nested value, and refuse a file
/// for a key that changes its type, used or not. So an outline of each block
/// comes first, and tells it what to expect of the used keys.
class JsonLines {
public:
  JsonLines(std::shared_ptr<arrow::io::InputStream> input, std::string name,
            arrow::MemoryPool *pool);

  /// Moves to the next block. Returns false after the last.
  bool next();
  int64_t countRows() const { return std::ssize(rowOffsets); }

  /// The keys up to this block's end, in the order in which they first came.
  const std::vector<std::string> &getKeys() const { return keys; }
  /// Says why a key can be no column, if its values up to here show that.
  const std::string &getObstacle(size_t key) const {
    return states[key].obstacle;
  }

  /// Checks the block's syntax, and returns the values of `wanted` keys. One
  /// with an obstacle is an error, and one that is absent is null.
  std::vector<TextColumn> parse(llvm::ArrayRef<std::string> wanted);

private:
  enum Kind : uint8_t { kBoolean = 1, kNumber = 2, kString = 4, kNested = 8 };
  struct KeyState {
    /// The kinds of its values so far.
    uint8_t kinds = 0;
    std::string obstacle;
  };

  size_t outlineRow(size_t offset);
  size_t findKey(llvm::StringRef quoted, size_t offset);
  void noteValue(size_t key, size_t offset);
  [[noreturn]] void refuse(size_t offset, llvm::StringRef got) const;

  TextWindow text;
  arrow::MemoryPool *pool;
  std::vector<std::string> keys;
  std::vector<KeyState> states;
  /// Places in `keys`: by name, and by the spelling with quotes and escapes.
  llvm::StringMap<size_t> byName, bySpelling;
  std::vector<size_t> rowOffsets;
  size_t blockBytes = 0;
  bool hasNewObstacle = false;
  /// Holds the fields of the last `parse`.
  std::shared_ptr<arrow::Array> parsed;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_JSON_JSONLINES_H
