// Reads and writes the JSON in segfold's own files.

#ifndef SEGFOLD_SUPPORT_JSON_H
#define SEGFOLD_SUPPORT_JSON_H

#include "Support/ColumnType.h"
#include "llvm/Support/JSON.h"

namespace segfold {

/// Returns text as a string, or as `{"hex": ...}` if it is not UTF-8.
llvm::json::Value toJson(llvm::StringRef text);

/// Returns `{"format": N, "checksum": ..., "contents": ...}`.
std::string seal(int64_t format, llvm::json::Value contents);

/// Returns the contents, and their format in `actual`. Throws `Corrupt`, or
/// `Unsupported` for a later format, as a message about `subject`.
llvm::json::Value unseal(std::string_view text, int64_t format,
                         std::string_view subject, int64_t *actual = nullptr);

/// Walks a value that it borrows. What is not as expected throws `Corrupt`.
class JsonReader {
public:
  JsonReader(const llvm::json::Value &value, std::string_view subject,
             llvm::StringRef field = "contents")
      : value(&value), subject(subject), field(field) {}

  void expect(bool holds, llvm::StringRef what) const;

  const llvm::json::Value &getValue() const { return *value; }
  bool has(llvm::StringRef key) const;
  JsonReader operator[](llvm::StringRef key) const;
  JsonReader at(size_t index) const;
  std::vector<JsonReader> getArray() const;

  /// Reads what `toJson` wrote.
  std::string getText() const;
  std::vector<std::string> getTexts() const;
  ColumnType getType() const;
  bool getFlag() const;
  int64_t getInteger() const;
  /// Reads an integer from 0 up to, and without, `end`.
  uint64_t getCount(uint64_t end = uint64_t{1} << 63) const;

private:
  const llvm::json::Value *value;
  std::string_view subject;
  llvm::StringRef field;
};

} // namespace segfold

#endif // SEGFOLD_SUPPORT_JSON_H
