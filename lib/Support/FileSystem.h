// The seam through which every write reaches the disk.

#ifndef SEGFOLD_SUPPORT_FILESYSTEM_H
#define SEGFOLD_SUPPORT_FILESYSTEM_H

#include <filesystem>
#include <memory>

namespace segfold {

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

  virtual ~FileSystem() = default;
  static FileSystem &getReal();

  /// Creates a file that does not exist.
  virtual std::unique_ptr<WritableFile> create(const Path &path);
  virtual void rename(const Path &from, const Path &to);
  /// Removes a file or an empty directory, if it exists.
  virtual void remove(const Path &path);
  virtual void syncDirectory(const Path &directory);

  /// Gives `path` these contents. After a failure or a crash it has either them
  /// or its old ones.
  void replace(const Path &path, std::string_view contents);
};

} // namespace segfold

#endif // SEGFOLD_SUPPORT_FILESYSTEM_H
