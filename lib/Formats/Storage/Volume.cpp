// This machine's files, and the choice of a volume for a path or a URI.

#include "Formats/Storage/Volume.h"

#include "Columns/ArrowErrors.h"
#include "Formats/Storage/Bucket.h"
#include "llvm/ADT/StringExtras.h"

#include <arrow/io/file.h>
#include <arrow/util/uri.h>
#include <sys/stat.h>

#include <map>

using namespace segfold;

namespace fs = std::filesystem;

namespace {
class LocalVolume : public Volume {
public:
  Path resolve(const Path &path) const override {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  }
  bool isSameFile(const Path &file, const Path &other) const override {
    std::error_code ignored;
    return fs::equivalent(file, other, ignored) &&
           fs::is_regular_file(file, ignored);
  }
  Kind getKind(const Path &path) override {
    std::error_code ignored;
    fs::file_status status = fs::status(path, ignored);
    return fs::is_directory(status)   ? Kind::Folder
           : fs::exists(status)       ? Kind::File
           : fs::status_known(status) ? Kind::Missing
                                      : Kind::Unknown;
  }
  bool isLink(const Path &path) override { return fs::is_symlink(path); }
  std::vector<Path> list(const Path &folder) override;
  FileStatus identify(const Path &file) override;
  FilePtr open(const Path &file, const std::string &name,
               arrow::MemoryPool *pool) override {
    return check(arrow::io::ReadableFile::Open(file, pool),
                 "cannot read " + name, ErrorCode::Io);
  }
  void replace(const Path &file, WriteContents write) override {
    FileSystem::getReal().replace(file, write);
  }
};
} // namespace

std::vector<fs::path> LocalVolume::list(const Path &folder) {
  std::vector<Path> entries;
  for (const auto &entry :
       fs::directory_iterator(folder.empty() ? "." : folder))
    entries.push_back(folder / entry.path().filename());
  return entries;
}

FileStatus LocalVolume::identify(const Path &file) {
  struct stat status = {};
  std::error_code error(::stat(file.c_str(), &status) ? errno : 0,
                        std::generic_category());
  fs::path canonical;
  if (!error && S_ISREG(status.st_mode))
    canonical = fs::canonical(file, error);
  if (error)
    fail(error == std::errc::no_such_file_or_directory ? ErrorCode::NotFound
                                                       : ErrorCode::Io,
         "cannot read '{0}': {1}", file.string(), error.message());
  if (!S_ISREG(status.st_mode))
    fail(ErrorCode::InvalidArgument,
         "expected '{0}' to be a file, and not a pipe or a device",
         file.string());
  return {canonical,
          llvm::formatv("{0} {1} {2}.{3} {4}.{5}", status.st_size,
                        status.st_ino, status.st_mtim.tv_sec,
                        status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                        status.st_ctim.tv_nsec)};
}

const std::shared_ptr<Volume> &segfold::getLocalVolume() {
  // It is never destroyed: other threads may still use it while one exits.
  static const auto *volume =
      new std::shared_ptr<Volume>(std::make_shared<LocalVolume>());
  return *volume;
}

void segfold::failAsChanged(const std::string &name) {
  fail(ErrorCode::VersionMismatch, "{0} changed while it was being read", name);
}

static fs::path getLocalPath(const Uri &uri, const fs::path &given) {
  std::string path = arrow::util::UriUnescape(uri.path);
  if ((!uri.host.empty() && uri.host != "localhost") || path.empty() ||
      llvm::is_contained(path, '\0'))
    fail(ErrorCode::InvalidArgument,
         "expected file:// and then an absolute path, got '{0}'",
         given.string());
  return path;
}

std::vector<Location> segfold::locateAll(llvm::ArrayRef<fs::path> given) {
  std::map<std::string, std::shared_ptr<Volume>> buckets;
  auto find = [&](const fs::path &text) -> Location {
    std::optional<Uri> uri = Uri::parse(text.native());
    if (!uri)
      return {getLocalVolume(), text};
    if (uri->scheme.equals_insensitive("file"))
      return {getLocalVolume(), getLocalPath(*uri, text)};
    std::shared_ptr<Volume> &bucket = buckets[llvm::join_items(
        '\n', uri->scheme, uri->user, uri->password, uri->host, uri->query)];
    if (!bucket)
      bucket = openBucket(*uri);
    fs::path path = bucket->getRoot();
    for (llvm::StringRef name : llvm::split(uri->path, '/'))
      if (!name.empty())
        path /= name.str();
    return {bucket, path};
  };
  std::vector<Location> found;
  llvm::transform(given, std::back_inserter(found), find);
  return found;
}
