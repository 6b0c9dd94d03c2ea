// Reads, writes and evicts the files of the kernel cache.

#include "JIT/DiskCache.h"

#include "Support/TextDigest.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Path.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace segfold;

using llvm::StringRef;
using Status = struct stat;

constexpr llvm::StringLiteral kSuffix = ".kernel";
constexpr size_t kDigestBytes = 32;

/// The entries that start with one digit have their own share of the limits, so
/// that a new one has few others to look at.
constexpr uint64_t kShares = 16;
constexpr uint64_t kShareBytes = DiskCache::kMaxBytes / kShares;

static std::string getEntryName(StringRef key) {
  return getDigest(key) + kSuffix.str();
}

/// With the key in it, an entry is of no use under another's name.
static std::string getChecksum(StringRef key, StringRef object) {
  return getDigest(getDigest(key) + getDigest(object));
}

static bool isPrivate(int file, Status &status) {
  return !::fstat(file, &status) && status.st_uid == ::geteuid() &&
         !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static void makePrivateFolders(const std::filesystem::path &path) {
  if (::mkdir(path.c_str(), S_IRWXU) && errno == ENOENT &&
      path.has_relative_path()) {
    makePrivateFolders(path.parent_path());
    ::mkdir(path.c_str(), S_IRWXU);
  }
}

DiskCache::DiskCache(const std::filesystem::path &path) {
  if (path.empty())
    return;
  makePrivateFolders(path);
  folder = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (Status status; folder >= 0 && !isPrivate(folder, status))
    ::close(std::exchange(folder, -1));
}

DiskCache::~DiskCache() {
  if (folder >= 0)
    ::close(folder);
}

std::optional<std::string> DiskCache::load(StringRef key) const {
  if (folder < 0)
    return std::nullopt;
  int file = ::openat(folder, getEntryName(key).c_str(),
                      O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0)
    return std::nullopt;
  auto close = llvm::make_scope_exit([&] { ::close(file); });
  Status status;
  if (!isPrivate(file, status) || std::cmp_greater(status.st_size, kShareBytes))
    return std::nullopt;
  std::string entry(status.st_size, '\0');
  if (::read(file, entry.data(), entry.size()) != status.st_size)
    return std::nullopt;
  StringRef object = StringRef(entry).substr(kDigestBytes);
  if (!entry.starts_with(getChecksum(key, object)))
    return std::nullopt;
  // An entry's time is that of its last use.
  ::futimens(file, nullptr);
  return object.str();
}

/// Nothing is flushed: an entry that a crash has torn fails its checksum.
void DiskCache::store(StringRef key, StringRef object) const {
  if (folder < 0 || kDigestBytes + object.size() > kShareBytes)
    return;
  std::string entry = getChecksum(key, object) + object.str();
  // One that a killed process leaves is evicted like any entry.
  auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  std::string name = getEntryName(key);
  std::string draft = getEntryName(name + std::to_string(now));
  int file =
      ::openat(folder, draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
               S_IRUSR | S_IWUSR);
  if (file < 0)
    return;
  bool isWhole = ::write(file, entry.data(), entry.size()) == std::ssize(entry);
  if (::close(file) || !isWhole ||
      ::renameat(folder, draft.c_str(), folder, name.c_str()))
    ::unlinkat(folder, draft.c_str(), 0);
  trim(name.front());
}

/// The folder may hold other files too, which stay.
static bool isEntryName(StringRef name) {
  return name.consume_back(kSuffix) && name.size() == kDigestBytes &&
         llvm::all_of(name, llvm::isHexDigit);
}

void DiskCache::trim(char share) const {
  int listed = ::openat(folder, ".", O_RDONLY | O_CLOEXEC);
  DIR *listing = ::fdopendir(listed);
  if (!listing) {
    ::close(listed);
    return;
  }
  auto close = llvm::make_scope_exit([&] { ::closedir(listing); });
  struct Entry {
    std::pair<int64_t, int64_t> used;
    int64_t bytes;
    std::string name;
  };
  std::vector<Entry> entries;
  while (const dirent *file = ::readdir(listing))
    if (Status status;
        file->d_name[0] == share && isEntryName(file->d_name) &&
        !::fstatat(folder, file->d_name, &status, AT_SYMLINK_NOFOLLOW))
      entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                         status.st_size,
                         file->d_name});

  std::ranges::sort(entries, std::greater(), &Entry::used);
  uint64_t bytes = 0;
  for (auto [newer, entry] : llvm::enumerate(entries)) {
    bytes += entry.bytes;
    if (newer >= kMaxEntries / kShares || bytes > kShareBytes)
      ::unlinkat(folder, entry.name.c_str(), 0);
  }
}

std::filesystem::path DiskCache::getUsersFolder() {
  StringRef named = std::getenv("SEGFOLD_CACHE");
  if (named.equals_insensitive("off"))
    return {};
  if (!named.empty())
    return named.str();
  // An empty XDG_CACHE_HOME or HOME would put it under the working folder.
  llvm::SmallString<128> caches;
  if (!llvm::sys::path::cache_directory(caches) ||
      !llvm::sys::path::is_absolute(caches))
    return {};
  return std::filesystem::path(caches.str().str()) / "segfold" / "kernels";
}
