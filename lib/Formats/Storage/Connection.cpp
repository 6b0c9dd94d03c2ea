// Opens one of Arrow's file systems for a URI.

#include "Formats/Storage/Connection.h"

#include "Columns/ArrowErrors.h"
#include "Support/Names.h"
#include "llvm/ADT/ScopeExit.h"

#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/uri.h>
#include <unistd.h>

using namespace segfold;

using llvm::StringRef;

constexpr StringRef kSchemes = "s3 gs gcs abfs abfss hdfs viewfs";

//===----------------------------------------------------------------------===//
// S3
//===----------------------------------------------------------------------===//

/// Arrow wants to be told before the process exits, and before the statics of
/// its first client are destroyed. So this follows each attempt to make one,
/// until one has succeeded.
static void finalizeS3AtExit(bool hasClient) {
  static const pid_t owner = ::getpid();
  static std::atomic<bool> isArranged = false;
  if (isArranged)
    return;
  auto finalize = [](int status, void *) {
    // A child of a fork lacks the SDK's threads. It would hang here, or crash
    // in the clean-up that it has inherited.
    if (::getpid() != owner) {
      std::fflush(nullptr);
      ::_exit(status);
    }
    std::ignore = arrow::fs::EnsureS3Finalized();
  };
  ::on_exit(finalize, nullptr);
  isArranged = hasClient;
}

/// The HTTP library reads neither variable, and knows one fixed path, which in
/// a package is Debian's.
static std::string findCertificates() {
  for (const char *name : {"AWS_CA_BUNDLE", "SSL_CERT_FILE"})
    if (const char *file = std::getenv(name); file && *file)
      return file;
  for (const char *file :
       {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"})
    if (!::access(file, R_OK))
      return file;
  return "";
}

namespace {
/// Arrow's own would try a server that hangs for minutes, and would hold up an
/// exit with the requests of a call that has ended.
class Retries : public arrow::fs::S3RetryStrategy {
public:
  explicit Retries(std::stop_token end) : end(std::move(end)) {}

  bool ShouldRetry(const AWSErrorDetail &error, int64_t retries) override {
    return error.should_retry && retries < 6 && !end.stop_requested();
  }
  int64_t CalculateDelayBeforeNextRetry(const AWSErrorDetail &,
                                        int64_t retries) override {
    return int64_t{25} << retries;
  }

private:
  std::stop_token end;
};
} // namespace

static arrow::Result<std::shared_ptr<arrow::fs::FileSystem>>
connectToS3(const std::string &uri, std::string *key, std::stop_token end) {
  bool hasClient = false;
  auto arrange = llvm::make_scope_exit([&] { finalizeS3AtExit(hasClient); });
  ARROW_RETURN_NOT_OK(arrow::fs::EnsureS3Initialized());
  ARROW_ASSIGN_OR_RAISE(auto options, arrow::fs::S3Options::FromUri(uri, key));
  options.retry_strategy = std::make_shared<Retries>(std::move(end));
  // Parts would pile up in memory while the network is slower than we are.
  options.background_writes = false;
  options.allow_delayed_open = true;
  if (options.tls_ca_file_path.empty())
    options.tls_ca_file_path = findCertificates();
  ARROW_ASSIGN_OR_RAISE(auto files, arrow::fs::S3FileSystem::Make(options));
  hasClient = true;
  return files;
}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

/// People paste these both with and without escapes.
static std::string escapeOnce(StringRef text) {
  return arrow::util::UriEscape(arrow::util::UriUnescape(text));
}

Connection::Connection(const Uri &uri) {
  std::string scheme = uri.scheme.lower(), user = escapeOnce(uri.user);
  if (!isAmong(scheme, kSchemes))
    fail(ErrorCode::Unsupported,
         "expected a path, or a URI that starts with s3://, gs://, abfs://, "
         "abfss://, hdfs:// or file://; got {0}://",
         scheme);
  if (uri.host.empty())
    fail(ErrorCode::InvalidArgument, "expected a bucket or a host after {0}://",
         scheme);
  if (!uri.password.empty())
    user += ":" + escapeOnce(uri.password);
  front = scheme + "://" + (user.empty() ? "" : user + "@") + uri.host.str();
  back = uri.query.empty() ? "" : "?" + uri.query.str();
  // For Azure a user with no password is the container.
  root = scheme.starts_with("abfs") && uri.password.empty()
             ? front
             : scheme + "://" + uri.host.str();

  // Each kind has its own way from a URI to a key, which a sample shows.
  std::string sample = front + "/x" + back;
  auto opened = scheme == "s3"
                    ? connectToS3(sample, &keyPrefix, end.get_token())
                    : arrow::fs::FileSystemFromUri(sample, &keyPrefix);
  ErrorCode code =
      opened.status().IsIOError() ? ErrorCode::Io : ErrorCode::InvalidArgument;
  files = check(std::move(opened), "cannot open '" + root + "'", code);
  keyPrefix.resize(StringRef(keyPrefix).rfind('/') + 1);
}

std::string Connection::getKey(StringRef path) const {
  return keyPrefix + path.drop_front(root.size()).ltrim('/').str();
}

std::string Connection::getPath(StringRef key) const {
  return root + "/" + key.substr(keyPrefix.size()).str();
}

std::string Connection::getAddress(StringRef path) const {
  std::string key = path.drop_front(root.size()).str();
  // A key that looks as if it had a query can be named only by a glob.
  if (!Uri::parse(path).value_or(Uri()).query.empty())
    for (size_t at = 0;
         (at = key.find_first_of("*?[", at)) != std::string::npos; at += 3)
      key.replace(at, 1, {'[', key[at], ']'});
  return front + key + back;
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

namespace {
class Upload : public llvm::raw_ostream {
public:
  explicit Upload(std::shared_ptr<arrow::io::OutputStream> opened)
      : raw_ostream(/*unbuffered=*/true),
        stream(std::make_unique<Stream>(std::move(opened))) {}

  /// Destroying an open stream of Arrow's would publish its bytes so far. So
  /// one that could not be aborted is never destroyed.
  ~Upload() override {
    if (!(*stream)->closed())
      std::ignore = stream.release();
  }

  arrow::Status finish() { return status.ok() ? (*stream)->Close() : status; }
  void abort() { std::ignore = (*stream)->Abort(); }

private:
  using Stream = std::shared_ptr<arrow::io::OutputStream>;

  void write_impl(const char *bytes, size_t count) override {
    if (status.ok())
      status = (*stream)->Write(bytes, static_cast<int64_t>(count));
    position += count;
  }
  uint64_t current_pos() const override { return position; }

  std::unique_ptr<Stream> stream;
  arrow::Status status;
  uint64_t position = 0;
};
} // namespace

void Connection::upload(const std::string &path, WriteContents write) const {
  std::string subject = "cannot write '" + path + "'";
  Upload upload(
      check(files->OpenOutputStream(getKey(path)), subject, ErrorCode::Io));
  // The other kinds take an abort for a close.
  auto abort = llvm::make_scope_exit([&] {
    if (files->type_name() == "s3")
      upload.abort();
  });
  write(upload);
  check(upload.finish(), subject, ErrorCode::Io);
}
