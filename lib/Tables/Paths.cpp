// Finds the sources that paths stand for.

#include "Tables/Paths.h"

#include "Formats/FileFormat.h"
#include "Store/Directory.h"
#include "Support/Fail.h"
#include "Tables/ConstantColumns.h"
#include "Tables/FolderColumns.h"
#include "Tables/PathChecks.h"
#include "Tables/StoreSource.h"
#include "llvm/ADT/StringSet.h"

#include <fnmatch.h>

using namespace segfold;

namespace fs = std::filesystem;
using llvm::ArrayRef;

/// The most notices of a folder's files that one call gives.
constexpr size_t kMaxNotices = 20;

/// Writers mark their unfinished files and their notes this way.
static bool isHidden(const fs::path &path) {
  return path.filename().string().find_first_of("._") == 0;
}

/// Whether it is one of the records that Hadoop, Spark and segfold keep beside
/// a table's files. A wildcard, ours or the shell's, does not mean those.
static bool isBookkeeping(const fs::path &path) {
  std::string name = path.filename();
  return llvm::is_contained({"_SUCCESS", "_metadata", "_common_metadata",
                             "_temporary", "_delta_log", "_spark_metadata"},
                            name) ||
         ((name.starts_with("_started_") || name.starts_with("_committed_")) &&
          !path.has_extension()) ||
         (name == "store.json" && Directory::isStore(path.parent_path()));
}

static bool hasWildcard(const fs::path &path) {
  return path.string().find_first_of("*?[") != std::string::npos;
}

static bool matches(const fs::path &pattern, const fs::path &name) {
  return !fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD);
}

static bool isPlainFolder(const fs::path &path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) && !Directory::isStore(path);
}

static std::vector<fs::path> list(const fs::path &folder) {
  std::vector<fs::path> entries;
  for (const auto &entry :
       fs::directory_iterator(folder.empty() ? "." : folder))
    entries.push_back(folder / entry.path().filename());
  return entries;
}

static void addFolder(const fs::path &folder, std::vector<std::string> &files) {
  for (const fs::path &entry : list(folder))
    if (!isHidden(entry) && isPlainFolder(entry))
      addFolder(entry, files);
    else if (!isHidden(entry))
      files.push_back(entry);
}

namespace {
class PartFinder {
public:
  PartFinder(ArrayRef<fs::path> paths, const RunOptions &options);

  void checkStores() const { checkStoreFiles(parts, searchedStores, options); }

  std::vector<fs::path> parts;

private:
  void addMatches(const fs::path &base, ArrayRef<fs::path> rest,
                  std::vector<std::string> &found);
  void addAll(std::vector<std::string> named);
  void add(const fs::path &path);
  void logNotices() const;

  const RunOptions &options;
  std::vector<std::string> notices;
  std::vector<fs::path> searchedStores;
};
} // namespace

/// Adds what matches the rest of a glob under `base`. `**` is any folders.
void PartFinder::addMatches(const fs::path &base, ArrayRef<fs::path> rest,
                            std::vector<std::string> &found) {
  std::error_code ignored;
  if (rest.empty()) {
    if (fs::exists(base, ignored))
      found.push_back(base);
    return;
  }
  const fs::path &part = rest.front();
  if (rest.size() == 1 && matches(part, Directory::kPartitionName) &&
      Directory::isStore(base))
    searchedStores.push_back(base.empty() ? "." : base);
  if (!hasWildcard(part))
    return addMatches(base / part, rest.drop_front(), found);
  if (!base.empty() && !fs::is_directory(base, ignored))
    return;
  if (part == "**")
    addMatches(base, rest.drop_front(), found);
  if (part == "**" && rest.size() == 1)
    return;
  for (const fs::path &entry : list(base)) {
    if (!matches(part, entry.filename()))
      continue;
    // Other writers have other markers, but none has an extension.
    bool isMarker = isHidden(entry) && !entry.has_extension() &&
                    !fs::is_directory(entry, ignored) &&
                    rankInFolder(entry) == FolderRank::None;
    if (!isHidden(part) && (isBookkeeping(entry) || isMarker))
      continue;
    if (part != "**")
      addMatches(entry, rest.drop_front(), found);
    else if (!fs::is_symlink(entry))
      addMatches(entry, rest, found);
  }
}

