// Gives Arrow the files of the file-system seam.

#ifndef SEGFOLD_STORE_STREAMS_H
#define SEGFOLD_STORE_STREAMS_H

#include "Support/FileSystem.h"

#include <arrow/io/interfaces.h>

namespace segfold {

using InputPtr = std::shared_ptr<arrow::io::RandomAccessFile>;

/// Returns null if there is no such file.
InputPtr openInput(FileSystem &fs, const FileSystem::Path &path,
                   arrow::MemoryPool *pool);

/// Throws `Io` for a scratch file that another process has taken away.
[[noreturn]] void failDeleted(const FileSystem::Path &path);

/// A new file, buffered, with a running CRC-32 of its bytes if it `isSummed`.
class OutputFile : public arrow::io::OutputStream {
public:
  OutputFile(FileSystem &fs, const FileSystem::Path &path, bool isSummed)
      : file(fs.create(path)), isSummed(isSummed) {}

  /// These throw the first failure, also one that Arrow was told of.
  void append(std::string_view bytes);
  void flush();
  void sync();

  uint32_t getChecksum() const { return checksum; }

  using Writable::Write;
  arrow::Status Write(const void *data, int64_t size) override;
  arrow::Result<int64_t> Tell() const override { return position; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

  /// Throws the failure that Arrow was told of, if there was one.
  void rethrow() const;

private:
  std::unique_ptr<FileSystem::WritableFile> file;
  bool isSummed;
  std::string buffer;
  int64_t position = 0;
  uint32_t checksum = 0;
  std::exception_ptr failure;
};

} // namespace segfold

#endif // SEGFOLD_STORE_STREAMS_H
