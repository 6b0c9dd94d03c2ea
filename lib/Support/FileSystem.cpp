// The real file system.

#include "Support/FileSystem.h"

#include "Support/RandomId.h"
#include "llvm/Support/Errno.h"

#include <fcntl.h>
#include <unistd.h>

using namespace segfold;

using llvm::sys::RetryAfterSignal;
using Path = FileSystem::Path;

template <typename Result>
static Result require(Result result, const char *action, const Path &path) {
  if (result < 0)
    fail(ErrorCode::Io, "cannot {0} '{1}': {2}", action, path.string(),
         std::generic_category().message(errno));
  return result;
}

namespace {
class OpenFile : public FileSystem::WritableFile {
public:
  OpenFile(const Path &path, int flags)
      : path(path),
        descriptor(require(
            RetryAfterSignal(-1, ::open, path.c_str(), flags | O_CLOEXEC, 0666),
            flags & O_CREAT ? "create" : "open", path)) {}
  OpenFile(const OpenFile &) = delete;
  ~OpenFile() override { ::close(descriptor); }

  void append(std::string_view bytes) override {
    while (!bytes.empty())
      bytes.remove_prefix(require(
          RetryAfterSignal(-1, ::write, descriptor, bytes.data(), bytes.size()),
          "write", path));
  }

  void sync() override {
    require(RetryAfterSignal(-1, ::fsync, descriptor), "sync", path);
  }

private:
  Path path;
  int descriptor;
};
} // namespace

FileSystem &FileSystem::getReal() {
  static FileSystem real;
  return real;
}

std::unique_ptr<FileSystem::WritableFile> FileSystem::create(const Path &path) {
  return std::make_unique<OpenFile>(path, O_WRONLY | O_CREAT | O_EXCL);
}

void FileSystem::rename(const Path &from, const Path &to) {
  require(::rename(from.c_str(), to.c_str()), "write", to);
}

void FileSystem::remove(const Path &path) {
  if (::remove(path.c_str()) && errno != ENOENT)
    require(-1, "remove", path);
}

void FileSystem::syncDirectory(const Path &directory) {
  OpenFile(directory.empty() ? "." : directory, O_RDONLY | O_DIRECTORY).sync();
}

void FileSystem::replace(const Path &path, std::string_view contents) {
  // Renaming over a link would replace the link, and not its file.
  std::error_code unresolved;
  Path target = std::filesystem::canonical(path, unresolved);
  if (unresolved)
    target = path;
  Path unfinished = target.parent_path() / (".segfold-" + makeRandomId());
  try {
    std::unique_ptr<WritableFile> file = create(unfinished);
    if (!unresolved)
      std::filesystem::permissions(
          unfinished, std::filesystem::status(target).permissions());
    file->append(contents);
    file->sync();
    rename(unfinished, target);
  } catch (const std::exception &error) {
    std::filesystem::remove(unfinished, unresolved);
    fail(ErrorCode::Io, "cannot write '{0}': {1}", path.string(),
         llvm::StringRef(error.what()).rsplit(": ").second);
  }
  syncDirectory(target.parent_path());
}
