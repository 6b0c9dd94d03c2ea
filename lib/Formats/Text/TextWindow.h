// Streams a text file as whole lines of UTF-8.

#ifndef SEGFOLD_FORMATS_TEXT_TEXTWINDOW_H
#define SEGFOLD_FORMATS_TEXT_TEXTWINDOW_H

#include "llvm/ADT/StringRef.h"

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>
#include <arrow/util/type_fwd.h>

#include <functional>
#include <memory>

namespace segfold {

std::shared_ptr<arrow::io::InputStream>
decompress(std::shared_ptr<arrow::io::InputStream> file,
           arrow::Compression::type compression, arrow::MemoryPool *pool);

/// Whole rows of a file.
struct TextBlock {
  /// Returns the file's name, and the line of a place in the text.
  std::string locate(const char *place, size_t linesBack = 0) const;

  std::string text;
  std::string file;
  uint64_t firstLine;
  /// Whether it is known that no row with data follows.
  bool isLast = false;
};

/// A window on the text, which moves forward. It always ends with a line break,
/// even if the file does not.
class TextWindow {
public:
  /// Is given all the text in turn, as whole lines, and returns what stands for
  /// them. It keeps their line breaks.
  using Rewrite = std::function<std::string(llvm::StringRef lines)>;

  struct Options {
    /// A name that iconv knows. Empty means UTF-8.
    std::string encoding;
    /// What a message says was expected of bytes in another encoding.
    std::string encodingAdvice;
    Rewrite rewrite;
  };

  /// Fills the first window. Messages call the file `name`.
  TextWindow(std::shared_ptr<arrow::io::InputStream> input, std::string name,
             Options options);

  llvm::StringRef get() const { return {text.data(), size}; }
  /// Returns the window, and whatever has been read of the line after it.
  llvm::StringRef peek() const { return text; }
  /// Moves the window's start, and returns what it has passed.
  TextBlock take(size_t bytes);
  /// Empties the window, and goes on with `rest`, which starts at that line.
  void jump(std::shared_ptr<arrow::io::InputStream> rest, uint64_t line,
            Rewrite rewrite = nullptr);
  /// Moves the window's end. Returns false if the file has no more.
  bool extend();
  /// Returns the file's name, and the line of an offset in the window.
  std::string locate(size_t offset, size_t linesBack = 0) const;

  static size_t countLines(llvm::StringRef text);

  const std::string name;

private:
  void readBlock();
  void decode(llvm::StringRef bytes);
  [[noreturn]] void refuseEncoding(size_t offset) const;

  std::shared_ptr<arrow::io::InputStream> input;
  Options options;
  std::shared_ptr<void> decoder;
  /// The start of a character that the last block cut.
  std::string undecoded;
  /// The window, and then the start of the next line.
  std::string text;
  size_t size = 0;
  uint64_t firstLine = 1;
  bool hasEnded = false;
};

/// Strips the spaces, also unbreakable ones, that pad a field.
inline llvm::StringRef trimField(llvm::StringRef field) {
  while (field.consume_front(" ") || field.consume_front("\t") ||
         field.consume_front("\u00A0")) {
  }
  while (field.consume_back(" ") || field.consume_back("\t") ||
         field.consume_back("\u00A0")) {
  }
  return field;
}

} // namespace segfold

#endif // SEGFOLD_FORMATS_TEXT_TEXTWINDOW_H
