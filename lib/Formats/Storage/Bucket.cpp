// The objects of a bucket, as files in folders.

#include "Formats/Storage/Bucket.h"

#include "Columns/ArrowErrors.h"
#include "Formats/Storage/Connection.h"
#include "Formats/Storage/ObjectFile.h"
#include "Support/TextDigest.h"

#include <arrow/filesystem/filesystem.h>
#include <arrow/util/io_util.h>
#include <arrow/util/key_value_metadata.h>

#include <map>

using namespace segfold;

namespace {
class Bucket : public Volume {
public:
  explicit Bucket(const Uri &uri) : connection(uri) {}

  std::string getRoot() const override { return connection.root; }
  bool isRemote() const override { return true; }
  std::string getAddress(const Path &path) const override {
    return connection.getAddress(path.native());
  }
  bool isSameFile(const Path &file, const Path &other) const override {
    return file == other;
  }

  Kind getKind(const Path &path) override;
  std::vector<Path> list(const Path &folder) override;
  bool isAtHand(const Path &folder) override {
    std::lock_guard lock(mutex);
    return folders.contains(folder);
  }

  FileStatus identify(const Path &file) override {
    return await(lookUp(file, seen), file).status;
  }
  FileStatus identifyAgain(const Path &file) override;
  FilePtr open(const Path &file, const std::string &,
               arrow::MemoryPool *pool) override {
    return openObject(await(lookUp(file, seen), file), pool);
  }
  void checkReads(const Path &file, const FilePtr &opened,
                  const std::string &name) override;
  void replace(const Path &file, WriteContents write) override {
    connection.upload(file, write);
  }
  void expect(const Path &path, Need need) override;
  void awaitStatus(const Path &path, llvm::function_ref<void()> poll) override {
    for (auto object = lookUp(path, seen); !object.Wait(/*seconds=*/0.05);)
      poll();
  }

private:
  using Lookups = std::map<std::string, arrow::Future<Object>>;
  /// The size of each entry of a folder.
  using Entries = std::map<std::string, int64_t>;
  static constexpr int64_t kIsFolder = -1;

  static std::string cannotRead(const Path &path) {
    return "cannot read '" + path.string() + "'";
  }
  static Object await(const arrow::Future<Object> &object, const Path &file) {
    return check(object.result(), cannotRead(file), ErrorCode::Io);
  }
  arrow::Future<Object> lookUp(const Path &file, Lookups &lookups);
  void requestListing(const Path &folder, bool isRecursive);

  const Connection connection;
  const std::shared_ptr<Object::Edges> edges =
      std::make_shared<Object::Edges>(512);
  std::recursive_mutex mutex;
  /// The first look at each object, and the later ones that are under way.
  Lookups seen, again;
  /// Those that have been listed.
  std::map<std::string, Entries> folders;
};
} // namespace

//===----------------------------------------------------------------------===//
// Objects
//===----------------------------------------------------------------------===//

/// A listing has only a size and a time in seconds, which a rewrite may keep.
/// The tag is what the store promises to change with the content.
static arrow::Result<Object> requestObject(arrow::fs::FileSystem &files,
                                           const std::string &key,
                                           Object object) {
  ARROW_ASSIGN_OR_RAISE(object.file, files.OpenInputFile(key));
  ARROW_ASSIGN_OR_RAISE(object.size, object.file->GetSize());
  ARROW_ASSIGN_OR_RAISE(auto metadata, object.file->ReadMetadata());
  auto get = [&](std::string_view name) {
    return metadata ? metadata->Get(name).ValueOr("") : "";
  };
  std::string tag = get("ETag") + get("generation");
  if (tag.empty()) {
    ARROW_ASSIGN_OR_RAISE(arrow::fs::FileInfo info, files.GetFileInfo(key));
    tag = std::to_string(info.mtime().time_since_epoch().count());
  }
  // An object cannot be renamed, so its name serves as its inode.
  object.status.version = llvm::formatv(
      "{0} {1} {2} {3}", object.size, getDigest(object.status.id),
      getDigest(tag), getDigest(get("Last-Modified") + get("VersionId")));
  return object;
}

arrow::Future<Object> Bucket::lookUp(const Path &file, Lookups &lookups) {
  std::lock_guard lock(mutex);
  arrow::Future<Object> &object = lookups[file];
  if (!object.is_valid())
    object = startRequest(
        [files = connection.files, key = connection.getKey(file.native()),
         blank = Object{.status = {.id = file}, .edges = edges}] {
          return requestObject(*files, key, blank);
        });
  return object;
}

