// Finds the sources that paths stand for.

#include "Runtime/Paths.h"

#include "Runtime/CsvSource.h"
#include "Runtime/StoreSource.h"
#include "Store/Directory.h"
#include "Support/Fail.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

#include <fnmatch.h>
#include <fstream>

using namespace segfold;

namespace fs = std::filesystem;

namespace {
enum class Format { Unknown, Parquet, Ipc, Csv };
} // namespace

static Format getFormatByName(const fs::path &path) {
  std::string extension = llvm::StringRef(path.extension().string()).lower();
  if (extension == ".gz")
    return getFormatByName(path.stem()) == Format::Csv ? Format::Csv
                                                       : Format::Unknown;
  return llvm::StringSwitch<Format>(extension)
      .Cases(".csv", ".tsv", Format::Csv)
      .Cases(".parquet", ".parq", ".pq", Format::Parquet)
      .Cases(".arrow", ".arrows", ".feather", ".ipc", Format::Ipc)
      .Default(Format::Unknown);
}

static Format getFormat(const fs::path &path) {
  if (Format named = getFormatByName(path); named != Format::Unknown)
    return named;
  std::string magic(4, '\0');
  if (fs::is_regular_file(path))
    std::ifstream(path, std::ios::binary).read(magic.data(), 4);
  return llvm::StringSwitch<Format>(magic)
      .Case("PAR1", Format::Parquet)
      .Cases("ARRO", "\xFF\xFF\xFF\xFF", Format::Ipc)
      .Default(Format::Csv);
}

static SourcePtr makeSource(const fs::path &path, const CsvOptions &csv) {
  Format format = getFormat(path);
  if (format == Format::Csv)
    return std::make_shared<CsvSource>(path, csv);
  return format == Format::Ipc ? makeIpcSource(path) : makeParquetSource(path);
}

/// Writers mark their unfinished files and their notes this way.
static bool isHidden(const fs::path &path) {
  return path.filename().string().find_first_of("._") == 0;
}

static std::vector<fs::path> list(const fs::path &folder) {
  std::vector<fs::path> entries;
  for (const auto &entry :
       fs::directory_iterator(folder.empty() ? "." : folder))
    entries.push_back(folder / entry.path().filename());
  return entries;
}

static void addFolder(const fs::path &folder, std::vector<std::string> &files) {
  for (const fs::path &entry : list(folder)) {
    if (isHidden(entry))
      continue;
    if (Directory::isStore(entry))
      files.push_back(entry);
    else if (fs::is_directory(entry))
      addFolder(entry, files);
    else if (getFormatByName(entry) != Format::Unknown)
      files.push_back(entry);
  }
}

/// Adds what matches the rest of a glob under `base`. `**` is any folders.
static void addMatches(const fs::path &base, llvm::ArrayRef<fs::path> rest,
                       std::vector<std::string> &matches) {
  std::error_code ignored;
  if (rest.empty()) {
    if (fs::exists(base, ignored))
      matches.push_back(base);
    return;
  }
  const fs::path &part = rest.front();
  if (part.string().find_first_of("*?[") == std::string::npos)
    return addMatches(base / part, rest.drop_front(), matches);
  if (!base.empty() && !fs::is_directory(base, ignored))
    return;
  if (part == "**")
    addMatches(base, rest.drop_front(), matches);
  if (part == "**" && rest.size() == 1)
    return;
  for (const fs::path &entry : list(base)) {
    if (fnmatch(part.c_str(), entry.filename().c_str(), FNM_PERIOD))
      continue;
    if (part != "**")
      addMatches(entry, rest.drop_front(), matches);
    else if (!fs::is_symlink(entry))
      addMatches(entry, rest, matches);
  }
}

static void addParts(const fs::path &path, std::vector<fs::path> &parts) {
  std::error_code ignored;
  std::vector<std::string> found;
  if (fs::is_directory(path, ignored) && !Directory::isStore(path)) {
    addFolder(path, found);
    if (found.empty())
      fail(ErrorCode::NotFound,
           "the folder '{0}' has no Parquet, Arrow or CSV file", path.string());
  } else if (!fs::exists(path, ignored) &&
             path.string().find_first_of("*?[") != std::string::npos) {
    addMatches({}, std::vector<fs::path>(path.begin(), path.end()), found);
    if (found.empty())
      fail(ErrorCode::NotFound, "no file matches '{0}'", path.string());
  } else {
    return parts.push_back(path);
  }
  llvm::sort(found);
  found.erase(llvm::unique(found), found.end());
  for (const std::string &match : found)
    addParts(match, parts);
}

std::vector<fs::path> segfold::findParts(llvm::ArrayRef<fs::path> paths) {
  std::vector<fs::path> parts;
  try {
    for (const fs::path &path : paths)
      addParts(path, parts);
  } catch (const fs::filesystem_error &error) {
    fail(ErrorCode::Io, "cannot read '{0}': {1}", error.path1().string(),
         error.code().message());
  }
  return parts;
}

std::vector<SourcePtr> segfold::findSources(llvm::ArrayRef<fs::path> paths,
                                            const CsvOptions &csv,
                                            const RunOptions &options) {
  std::vector<SourcePtr> sources;
  for (const fs::path &part : findParts(paths))
    if (Directory::isStore(part))
      llvm::append_range(sources, findStoreSources(part, options));
    else
      sources.push_back(makeSource(part, csv));
  llvm::StringSet<> ids;
  for (const SourcePtr &source : sources)
    if (!source->identity.id.empty() && !ids.insert(source->identity.id).second)
      fail(ErrorCode::Overlap, "{0} is in the table twice",
           source->identity.name);
  return sources;
}
