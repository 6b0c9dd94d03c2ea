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

std::vector<SegmentBatch>
segfold::formBatches(const std::vector<Segment> &segments,
                     const CompactOptions &options) {
  // Sorting a batch takes several times its size.
  uint64_t limit = std::max(options.limitRows, options.limitBytes);
  if (!limit)
    limit = options.memory / 8;
  std::vector<SegmentBatch> batches;
  uint64_t total = 0;
  for (size_t i = 0; i < segments.size(); ++i) {
    uint64_t size = options.limitRows ? segments[i].rows : segments[i].bytes;
    bool isByColumn = options.method == Method::Column ||
                      (options.method == Method::Hybrid && size > limit);
    total = llvm::SaturatingAdd(total, size);
    if (batches.empty() || isByColumn || batches.back().isByColumn ||
        total > limit || i - batches.back().first >= options.batchSegments) {
      batches.push_back({i, i, isByColumn});
      total = size;
    }
    ++batches.back().end;
  }
  return batches;
}
