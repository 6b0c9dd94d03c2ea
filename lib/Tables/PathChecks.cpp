// Notices where plain files are only some of a table that has its own records.

#include "Tables/PathChecks.h"

#include "Store/Directory.h"
#include "Support/Fail.h"

#include <set>

using namespace segfold;

namespace fs = std::filesystem;
using llvm::ArrayRef;

static const char *findTableFormat(Volume &volume, const fs::path &folder) try {
  if (volume.isFolder(folder / "_delta_log"))
    return "a Delta Lake";
  if (volume.isFolder(folder / ".hoodie"))
    return "a Hudi";
  if (volume.isFolder(folder / "metadata"))
    for (const fs::path &entry : volume.list(folder / "metadata"))
      if (llvm::StringRef(entry.native()).contains(".metadata.json"))
        return "an Iceberg";
  return nullptr;
} catch (const fs::filesystem_error &) {
  return nullptr;
}

void segfold::reportTableFormats(ArrayRef<Location> files,
                                 const RunOptions &options) {
  if (!options.log)
    return;
  std::set<fs::path> seen;
  for (const auto &[volume, path] : files) {
    fs::path file =
        volume->isRemote() ? path : fs::absolute(path).lexically_normal();
    for (fs::path folder = file.parent_path();
         volume->isAtHand(folder) && seen.insert(folder).second;
         folder = folder.parent_path())
      if (const char *format = findTableFormat(*volume, folder))
        options.log(llvm::formatv("'{0}' is {1} table, whose log segfold does "
                                  "not read; rows that it has deleted or "
                                  "replaced may be counted",
                                  folder.string(), format)
                        .str());
  }
}

namespace {
/// What a table takes of one store.
struct StoreUse {
  bool isWhole = false, looksForPartition = false;
  std::set<fs::path> files;
};
} // namespace

static void checkStoreUse(const Directory &store, const StoreUse &use) {
  if (use.isWhole)
    fail(ErrorCode::Overlap, "'{0}' is in the table twice: also in its store",
         use.files.begin()->string());
  // The notices of a query on the store itself would be beside the point.
  RunOptions quiet = store.options;
  quiet.log = nullptr;
  Contents contents;
  try {
    contents = Directory(store.fs, store.root, quiet).read();
  } catch (const Error &error) {
    // Its files may be all that is left of it.
    if (error.code() != ErrorCode::Corrupt)
      throw;
    return store.log(error.what());
  }
  if (use.files.contains(store.getPartitionPath()))
    for (const SegmentName &segment : contents.merged)
      if (use.files.contains(segment.path))
        fail(ErrorCode::Overlap,
             "the rows of '{0}' are also in the partition beside it; name the "
             "store '{1}', and not its files",
             segment.path.string(), store.root.string());
  auto missed = llvm::count_if(contents.pending, [&](const auto &segment) {
    return !use.files.contains(segment.path);
  });
  if (missed)
    store.log(llvm::formatv("the table leaves out {0} pending segment{1} of "
                            "the store '{2}'; to read all its rows, name that "
                            "folder, and not its files",
                            missed, missed == 1 ? "" : "s",
                            store.root.string()));
}

void segfold::checkStoreFiles(ArrayRef<Location> parts,
                              ArrayRef<fs::path> searched,
                              const RunOptions &options) {
  std::map<fs::path, StoreUse> uses;
  for (const fs::path &store : searched)
    uses[fs::canonical(store)].looksForPartition = true;
  for (const Location &part : parts) {
    std::error_code absent;
    fs::path path = fs::canonical(part.path, absent);
    if (absent || part.volume->isRemote())
      continue;
    if (Directory::isStore(path)) {
      uses[path].isWhole = true;
    } else if (std::optional<fs::path> store = Directory::findOwner(path)) {
      StoreUse &use = uses[*store];
      use.files.insert(path);
      use.looksForPartition |= path.parent_path() == *store;
    }
  }
  for (const auto &[root, use] : uses)
    if (use.isWhole ? !use.files.empty() : use.looksForPartition)
      checkStoreUse(Directory(FileSystem::getReal(), root, options), use);
}
