// What a format of text must do: cut a file into blocks, and split those.

#ifndef SEGFOLD_FORMATS_TEXT_TEXTFILE_H
#define SEGFOLD_FORMATS_TEXT_TEXTFILE_H

#include "Formats/Text/TextTypes.h"
#include "Formats/Text/TextWindow.h"

namespace segfold {

/// What a file's rows have shown of one column.
struct ColumnNotes {
  std::string name;
  /// Whether the caller may look for it. That is decided when it is first seen.
  std::optional<bool> isWanted = std::nullopt;
  /// Set if it is wanted, and its type is not given.
  std::optional<TypeInference> inference = std::nullopt;
  /// For a format whose values have kinds: a bit for each, and why they cannot
  /// be a column.
  uint8_t kinds = 0;
  std::string obstacle = {};

  bool operator==(const ColumnNotes &) const = default;
};

/// In the order in which the columns first came.
using TextNotes = std::vector<ColumnNotes>;

/// A block's rows, up to `kBatchRows` at a time.
class TextRows {
public:
  virtual ~TextRows() = default;

  /// Moves to the next rows. Returns false after the last.
  virtual bool next() = 0;
  virtual int64_t countRows() const = 0;
  /// Takes exact names. The columns last until the next call.
  virtual std::vector<TextColumn>
  getColumns(llvm::ArrayRef<std::string> names) = 0;
};

/// An open file, from below its header.
class TextFile {
public:
  virtual ~TextFile() = default;

  /// Returns the columns that are known before any row is read.
  virtual std::vector<std::string> getHeader() const { return {}; }
  /// Goes on with a later part of the file, which starts a row at that line.
  virtual void jump(std::shared_ptr<arrow::io::InputStream> rest,
                    uint64_t line) = 0;
  /// Returns the next whole rows, or nothing after the last.
  virtual std::optional<TextBlock> cut() = 0;
  /// Any number of threads may call this. The rows add the columns that they
  /// meet to `notes`. Both arguments outlive them.
  virtual std::unique_ptr<TextRows> split(const TextBlock &block,
                                          TextNotes &notes) const = 0;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_TEXT_TEXTFILE_H
