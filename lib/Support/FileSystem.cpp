// The real file system.

#include "Support/FileSystem.h"

#include "Support/RandomId.h"
#include "Support/TextDigest.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"

#include <atomic>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>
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
class OpenFile : public FileSystem::WritableFile,
                 public FileSystem::ReadableFile,
                 public FileSystem::Lock {
public:
  /// Returns null if the path does not exist, and is not to be created.
  static std::unique_ptr<OpenFile> open(const Path &path, int flags) {
    int descriptor =
        RetryAfterSignal(-1, ::open, path.c_str(), flags | O_CLOEXEC, 0666);
    if (descriptor < 0 && !(flags & O_CREAT) &&
        (errno == ENOENT || errno == ENOTDIR))
      return nullptr;
    return std::make_unique<OpenFile>(
        path, require(descriptor, flags & O_CREAT ? "create" : "open", path));
  }

  OpenFile(Path path, int descriptor)
      : path(std::move(path)), descriptor(descriptor) {}
  OpenFile(const OpenFile &) = delete;
  ~OpenFile() override {
    // A forked child would otherwise keep the lock alive.
    if (isLocked)
      ::flock(descriptor, LOCK_UN);
    ::close(descriptor);
  }

  void append(std::string_view bytes) override {
    while (!bytes.empty())
      bytes.remove_prefix(require(
          RetryAfterSignal(-1, ::write, descriptor, bytes.data(), bytes.size()),
          "write", path));
  }

  void sync() override {
    require(RetryAfterSignal(-1, ::fsync, descriptor), "sync", path);
  }

  uint64_t getSize() override {
    return require(::lseek(descriptor, 0, SEEK_END), "read", path);
  }

  size_t read(uint64_t offset, std::span<char> into) override {
    size_t done = 0;
    for (ssize_t count = 1; count && done < into.size(); done += count)
      count =
          require(RetryAfterSignal(-1, ::pread, descriptor, into.data() + done,
                                   into.size() - done, offset + done),
                  "read", path);
    return done;
  }

  /// Never waits. If it fails, `errno` says why.
  bool tryLock(int operation) {
    return isLocked = !::flock(descriptor, operation | LOCK_NB);
  }

  const Path path;
  const int descriptor;

private:
  bool isLocked = false;
};

/// Messages name its directory.
class NamelessFile : public FileSystem::TemporaryFile {
public:
  NamelessFile(const Path &directory, int descriptor)
      : file(directory, descriptor) {}

  uint64_t append(std::string_view bytes) override {
    uint64_t start = size.fetch_add(bytes.size());
    for (size_t done = 0; done < bytes.size();)
      done += require(RetryAfterSignal(-1, ::pwrite, file.descriptor,
                                       bytes.data() + done, bytes.size() - done,
                                       start + done),
                      "write a temporary file in", file.path);
    return start;
  }

  void read(uint64_t offset, std::span<char> into) override {
    if (file.read(offset, into) != into.size())
      fail(ErrorCode::Io, "a temporary file in '{0}' was cut short",
           file.path.string());
  }

private:
  OpenFile file;
  std::atomic<uint64_t> size = 0;
};
} // namespace

FileSystem &FileSystem::getReal() {
  static FileSystem real;
  return real;
}

std::unique_ptr<FileSystem::WritableFile> FileSystem::create(const Path &path) {
  return OpenFile::open(path, O_WRONLY | O_CREAT | O_EXCL);
}

std::unique_ptr<FileSystem::TemporaryFile>
FileSystem::createTemporary(const Path &directory) {
  int descriptor =
      ::open(directory.c_str(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
  // On some file systems, such as NFS, it must have a name for a moment.
  if (descriptor < 0 && errno == EOPNOTSUPP) {
    std::string name = directory / "segfold-XXXXXX";
    if (descriptor = ::mkostemp(name.data(), O_CLOEXEC); descriptor >= 0)
      ::unlink(name.c_str());
  }
  return std::make_unique<NamelessFile>(
      directory, require(descriptor, "create a temporary file in", directory));
}

std::unique_ptr<FileSystem::ReadableFile> FileSystem::open(const Path &path) {
  return OpenFile::open(path, O_RDONLY);
}

std::vector<std::string> FileSystem::list(const Path &directory) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error))
    names.push_back(entry->path().filename());
  if (error && error != std::errc::no_such_file_or_directory &&
      error != std::errc::not_a_directory)
    fail(ErrorCode::Io, "cannot list '{0}': {1}", directory.string(),
         error.message());
  llvm::sort(names);
  return names;
}

std::unique_ptr<FileSystem::Lock>
FileSystem::lock(const Path &directory, Locking how,
                 const std::function<void()> &poll) {
  using namespace std::chrono_literals;
  std::unique_ptr<OpenFile> file =
      OpenFile::open(directory, O_RDONLY | O_DIRECTORY);
  // A wait inside `flock` could not be cancelled.
  for (auto pause = 50us;
       file && !file->tryLock(how == Locking::Shared ? LOCK_SH : LOCK_EX);
       pause = std::min(2 * pause, 2000us)) {
    if (errno != EWOULDBLOCK)
      require(-1, "lock", directory);
    if (how == Locking::ExclusiveIfFree)
      return nullptr;
    poll();
    std::this_thread::sleep_for(pause);
  }
  return file;
}

