// Reads files of JSON lines as sources, with a column for each key.

#include "Formats/Json/JsonSource.h"

#include "Columns/Types.h"
#include "Formats/Json/JsonLines.h"
#include "Formats/Text/TextTypes.h"
#include "Support/Names.h"

#include <arrow/api.h>

using namespace segfold;

using llvm::ArrayRef;

namespace {
class JsonSource : public TextSource {
public:
  using TextSource::TextSource;

  bool mayOmitColumns() const override { return true; }
  std::vector<std::string> getColumns(ArrayRef<std::string>,
                                      Poll poll) override {
    return scanKeys([](ArrayRef<std::string>) { return false; }, poll);
  }
  std::vector<std::string> findColumns(ArrayRef<std::string> names,
                                       Poll poll) override;
  std::shared_ptr<arrow::Schema> getSchema(ArrayRef<std::string> names,
                                           Poll poll) override;
  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override;

  JsonLines openLines(arrow::MemoryPool *pool) const {
    return {openStream(pool), identity.name, pool};
  }

private:
  std::vector<std::string>
  scanKeys(llvm::function_ref<bool(ArrayRef<std::string>)> areEnough,
           Poll poll);

  /// Set by the first scan that reaches the file's end.
  std::optional<std::vector<std::string>> allKeys;
};

class JsonLinesReader : public Reader {
public:
  /// `keys` has the file's spelling of each request.
  JsonLinesReader(const JsonSource &source, ArrayRef<ColumnRequest> requests,
                  std::vector<std::string> keys, const arrow::Schema &schema,
                  arrow::MemoryPool *pool)
      : source(source), requests(requests), keys(std::move(keys)),
        loader(schema, requests, source.identity.name, pool), pool(pool) {}

  size_t countPieces() const override { return 1; }

  uint64_t countRows(size_t) override {
    uint64_t count = 0;
    for (JsonLines lines = source.openLines(pool); lines.next();)
      count += lines.countRows();
    return count;
  }

  void read(size_t, llvm::function_ref<void(Batch)> consume) override {
    auto declared = getDeclaredTypes(keys, source.options);
    for (JsonLines lines = source.openLines(pool); lines.next();) {
      Batch batch{lines.countRows()};
      for (const auto &[index, column] : llvm::enumerate(lines.parse(keys)))
        batch.columns.push_back(loader.load(
            index, convertRequested(column, requests[index], declared[index],
                                    source.options, pool)));
      consume(std::move(batch));
    }
  }

private:
  const JsonSource &source;
  ArrayRef<ColumnRequest> requests;
  std::vector<std::string> keys;
  ColumnLoader loader;
  arrow::MemoryPool *pool;
};
} // namespace

std::vector<std::string>
JsonSource::scanKeys(llvm::function_ref<bool(ArrayRef<std::string>)> areEnough,
                     Poll poll) {
  if (allKeys)
    return *allKeys;
  JsonLines lines = openLines(arrow::default_memory_pool());
  while (!areEnough(lines.getKeys())) {
    if (!lines.next())
      return allKeys.emplace(lines.getKeys());
    if (poll)
      poll();
  }
  return lines.getKeys();
}

/// A key in another letter case serves only if the file has no exact one.
std::vector<std::string> JsonSource::findColumns(ArrayRef<std::string> names,
                                                 Poll poll) {
  return scanKeys(
      [&](ArrayRef<std::string> keys) {
        return llvm::all_of(names, [&](const std::string &name) {
          return llvm::is_contained(keys, name);
        });
      },
      poll);
}

std::shared_ptr<arrow::Schema>
JsonSource::getSchema(ArrayRef<std::string> names, Poll poll) {
  JsonLines lines = openLines(arrow::default_memory_pool());
  const std::vector<std::string> &keys = lines.getKeys();
  // By key. Those that the caller will not look for have none.
  std::vector<std::optional<TypeInference>> inferences;
  while (lines.next()) {
    if (poll)
      poll();
    for (const std::string &key : llvm::drop_begin(keys, inferences.size()))
      inferences.push_back(findName(names, key).empty()
                               ? std::nullopt
                               : std::optional(TypeInference()));
    std::vector<std::string> open;
    std::vector<TypeInference *> targets;
    for (auto [index, inference] : llvm::enumerate(inferences))
      if (inference && !inference->isSettled() &&
          lines.getObstacle(index).empty()) {
        open.push_back(keys[index]);
        targets.push_back(&*inference);
      }
    if (!open.empty())
      for (const auto &[column, target] :
           llvm::zip_equal(lines.parse(open), targets))
        target->add(column, options);
  }
  allKeys = keys;

  arrow::FieldVector fields;
  for (const auto &[index, key, declared, inference] :
       llvm::enumerate(keys, getDeclaredTypes(keys, options), inferences))
    if (const std::string &obstacle = lines.getObstacle(index);
        !obstacle.empty())
      fields.push_back(
          arrow::field(key, arrow::struct_({}), /*nullable=*/true,
                       arrow::key_value_metadata({kWhyType}, {obstacle})));
    else if (declared)
      fields.push_back(arrow::field(key, getArrowType(*declared)));
    else
      fields.push_back(inference ? inference->getField(key)
                                 : arrow::field(key, arrow::utf8()));
  return arrow::schema(fields);
}

std::unique_ptr<Reader> JsonSource::open(const ScanRequest &scan,
                                         arrow::MemoryPool *pool) {
  std::vector<std::string> names;
  for (const ColumnRequest &request : scan.columns)
    names.push_back(request.name);
  std::vector<std::string> keys = findColumns(names, nullptr);
  for (const std::string &name : names)
    if (findName(keys, name).empty())
      keys.push_back(name);
  arrow::Schema schema = makeUntypedSchema(keys);
  for (std::string &name : names)
    name = keys[findField(schema, name, identity.name)];
  return std::make_unique<JsonLinesReader>(*this, scan.columns, names, schema,
                                           pool);
}

SourcePtr segfold::makeJsonSource(const std::filesystem::path &path,
                                  arrow::Compression::type compression,
                                  const CsvOptions &options) {
  return std::make_shared<JsonSource>(
      path, compression,
      CsvOptions{.types = options.types, .dateOrder = options.dateOrder},
      "json '" + options.dateOrder + "'");
}
