// What sources that are text files have in common.

#include "Formats/Text/TextSource.h"

#include "Formats/Text/TextTypes.h"
#include "Support/Fail.h"

#include <arrow/api.h>

using namespace segfold;

using llvm::ArrayRef;

static std::string describeTypes(const CsvOptions &options) {
  std::string text;
  for (const auto &[name, type] : options.types)
    text += llvm::formatv(" '{0}'={1}", name, parseCsvType(type).str());
  return text;
}

TextSource::TextSource(const std::filesystem::path &path,
                       arrow::Compression::type compression,
                       const CsvOptions &options, const std::string &format)
    : FileSource(path, format + describeTypes(options)), options(options),
      compression(compression) {}

std::vector<std::string> TextSource::getDeclaredColumns() const {
  std::vector<std::string> names;
  for (const auto &[name, type] : options.types)
    names.push_back(name);
  return names;
}

std::shared_ptr<arrow::Array>
segfold::convertRequested(const TextColumn &column,
                          const ColumnRequest &request,
                          const std::optional<ColumnType> &declared,
                          const CsvOptions &options, arrow::MemoryPool *pool) {
  return column.convert(declared.value_or(request.type),
                        request.isForStore && !declared, options, pool);
}

arrow::Schema segfold::makeUntypedSchema(ArrayRef<std::string> names) {
  arrow::FieldVector fields;
  for (const std::string &name : names)
    fields.push_back(arrow::field(name, arrow::null()));
  return arrow::Schema(fields);
}
