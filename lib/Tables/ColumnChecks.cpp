// Finds misspelt columns that reading the sources would not notice.

#include "Tables/ColumnChecks.h"

#include "Support/Fail.h"
#include "Support/Names.h"
#include "llvm/ADT/SetVector.h"

#include <set>

using namespace segfold;

using llvm::ArrayRef;

/// Removes the names that some file has from `unseen`. If any is left, returns
/// the files' columns.
static std::vector<std::string> crossOff(std::vector<std::string> &unseen,
                                         ArrayRef<SourcePtr> files,
                                         Source::Poll poll) {
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      columns;
  for (const SourcePtr &file : files) {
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
  std::vector<SourcePtr> files;
  std::set<std::string> declared;
  for (const SourcePtr &source : sources) {
    if (source->infersTypes())
      files.push_back(source);
    for (const std::string &name : source->getDeclaredColumns())
      declared.insert(name);
  }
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
  std::vector<std::string> columns = crossOff(unseen, sources, poll);
  // Files with no rows say nothing of their columns.
  if (!unseen.empty() && !columns.empty())
    fail(ErrorCode::NotFound, "'{0}' has no column '{1}'{2}", table, unseen[0],
         suggestName(columns, unseen[0]));
}
