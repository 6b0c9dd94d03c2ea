// Where a table's files and a saved file lie: on this machine, or in a bucket.

#ifndef SEGFOLD_FORMATS_STORAGE_VOLUME_H
#define SEGFOLD_FORMATS_STORAGE_VOLUME_H

#include "Support/FileSystem.h"
#include "llvm/ADT/ArrayRef.h"

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>

namespace segfold {

using FilePtr = std::shared_ptr<arrow::io::RandomAccessFile>;

struct FileStatus {
  /// The one name that the file has, however it was reached.
  std::string id;
  /// Four words: its size, its inode, what a write changes, and what any other
  /// change does too.
  std::string version;
};

/// A bucket's paths are URIs with no password and no query, so messages and
/// states may hold them. It serves one call, and remembers what it has seen.
/// Failures throw `Error`, and any number of threads may use it at once.
class Volume {
public:
  using Path = std::filesystem::path;
  /// `Unknown` is for a path that we may not look at. Opening it says why.
  enum class Kind { Missing, Unknown, File, Folder };

  virtual ~Volume() = default;

  /// Returns what all its paths start with. That is empty on this machine.
  virtual std::string getRoot() const { return ""; }
  virtual bool isRemote() const { return false; }
  /// Returns what another call must be given to reach the path.
  virtual std::string getAddress(const Path &path) const { return path; }
  /// Returns what `FileStatus::id` is or would be. The path need not exist.
  virtual Path resolve(const Path &path) const { return path; }
  /// Whether both are one regular file. `other` may be on any volume.
  virtual bool isSameFile(const Path &file, const Path &other) const = 0;

  virtual Kind getKind(const Path &path) = 0;
  bool exists(const Path &path) { return getKind(path) >= Kind::File; }
  bool isFolder(const Path &path) { return getKind(path) == Kind::Folder; }
  virtual bool isLink(const Path &path) { return false; }
  virtual std::vector<Path> list(const Path &folder) = 0;
  /// Whether looking into a folder takes no request.
  virtual bool isAtHand(const Path &folder) { return true; }

  virtual FileStatus identify(const Path &file) = 0;
  /// As that, but never from memory.
  virtual FileStatus identifyAgain(const Path &file) { return identify(file); }
  /// Messages call the file `name`.
  virtual FilePtr open(const Path &file, const std::string &name,
                       arrow::MemoryPool *pool) = 0;
  /// Follows an error in an open file's bytes. Throws if the cause was that
  /// they did not arrive, or came from two versions.
  virtual void checkReads(const Path &file, const FilePtr &opened,
                          const std::string &name) {}
  /// After a failure the file has its old contents.
  virtual void replace(const Path &file, WriteContents write) = 0;

  enum class Need { Status, NewStatus, FirstBytes, LastBytes, WholeTree };
  /// Says what will soon be asked of a path. Requests take so long that a
  /// bucket starts them early, and many at once.
  virtual void expect(const Path &path, Need need) {}
  /// Waits for `Need::Status`. A wrong address shows here, and slowly.
  virtual void awaitStatus(const Path &path, llvm::function_ref<void()> poll) {}
};

const std::shared_ptr<Volume> &getLocalVolume();

/// Throws `VersionMismatch` for a file that was being read.
[[noreturn]] void failAsChanged(const std::string &name);

struct Location {
  std::string getName() const { return "'" + path.string() + "'"; }
  bool exists() const { return volume->exists(path); }

  std::shared_ptr<Volume> volume;
  std::filesystem::path path;
};

/// Takes paths and URIs. Those in one bucket share their volume.
std::vector<Location> locateAll(llvm::ArrayRef<std::filesystem::path> given);
inline Location locate(const std::filesystem::path &given) {
  return locateAll(given).front();
}

/// Returns the item at `index`, and the later ones that are worth expecting.
template <typename T>
llvm::ArrayRef<T> lookAhead(llvm::ArrayRef<T> items, size_t index) {
  return items.drop_front(index).take_front(32);
}

} // namespace segfold

#endif // SEGFOLD_FORMATS_STORAGE_VOLUME_H