/// Adds files and stores, and what the folders among them stand for.
void PartFinder::addAll(std::vector<std::string> named) {
  struct Candidate {
    fs::path path;
    FolderRank rank;
    bool isNamed;
  };
  std::vector<Candidate> candidates;
  FolderRank best = FolderRank::JsonLines;
  llvm::sort(named);
  named.erase(llvm::unique(named), named.end());
  for (const std::string &path : named) {
    bool isFolder = isPlainFolder(path);
    std::vector<std::string> files;
    isFolder ? addFolder(path, files) : files.push_back(path);
    llvm::sort(files);
    for (const std::string &file : files) {
      FolderRank rank =
          Directory::isStore(file) ? FolderRank::Data : rankInFolder(file);
      candidates.push_back({file, rank, !isFolder});
      best = std::max(best, rank);
    }
  }
  for (const auto &[path, rank, isNamed] : candidates) {
    if (isNamed || rank == best)
      parts.push_back(path);
    if (isNamed)
      continue;
    if (rank != best)
      notices.push_back(llvm::formatv(
          "'{0}' is left out, since {1}; to read it, name it or use a glob",
          path.string(),
          rank == FolderRank::None ? "its name is not that of a data file"
                                   : "its folder has files of another format"));
    else if (hasUncompressedTwin(path))
      notices.push_back(llvm::formatv("'{0}' is read as well as '{1}'; if it "
                                      "is a copy, its rows count twice",
                                      path.string(), path.stem().string()));
  }
}

void PartFinder::add(const fs::path &path) {
  bool isFolder = isPlainFolder(path);
  std::vector<std::string> named;
  if (std::error_code ignored; isFolder)
    named.push_back(path);
  else if (!fs::exists(path, ignored) && hasWildcard(path))
    addMatches({}, std::vector<fs::path>(path.begin(), path.end()), named);
  else
    return parts.push_back(path);
  if (named.empty())
    fail(ErrorCode::NotFound, "no file matches '{0}'", path.string());
  size_t before = parts.size(), noticed = notices.size();
  addAll(named);
  if (parts.size() == before)
    fail(ErrorCode::NotFound,
         "the folder '{0}' has no Parquet, Arrow, CSV or JSON-lines file{1}",
         named[0], notices.size() > noticed ? "; " + notices[noticed] : "");
}

void PartFinder::logNotices() const {
  if (!options.log)
    return;
  for (const std::string &notice : ArrayRef(notices).take_front(kMaxNotices))
    options.log(notice);
  if (notices.size() > kMaxNotices)
    options.log(std::to_string(notices.size() - kMaxNotices) +
                " more files have notices like these");
}

PartFinder::PartFinder(ArrayRef<fs::path> paths, const RunOptions &options)
    : options(options) {
  bool hasData = !llvm::all_of(paths, isBookkeeping);
  for (const fs::path &path : paths)
    if (!hasData || !isBookkeeping(path))
      add(path);
  // Whoever names one file of such a table means that file.
  if (parts.size() > 1 || parts != std::vector(paths.begin(), paths.end()))
    reportTableFormats(parts, options);
  logNotices();
}

template <typename Step>
static auto guardListing(Step step) {
  try {
    return step();
  } catch (const fs::filesystem_error &error) {
    fail(ErrorCode::Io, "cannot read '{0}': {1}", error.path1().string(),
         error.code().message());
  }
}

std::vector<fs::path> segfold::findParts(ArrayRef<fs::path> paths,
                                         const RunOptions &options) {
  return guardListing([&] {
    PartFinder finder(paths, options);
    finder.checkStores();
    return finder.parts;
  });
}

std::vector<SourcePtr> segfold::findSources(ArrayRef<fs::path> paths,
                                            const TableOptions &table,
                                            const RunOptions &options) {
  std::vector<SourcePtr> sources;
  std::vector<fs::path> folders;
  guardListing([&] {
    PartFinder finder(paths, options);
    for (const fs::path &part : finder.parts) {
      bool isStore = Directory::isStore(part);
      if (isStore)
        llvm::append_range(
            sources, listStoreSources(std::make_shared<const OpenStore>(
                         Directory(FileSystem::getReal(), part, options))));
      else
        sources.push_back(makeFileSource(part, table.csv));
      folders.resize(sources.size(), isStore ? part : part.parent_path());
    }
    // The files have their versions now, so a later compaction shows as one.
    finder.checkStores();
  });
  llvm::StringSet<> ids;
  for (const SourcePtr &source : sources)
    if (!source->identity.id.empty() && !ids.insert(source->identity.id).second)
      fail(ErrorCode::Overlap, "{0} is in the table twice",
           source->identity.name);
  addFolderColumns(sources, folders);
  if (table.unionByName)
    llvm::transform(sources, sources.begin(), allowOmittedColumns);
  return sources;
}
