// Reads files of JSON lines as sources, with a column for each key.

#include "Formats/Json/JsonSource.h"

#include "Formats/Json/JsonLines.h"

#include <arrow/api.h>

using namespace segfold;

using llvm::ArrayRef;

namespace {
class JsonFile : public TextFile {
public:
  JsonFile(std::shared_ptr<arrow::io::InputStream> input, std::string name,
           JsonPaths paths, arrow::MemoryPool *pool)
      : text(std::move(input), std::move(name),
             {.encodingAdvice = "JSON lines in UTF-8"}),
        paths(std::move(paths)), pool(pool) {}

  void jump(std::shared_ptr<arrow::io::InputStream> rest,
            uint64_t line) override {
    text.jump(std::move(rest), line);
  }

  std::optional<TextBlock> cut() override {
    if (text.get().empty() && !text.extend())
      return std::nullopt;
    return text.take(text.get().size());
  }

  std::unique_ptr<TextRows> split(const TextBlock &block,
                                  TextNotes &notes) const override {
    return std::make_unique<JsonLines>(block, notes, paths, pool);
  }

private:
  TextWindow text;
  JsonPaths paths;
  arrow::MemoryPool *pool;
};

class JsonSource : public TextSource {
public:
  using TextSource::TextSource;

  bool mayOmitColumns() const override { return true; }
  std::vector<std::string> getColumns(ArrayRef<std::string> names,
                                      Poll poll) override {
    return scanKeys(names, [](ArrayRef<std::string>) { return false; }, poll);
  }
  std::vector<std::string> findColumns(ArrayRef<std::string> names,
                                       Poll poll) override;

private:
  std::unique_ptr<TextFile> openText(ArrayRef<std::string> names,
                                     arrow::MemoryPool *pool) const override {
    JsonPaths all = paths;
    all.add(names);
    return std::make_unique<JsonFile>(openStream(pool), identity.name, all,
                                      pool);
  }
  std::vector<std::string>
  scanKeys(ArrayRef<std::string> names,
           llvm::function_ref<bool(ArrayRef<std::string>)> areEnough,
           Poll poll);

  /// The keys of the longest scan so far, and whether it reached the end.
  std::vector<std::string> keys;
  bool hasAllKeys = false;
  JsonPaths paths;
};
} // namespace

std::vector<std::string>
JsonSource::scanKeys(ArrayRef<std::string> names,
                     llvm::function_ref<bool(ArrayRef<std::string>)> areEnough,
                     Poll poll) {
  if (paths.add(names)) {
    keys.clear();
    hasAllKeys = false;
  }
  if (hasAllKeys || areEnough(keys))
    return keys;
  std::unique_ptr<TextFile> file = openText({}, arrow::default_memory_pool());
  TextNotes notes;
  while (!areEnough(keys)) {
    std::optional<TextBlock> block = file->cut();
    if (hasAllKeys = !block; hasAllKeys)
      break;
    for (auto rows = file->split(*block, notes); rows->next();)
      if (poll)
        poll();
    for (size_t key = keys.size(); key < notes.size(); ++key)
      keys.push_back(notes[key].name);
  }
  return keys;
}

/// A key in another letter case serves only if the file has no exact one.
std::vector<std::string> JsonSource::findColumns(ArrayRef<std::string> names,
                                                 Poll poll) {
  return scanKeys(
      names,
      [&](ArrayRef<std::string> keys) {
        return llvm::all_of(names, [&](const std::string &name) {
          return llvm::is_contained(keys, name);
        });
      },
      poll);
}

SourcePtr segfold::makeJsonSource(const Location &file,
                                  arrow::Compression::type compression,
                                  const CsvOptions &options) {
  return std::make_shared<JsonSource>(
      file, compression,
      CsvOptions{.types = options.types, .dateOrder = options.dateOrder},
      "json '" + options.dateOrder + "'");
}
