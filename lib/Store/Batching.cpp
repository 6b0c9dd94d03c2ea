// Tracks segments' sizes, and forms batches by them.

#include "Store/Batching.h"

#include "Support/Fail.h"
#include "llvm/Support/MathExtras.h"

using namespace segfold;

using Method = CompactOptions::Method;

void SegmentSizes::track(const Segment &segment) {
  Segment &entry = entries[segment.path.filename()];
  entry = {segment.path, entry.rows + segment.rows,
           entry.bytes + segment.bytes};
}

void SegmentSizes::sync(const SegmentSizes &other) {
  for (const auto &[name, segment] : other.entries)
    entries[name] = segment;
}

std::optional<Segment>
SegmentSizes::find(const std::filesystem::path &path) const {
  auto found = entries.find(path.filename());
  if (found == entries.end())
    return std::nullopt;
  return Segment{path, found->second.rows, found->second.bytes};
}

void segfold::checkOptions(const CompactOptions &options) {
  if (options.limitRows && options.limitBytes)
    fail(ErrorCode::InvalidArgument,
         "expected a limit in rows or in bytes, got both");
  if (!options.batchSegments)
    fail(ErrorCode::InvalidArgument,
         "expected at least one segment in a batch");
  if (options.memory < 1 << 20)
    fail(ErrorCode::InvalidArgument,
         "expected at least 1 MiB of memory, got {0} bytes", options.memory);
}

Batcher::Place Batcher::place(const Segment &segment) {
  // Sorting a batch takes several times its size.
  uint64_t limit = std::max(options.limitRows, options.limitBytes);
  if (!limit)
    limit = options.memory / 8;
  uint64_t size = options.limitRows ? segment.rows : segment.bytes;
  if (options.method == Method::Column ||
      (options.method == Method::Hybrid && size > limit)) {
    segments = 0;
    return {.startsBatch = true, .isByColumn = true};
  }
  total = llvm::SaturatingAdd(total, size);
  if (!segments || total > limit || segments >= options.batchSegments) {
    segments = 0;
    total = size;
  }
  return {.startsBatch = ++segments == 1, .isByColumn = false};
}
