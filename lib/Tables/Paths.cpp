// Finds the sources that paths stand for.

#include "Tables/Paths.h"

#include "Formats/FileFormat.h"
#include "Store/Directory.h"
#include "Support/Cancellation.h"
#include "Support/Fail.h"
#include "Tables/ConstantColumns.h"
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

static bool isStoreAt(const Location &part) {
  return !part.volume->isRemote() && Directory::isStore(part.path);
}

/// A bucket's answers take long enough for a host to want to stop.
static void pollIfRemote(const Location &file, const RunOptions &options) {
  if (file.volume->isRemote())
    Progress(options).add(0);
}

namespace {
class PartFinder {
public:
  PartFinder(ArrayRef<fs::path> paths, const RunOptions &options);

  void checkStores() const { checkStoreFiles(parts, searchedStores, options); }

  std::vector<Location> parts;

private:
  bool isPlainFolder(const fs::path &path) const {
    return volume->isFolder(path) && !isStoreAt({volume, path});
  }
  std::vector<fs::path> list(const fs::path &folder) const;
  void addFolder(const fs::path &folder, std::vector<Location> &files) const;
  void addMatches(const fs::path &base, ArrayRef<fs::path> rest,
                  std::vector<std::string> &found);
  void addAll(std::vector<std::string> named);
  void add(const fs::path &path);
  void logNotices() const;

  const RunOptions &options;
  /// Of the path in hand.
  std::shared_ptr<Volume> volume;
  bool hasSearched = false;
  std::vector<std::string> notices;
  std::vector<fs::path> searchedStores;
};
} // namespace

std::vector<fs::path> PartFinder::list(const fs::path &folder) const {
  pollIfRemote({volume, folder}, options);
  std::vector<fs::path> entries = volume->list(folder);
  if (volume->isRemote() && Directory::isStoreIn(*volume, folder))
    fail(ErrorCode::Unsupported,
         "'{0}' is a copy of a store, and stores stay on file systems; copy it "
         "to one, or name only its {1}",
         folder.string(), Directory::kPartitionName);
  return entries;
}

void PartFinder::addFolder(const fs::path &folder,
                           std::vector<Location> &files) const {
  volume->expect(folder, Volume::Need::WholeTree);
  for (const fs::path &entry : list(folder))
    if (!isHidden(entry) && isPlainFolder(entry))
      addFolder(entry, files);
    else if (!isHidden(entry))
      files.push_back({volume, entry});
}

/// Adds what matches the rest of a glob under `base`. `**` is any folders.
void PartFinder::addMatches(const fs::path &base, ArrayRef<fs::path> rest,
                            std::vector<std::string> &found) {
  if (rest.empty()) {
    if (volume->exists(base))
      found.push_back(base);
    return;
  }
  const fs::path &part = rest.front();
  if (rest.size() == 1 && matches(part, Directory::kPartitionName) &&
      isStoreAt({volume, base}))
    searchedStores.push_back(base.empty() ? "." : base);
  if (!hasWildcard(part))
    return addMatches(base / part, rest.drop_front(), found);
  if (!base.empty() && !volume->isFolder(base))
    return;
  // One listing of all that is below costs less than one for each folder.
  auto isWanted = [&](const fs::path &entry) {
    return isHidden(entry) || matches(part, entry.filename());
  };
  if (volume->isRemote() && rest.size() > 1 &&
      llvm::all_of(list(base), isWanted))
    volume->expect(base, Volume::Need::WholeTree);
  if (part == "**")
    addMatches(base, rest.drop_front(), found);
  if (part == "**" && rest.size() == 1)
    return;
  for (const fs::path &entry : list(base)) {
    if (!matches(part, entry.filename()))
      continue;
    // Other writers have other markers, but none has an extension.
    bool isMarker = isHidden(entry) && !entry.has_extension() &&
                    !volume->isFolder(entry) &&
                    rankInFolder({volume, entry}) == FolderRank::None;
    if (!isHidden(part) && (isBookkeeping(entry) || isMarker))
      continue;
    if (part != "**")
      addMatches(entry, rest.drop_front(), found);
    else if (!volume->isLink(entry))
      addMatches(entry, rest, found);
  }
}