FileStatus Bucket::identifyAgain(const Path &file) {
  std::unique_lock lock(mutex);
  arrow::Future<Object> object = lookUp(file, again);
  again.erase(file);
  lock.unlock();
  return await(object, file).status;
}

/// An open file keeps its bytes when it is replaced, and an object does not.
void Bucket::checkReads(const Path &file, const FilePtr &opened,
                        const std::string &name) {
  check(findFailedRequest(opened), "cannot read " + name);
  if (identifyAgain(file).version != identify(file).version)
    failAsChanged(name);
}

void Bucket::expect(const Path &path, Need need) {
  if (need == Need::WholeTree)
    return requestListing(path, /*isRecursive=*/true);
  arrow::Future<Object> object =
      lookUp(path, need == Need::NewStatus ? again : seen);
  if (need == Need::FirstBytes || need == Need::LastBytes)
    object.AddCallback([need](const arrow::Result<Object> &found) {
      if (found.ok())
        std::ignore =
            found->fetchEdge(need == Need::FirstBytes ? Object::Edge::First
                                                      : Object::Edge::Last);
    });
}

//===----------------------------------------------------------------------===//
// Folders
//===----------------------------------------------------------------------===//

void Bucket::requestListing(const Path &folder, bool isRecursive) {
  std::lock_guard lock(mutex);
  auto isListed = [&](const auto &entry) {
    return entry.second != kIsFolder || isAtHand(folder / entry.first);
  };
  if (isAtHand(folder) &&
      (!isRecursive || llvm::all_of(folders[folder], isListed)))
    return;
  arrow::fs::FileSelector selector;
  selector.base_dir = connection.getKey(folder.native());
  selector.allow_not_found = true;
  selector.recursive = isRecursive;
  std::vector<arrow::fs::FileInfo> all =
      check(connection.files->GetFileInfo(selector), cannotRead(folder),
            ErrorCode::Io);

  // Some writers mark a folder with an empty object of its name.
  auto add = [&](const Path &path, int64_t size) {
    auto [entry, isNew] =
        folders[path.parent_path()].try_emplace(path.filename(), size);
    auto [least, most] = std::minmax({entry->second, size});
    if (least == kIsFolder && most > 0)
      fail(ErrorCode::InvalidArgument,
           "'{0}' is both an object and a folder; rename one of them",
           path.string());
    entry->second = least;
    if (isRecursive && size == kIsFolder)
      folders.try_emplace(path);
  };
  folders.try_emplace(folder);
  for (const arrow::fs::FileInfo &info : all) {
    // That is Hadoop's mark of a folder.
    if (!info.size() && info.path().ends_with("_$folder$"))
      continue;
    int64_t size = info.IsDirectory() ? kIsFolder : info.size();
    for (Path path =
             connection.getPath(llvm::StringRef(info.path()).rtrim('/'));
         path.native().size() > folder.native().size() + 1;
         path = path.parent_path())
      add(path, std::exchange(size, kIsFolder));
  }
}

std::vector<Volume::Path> Bucket::list(const Path &folder) {
  std::lock_guard lock(mutex);
  requestListing(folder, /*isRecursive=*/false);
  std::vector<Path> paths;
  for (const std::string &name : llvm::make_first_range(folders[folder]))
    paths.push_back(folder / name);
  return paths;
}

/// A failed request throws. It must never pass for a file that has vanished.
Volume::Kind Bucket::getKind(const Path &path) {
  std::lock_guard lock(mutex);
  if (auto parent = folders.find(path.parent_path()); parent != folders.end()) {
    auto entry = parent->second.find(path.filename());
    return entry == parent->second.end() ? Kind::Missing
           : entry->second == kIsFolder  ? Kind::Folder
                                         : Kind::File;
  }
  bool isObject = false;
  if (path.native() != connection.root) {
    arrow::Result<Object> object = lookUp(path, seen).result();
    if (isObject = object.ok(); isObject && object->size)
      return Kind::File;
    // The other kinds may refuse to open a folder, and not say why.
    if (connection.files->type_name() == "s3" &&
        !arrow::internal::ErrnoFromStatus(object.status()))
      check(object.status(), cannotRead(path), ErrorCode::Io);
  }
  arrow::fs::FileInfo info =
      check(connection.files->GetFileInfo(connection.getKey(path.native())),
            cannotRead(path), ErrorCode::Io);
  if (info.IsDirectory() || (isObject && !list(path).empty()))
    return Kind::Folder;
  return info.IsFile() ? Kind::File : Kind::Missing;
}

std::shared_ptr<Volume> segfold::openBucket(const Uri &uri) {
  return std::make_shared<Bucket>(uri);
}
