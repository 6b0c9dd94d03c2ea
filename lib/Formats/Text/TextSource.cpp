// What sources that are text files have in common.

#include "Formats/Text/TextSource.h"

#include "Formats/Text/TextTypes.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "llvm/ADT/SetVector.h"

#include <arrow/api.h>

#include <set>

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

static std::vector<TextSource *> getTextSources(ArrayRef<SourcePtr> sources) {
  std::vector<TextSource *> files;
  for (const SourcePtr &source : sources)
    if (auto *file = dynamic_cast<TextSource *>(source.get()))
      files.push_back(file);
  return files;
}

/// Removes the names that some file has from `unseen`. If any is left, returns
/// the files' columns.
static std::vector<std::string> crossOff(std::vector<std::string> &unseen,
                                         ArrayRef<TextSource *> files,
                                         Source::Poll poll) {
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      columns;
  for (TextSource *file : files) {
    if (unseen.empty())
      break;
    std::vector<std::string> own = file->findColumns(unseen, poll);
    std::erase_if(unseen, [&](const std::string &name) {
      return !findName(own, name).empty();
    });
    columns.insert_range(own);
  }
  return columns.takeVector();
}

void segfold::checkDeclaredColumns(ArrayRef<SourcePtr> sources,
                                   Source::Poll poll) {
  std::vector<TextSource *> files = getTextSources(sources);
  std::set<std::string> declared;
  for (TextSource *file : files)
    for (const auto &[name, type] : file->options.types)
      declared.insert(name);
  std::vector unseen(declared.begin(), declared.end());
  std::vector<std::string> columns = crossOff(unseen, files, poll);
  if (!unseen.empty())
    fail(
        ErrorCode::NotFound,
        "a type is given for '{0}', but no CSV or JSON file has that column{1}",
        unseen[0], suggestName(columns, unseen[0]));
}

void segfold::checkOmittedColumns(ArrayRef<SourcePtr> sources,
                                  ArrayRef<ColumnRequest> requests,
                                  const std::string &table, Source::Poll poll) {
  if (!llvm::all_of(sources, std::mem_fn(&Source::mayOmitColumns)))
    return;
  std::vector<std::string> unseen;
  for (const ColumnRequest &request : requests)
    unseen.push_back(request.name);
  std::vector<std::string> columns =
      crossOff(unseen, getTextSources(sources), poll);
  // Files with no rows say nothing of their columns.
  if (!unseen.empty() && !columns.empty())
    fail(ErrorCode::NotFound, "'{0}' has no column '{1}'{2}", table, unseen[0],
         suggestName(columns, unseen[0]));
}