/// Adds files and stores, and what the folders among them stand for.
void PartFinder::addAll(std::vector<std::string> named) {
  std::vector<Location> files;
  std::vector<bool> areNamed;
  llvm::sort(named);
  named.erase(llvm::unique(named), named.end());
  for (const std::string &path : named) {
    size_t first = files.size();
    bool isFolder = isPlainFolder(path);
    isFolder ? addFolder(path, files) : files.push_back({volume, path});
    std::ranges::sort(llvm::drop_begin(files, first), {},
                      [](const Location &file) -> const std::string & {
                        return file.path.native();
                      });
    areNamed.resize(files.size(), !isFolder);
  }
  std::vector<FolderRank> ranks;
  FolderRank best = FolderRank::JsonLines;
  for (auto [index, file] : llvm::enumerate(files)) {
    pollIfRemote(file, options);
    llvm::for_each(lookAhead(ArrayRef(files), index), expectToRank);
    ranks.push_back(isStoreAt(file) ? FolderRank::Data : rankInFolder(file));
    best = std::max(best, ranks.back());
  }
  for (auto [file, rank, isNamed] : llvm::zip_equal(files, ranks, areNamed)) {
    const fs::path &path = file.path;
    if (isNamed || rank == best)
      parts.push_back(file);
    if (isNamed)
      continue;
    if (rank != best)
      notices.push_back(llvm::formatv(
          "'{0}' is left out, since {1}; to read it, name it or use a glob",
          path.string(),
          rank == FolderRank::None ? "its name is not that of a data file"
                                   : "its folder has files of another format"));
    else if (hasUncompressedTwin(file))
      notices.push_back(llvm::formatv("'{0}' is read as well as '{1}'; if it "
                                      "is a copy, its rows count twice",
                                      path.string(), path.stem().string()));
  }
}

void PartFinder::add(const fs::path &path) {
  bool isFolder = isPlainFolder(path);
  std::vector<std::string> named;
  if (isFolder) {
    named.push_back(path);
  } else if (hasWildcard(path) && !volume->exists(path)) {
    std::string root = volume->getRoot();
    fs::path rest = root.empty() ? path : path.lexically_relative(root);
    addMatches(root, std::vector<fs::path>(rest.begin(), rest.end()), named);
  } else {
    return parts.push_back({volume, path});
  }
  hasSearched = true;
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
  std::vector<Location> given = locateAll(paths);
  auto isRecord = [](const Location &file) { return isBookkeeping(file.path); };
  if (!llvm::all_of(given, isRecord))
    hasSearched = std::erase_if(given, isRecord);
  for (auto [index, location] : llvm::enumerate(given)) {
    pollIfRemote(location, options);
    for (const Location &later : lookAhead(ArrayRef(given), index))
      later.volume->expect(later.path, Volume::Need::Status);
    volume = location.volume;
    volume->awaitStatus(location.path,
                        [&] { pollIfRemote(location, options); });
    add(location.path);
  }
  // Whoever names one file of such a table means that file.
  if (parts.size() > 1 || hasSearched)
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

std::vector<Location> segfold::findParts(ArrayRef<fs::path> paths,
                                         const RunOptions &options) {
  return guardListing([&] {
    PartFinder finder(paths, options);
    finder.checkStores();
    return finder.parts;
  });
}

std::vector<SourcePtr> segfold::findSources(ArrayRef<fs::path> paths,
                                            const TableOptions &table,
                                            const FolderKeys &keys,
                                            const RunOptions &options) {
  std::vector<SourcePtr> sources;
  std::vector<fs::path> folders;
  guardListing([&] {
    PartFinder finder(paths, options);
    for (auto [index, file] : llvm::enumerate(finder.parts)) {
      pollIfRemote(file, options);
      llvm::for_each(lookAhead(ArrayRef(finder.parts), index),
                     expectToMakeSource);
      const fs::path &part = file.path;
      bool isStore = isStoreAt(file);
      if (isStore)
        llvm::append_range(
            sources, listStoreSources(std::make_shared<const OpenStore>(
                         Directory(FileSystem::getReal(), part, options))));
      else
        sources.push_back(makeFileSource(file, table.csv));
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
  addFolderColumns(sources, folders, keys);
  if (table.unionByName)
    llvm::transform(sources, sources.begin(), allowOmittedColumns);
  return sources;
}