void FileSystem::createDirectory(const Path &directory) {
  if (::mkdir(directory.c_str(), 0777) && errno != EEXIST)
    require(-1, "create", directory);
}

void FileSystem::rename(const Path &from, const Path &to) {
  require(::rename(from.c_str(), to.c_str()), "write", to);
}

void FileSystem::remove(const Path &path) {
  if (::remove(path.c_str()) && errno != ENOENT && errno != ENOTEMPTY)
    require(-1, "remove", path);
}

void FileSystem::syncDirectory(const Path &directory) {
  auto file = OpenFile::open(directory.empty() ? "." : directory,
                             O_RDONLY | O_DIRECTORY);
  file ? file->sync() : void(require(-1, "sync", directory));
}

//===----------------------------------------------------------------------===//
// Replacing a file
//===----------------------------------------------------------------------===//

/// Starts the name of a file that a save is writing, and holds locked.
constexpr llvm::StringLiteral kUnfinished = ".segfold-";

/// Deletes the unfinished files that no save holds. A failure only leaves one.
static void removeAbandoned(const Path &folder) {
  // After listing a large folder some saves go without, so that filling it
  // does not take quadratic time.
  static std::atomic<int64_t> savesToSkip;
  if (savesToSkip-- > 0)
    return;
  int64_t entries = 0;
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(folder, ignored), end;
       entry != end; entry.increment(ignored), ++entries) {
    std::string name = entry->path().filename();
    llvm::StringRef id = name;
    if (!id.consume_front(kUnfinished) || !isRandomId(id))
      continue;
    int descriptor = ::open(entry->path().c_str(),
                            O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
      continue;
    if (OpenFile file(entry->path(), descriptor); file.tryLock(LOCK_SH))
      ::unlink(entry->path().c_str());
  }
  savesToSkip = entries / 1000;
}

/// Creates and locks a file. Where the file system has no locks, no other save
/// can take one to delete it.
static std::unique_ptr<OpenFile> createUnfinished(const Path &folder,
                                                  Path &path) {
  while (true) {
    path = folder / (kUnfinished.str() + makeRandomId());
    auto file = OpenFile::open(path, O_WRONLY | O_CREAT | O_EXCL);
    // Before it is locked, another save can take it for abandoned.
    if ((file->tryLock(LOCK_EX) || errno != EWOULDBLOCK) &&
        std::filesystem::exists(path))
      return file;
  }
}

std::error_code segfold::writeTo(int descriptor, WriteContents write) {
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/false);
  // A stream aborts the process if it is destroyed with an error unread.
  auto forget = llvm::make_scope_exit([&] {
    stream.flush();
    stream.clear_error();
  });
  write(stream);
  stream.flush();
  return stream.error();
}

void FileSystem::replace(const Path &path, WriteContents write) {
  // Renaming over a link would replace the link, and not its file.
  std::error_code unresolved;
  Path target = std::filesystem::canonical(path, unresolved);
  if (unresolved)
    target = path;
  Path folder = target.has_parent_path() ? target.parent_path() : ".";
  removeAbandoned(folder);
  Path unfinished;
  auto discard = llvm::make_scope_exit(
      [&] { std::filesystem::remove(unfinished, unresolved); });
  auto refuse = [&](llvm::StringRef cause) {
    fail(ErrorCode::Io, "cannot write '{0}': {1}", path.string(), cause);
  };
  // The name of the unfinished file would mean nothing to the user.
  auto attempt = [&](llvm::function_ref<void()> step) {
    try {
      step();
    } catch (const std::exception &error) {
      refuse(llvm::StringRef(error.what()).rsplit(": ").second);
    }
  };
  std::unique_ptr<OpenFile> file;
  attempt([&] {
    file = createUnfinished(folder, unfinished);
    if (!unresolved)
      std::filesystem::permissions(
          unfinished, std::filesystem::status(target).permissions());
  });
  if (std::error_code error = writeTo(file->descriptor, write))
    refuse(error.message());
  attempt([&] {
    file->sync();
    rename(unfinished, target);
  });
  discard.release();
  syncDirectory(folder);
}

std::string FileSystem::identifyDirectory(const Path &directory) {
  struct statx status = {};
  require(
      ::statx(AT_FDCWD, directory.c_str(), 0, STATX_INO | STATX_BTIME, &status),
      "read", directory);
  // The time of birth, where there is one, tells an inode from its reuse.
  return getDigest(llvm::formatv("{0} {1}.{2}", status.stx_ino,
                                 status.stx_btime.tv_sec,
                                 status.stx_btime.tv_nsec)
                       .str())
      .substr(0, 16);
}
