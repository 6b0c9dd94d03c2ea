// A file for Arrow that threads share, and that so has no position.

#ifndef SEGFOLD_FORMATS_STORAGE_SHAREDFILE_H
#define SEGFOLD_FORMATS_STORAGE_SHAREDFILE_H

#include <arrow/io/interfaces.h>
#include <arrow/util/future.h>

#include <span>

namespace segfold {

class SharedFile : public arrow::io::RandomAccessFile {
public:
  using Bytes = std::shared_ptr<arrow::Buffer>;
  using PendingBytes = arrow::Future<Bytes>;

  SharedFile(int64_t size, arrow::MemoryPool *pool) : size(size), pool(pool) {}

  // Arrow's own versions of these two would seek.
  arrow::Result<int64_t> ReadAt(int64_t offset, int64_t bytes,
                                void *out) override {
    return ReadAt(offset, bytes, /*allowsShort=*/true, out);
  }
  arrow::Result<Bytes> ReadAt(int64_t offset, int64_t bytes) override {
    return ReadAt(offset, bytes, /*allowsShort=*/true);
  }
  arrow::Result<int64_t> ReadAt(int64_t offset, int64_t bytes, bool allowsShort,
                                void *out) override;
  arrow::Result<Bytes> ReadAt(int64_t offset, int64_t bytes,
                              bool allowsShort) override;

  // Arrow's own would read on a thread of its pool, which could still hold the
  // file and the memory after the call that opened them has ended.
  PendingBytes ReadAsync(const arrow::io::IOContext &, int64_t offset,
                         int64_t bytes, bool allowsShort) override {
    return ReadAt(offset, bytes, allowsShort);
  }
  PendingBytes ReadAsync(const arrow::io::IOContext &, int64_t offset,
                         int64_t bytes) override {
    return ReadAt(offset, bytes);
  }

  arrow::Result<int64_t> GetSize() override { return size; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

  arrow::Result<int64_t> Tell() const override { return unpositioned(); }
  arrow::Status Seek(int64_t) override { return unpositioned(); }
  arrow::Result<int64_t> Read(int64_t, void *) override {
    return unpositioned();
  }
  arrow::Result<Bytes> Read(int64_t) override { return unpositioned(); }

  const int64_t size;
  arrow::MemoryPool *const pool;

private:
  /// Is given at least one byte, and none past the size. Returns the bytes
  /// read. No exception may unwind through Arrow.
  virtual arrow::Result<int64_t> readInto(int64_t offset,
                                          std::span<char> into) = 0;

  static arrow::Status unpositioned() {
    return arrow::Status::NotImplemented("reading without an offset");
  }
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_STORAGE_SHAREDFILE_H
