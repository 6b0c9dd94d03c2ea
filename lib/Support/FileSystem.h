// The seam through which every write, and all of a store, reaches the disk.

#ifndef SEGFOLD_SUPPORT_FILESYSTEM_H
#define SEGFOLD_SUPPORT_FILESYSTEM_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace segfold {

/// Writes a file's contents.
using WriteContents = llvm::function_ref<void(llvm::raw_ostream &)>;

/// Returns the first failure to write. The descriptor stays open.
std::error_code writeTo(int descriptor, WriteContents write);

/// Each virtual function is one system call's worth, so a test can fail any of
/// them, or drop what was not synced. A failure throws `Io`, naming the path.
class FileSystem {
public:
  using Path = std::filesystem::path;

  /// It is closed with this object.
  class WritableFile {
  public:
    virtual ~WritableFile() = default;
    virtual void append(std::string_view bytes) = 0;
    virtual void sync() = 0;
  };

  /// Any number of threads may read at once.
  class ReadableFile {
  public:
    virtual ~ReadableFile() = default;
    virtual uint64_t getSize() = 0;
    /// Returns the bytes read, which are fewer only at the end of the file.
    virtual size_t read(uint64_t offset, std::span<char> into) = 0;
  };

  /// It has no name, so it is gone with this object or with its process. Any
  /// number of threads may use it at once.
  class TemporaryFile {
  public:
    virtual ~TemporaryFile() = default;
    /// Returns where the bytes start.
    virtual uint64_t append(std::string_view bytes) = 0;
    virtual void read(uint64_t offset, std::span<char> into) = 0;
  };

  /// It is released with this object, or when its process dies.
  class Lock {
  public:
    virtual ~Lock() = default;
  };
  enum class Locking { Shared, Exclusive, ExclusiveIfFree };

  virtual ~FileSystem() = default;
  static FileSystem &getReal();

  /// Creates a file that does not exist.
  virtual std::unique_ptr<WritableFile> create(const Path &path);
  virtual std::unique_ptr<TemporaryFile> createTemporary(const Path &directory);
  /// Returns null if there is no such file.
  virtual std::unique_ptr<ReadableFile> open(const Path &path);
  /// Returns a directory's names in bytewise order, and none if there is no
  /// such directory.
  virtual std::vector<std::string> list(const Path &directory);
  /// Returns null if there is no such directory, or if it is not free. While it
  /// waits it calls `poll`, which may throw.
  virtual std::unique_ptr<Lock> lock(const Path &directory, Locking how,
                                     const std::function<void()> &poll);
  /// Does nothing if it exists.
  virtual void createDirectory(const Path &directory);
  virtual void rename(const Path &from, const Path &to);
  /// Removes a file, or a directory if it is empty. Neither need exist.
  virtual void remove(const Path &path);
  virtual void syncDirectory(const Path &directory);

  /// Gives `path` these contents. After a failure or a crash it has either them
  /// or its old ones. It also deletes what a killed save left in that folder.
  void replace(const Path &path, WriteContents write);

  /// Returns 16 hexadecimal digits that stay when a directory is renamed, and
  /// that a copy of it does not have.
  static std::string identifyDirectory(const Path &directory);
};

} // namespace segfold

#endif // SEGFOLD_SUPPORT_FILESYSTEM_H
