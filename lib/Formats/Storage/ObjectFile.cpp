// Reads an object in ranges, with few requests, and several at once.

#include "Formats/Storage/ObjectFile.h"

#include "Columns/ArrowErrors.h"

#include <arrow/buffer.h>

#include <deque>

using namespace segfold;

using Bytes = SharedFile::Bytes;
using PendingBytes = SharedFile::PendingBytes;

/// It is what Parquet's reader takes in the hope of a whole footer.
constexpr int64_t kEdgeBytes = 64 << 10;

//===----------------------------------------------------------------------===//
// Requests
//===----------------------------------------------------------------------===//

/// Arrow's S3 client counts all the bytes as read, even if a reply has fewer.
/// So the last one is marked first. One that keeps two marks was not sent.
static arrow::Result<Bytes> requestRange(arrow::io::RandomAccessFile &file,
                                         int64_t offset, int64_t bytes) {
  ARROW_ASSIGN_OR_RAISE(Bytes buffer, arrow::AllocateBuffer(bytes));
  uint8_t &last = buffer->mutable_data()[bytes - 1];
  for (uint8_t mark : {0xF5, 0xF6}) {
    last = mark;
    arrow::Result<int64_t> read =
        file.ReadAt(offset, bytes, buffer->mutable_data());
    if (!read.ok())
      return markAsIo(read.status());
    if (*read == bytes && last != mark)
      return buffer;
  }
  return markAsIo(arrow::Status::IOError("a reply ended before its ", bytes,
                                         " bytes from byte ", offset));
}

static PendingBytes startRange(const FilePtr &file, int64_t offset,
                               int64_t bytes) {
  return startRequest([=] { return requestRange(*file, offset, bytes); });
}

PendingBytes Object::fetchEdge(Edge edge) const {
  int64_t bytes = std::min(size, kEdgeBytes);
  int64_t offset = edge == Edge::First ? 0 : size - bytes;
  if (!bytes)
    return PendingBytes::MakeFinished(Bytes());
  return *edges->get(std::to_string(offset) + " " + status.id, [&] {
    return std::make_shared<PendingBytes>(startRange(file, offset, bytes));
  });
}

PendingBytes Object::fetch(int64_t offset, int64_t bytes) const {
  auto cut = [&](Edge edge, int64_t start) {
    return fetchEdge(edge).Then([=](const Bytes &all) {
      return arrow::SliceBuffer(all, start, bytes);
    });
  };
  if (int64_t tail = std::max<int64_t>(size - kEdgeBytes, 0); offset >= tail)
    return cut(Edge::Last, offset - tail);
  if (!offset && bytes <= kEdgeBytes)
    return cut(Edge::First, 0);
  return startRange(file, offset, bytes);
}

//===----------------------------------------------------------------------===//
// Files
//===----------------------------------------------------------------------===//

namespace {
class ObjectFile : public SharedFile {
public:
  ObjectFile(Object given, arrow::MemoryPool *pool)
      : SharedFile(given.size, pool), object(std::move(given)) {}

  arrow::Status getFailure() const {
    std::lock_guard lock(mutex);
    return failure;
  }

  const Object object;

protected:
  arrow::Result<int64_t> readInto(int64_t offset,
                                  std::span<char> into) override {
    PendingBytes pending = object.fetch(offset, std::ssize(into));
    if (!pending.status().ok()) {
      std::lock_guard lock(mutex);
      return failure = pending.status();
    }
    std::memcpy(into.data(), (*pending.result())->data(), into.size());
    return std::ssize(into);
  }

private:
  mutable std::mutex mutex;
  arrow::Status failure;
};

class ReadAheadFile : public ObjectFile {
public:
  ReadAheadFile(const ObjectFile &file, int64_t begin, int64_t end,
                Reading reading)
      : ObjectFile(file.object, file.pool), next(begin), end(end) {
    if (reading == Reading::Whole) {
      blockBytes = kMostBlockBytes;
      depth = 2;
      requestBlocks();
    }
  }

private:
  static constexpr int64_t kMostBlockBytes = 4 << 20;
  static constexpr size_t kMostBlocks = 4;

  struct Block {
    int64_t first, end;
    PendingBytes bytes;
  };

  void requestBlocks() {
    while (blocks.size() < depth && next < end) {
      int64_t first = std::exchange(next, std::min(next + blockBytes, end));
      blocks.push_back({first, next, object.fetch(first, next - first)});
    }
  }
  const Block &findBlock(int64_t offset);
  arrow::Result<int64_t> readInto(int64_t offset,
                                  std::span<char> into) override;

  /// Consecutive, and followed by `next`.
  std::deque<Block> blocks;
  int64_t next, end;
  /// These grow as the reader goes on.
  int64_t blockBytes = 1 << 20;
  size_t depth = 1;
};
} // namespace

const ReadAheadFile::Block &ReadAheadFile::findBlock(int64_t offset) {
  for (; !blocks.empty() && blocks.front().end <= offset; blocks.pop_front()) {
    blockBytes = kMostBlockBytes;
    depth = std::min(depth + 1, kMostBlocks);
  }
  if (blocks.empty() || offset < blocks.front().first) {
    blocks.clear();
    next = offset;
  }
  requestBlocks();
  return blocks.front();
}

arrow::Result<int64_t> ReadAheadFile::readInto(int64_t offset,
                                               std::span<char> into) {
  int64_t last = offset + std::ssize(into);
  if (last > end)
    return ObjectFile::readInto(offset, into);
  for (int64_t at = offset; at < last;) {
    const Block &block = findBlock(at);
    ARROW_ASSIGN_OR_RAISE(Bytes bytes, block.bytes.result());
    int64_t count = std::min(last, block.end) - at;
    std::memcpy(&into[at - offset], bytes->data() + (at - block.first), count);
    at += count;
  }
  return std::ssize(into);
}

FilePtr segfold::openObject(Object object, arrow::MemoryPool *pool) {
  return std::make_shared<ObjectFile>(std::move(object), pool);
}

arrow::Status segfold::findFailedRequest(const FilePtr &file) {
  const auto *remote = dynamic_cast<const ObjectFile *>(file.get());
  return remote ? remote->getFailure() : arrow::Status::OK();
}

FilePtr segfold::readAhead(FilePtr file, int64_t begin, int64_t end,
                           Reading reading) {
  if (const auto *remote = dynamic_cast<const ObjectFile *>(file.get()))
    return std::make_shared<ReadAheadFile>(*remote, begin, end, reading);
  return file;
}
