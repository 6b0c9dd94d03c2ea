// Names many segments of a store in a few numbers. Stores and states hold
// those, so their meaning never changes.

#include "Support/SegmentSpan.h"

#include "llvm/Support/xxhash.h"

using namespace segfold;

/// More than the segments of any append. Its last one takes the rest of them.
constexpr uint64_t kPlacesPerAppend = 1 << 20;

uint64_t SegmentSpan::digestId(llvm::StringRef id) {
  return llvm::xxh3_64bits(id);
}

SegmentSpan SegmentSpan::ofSegment(const std::string &id, std::string writer,
                                   uint64_t number, uint64_t index,
                                   uint64_t count) {
  uint64_t start = number * kPlacesPerAppend;
  return {.writer = std::move(writer),
          .first = start + index,
          .end = start + (index + 1 < count ? index + 1 : kPlacesPerAppend),
          .digest = digestId(id)};
}

SegmentSpan SegmentSpan::ofLoneSegment(const std::string &id, uint64_t rows) {
  return {.writer = id, .digest = digestId(id), .rows = rows};
}

SegmentSpan SegmentSpan::parse(JsonReader stored) {
  SegmentSpan span =
      ofLoneSegment(stored.at(0).getText(), stored.at(1).getCount());
  if (stored.getArray().size() > 2) {
    span.end = stored.at(3).getCount();
    span.first = stored.at(2).getCount(span.end);
    span.digest = stored.at(4).getInteger();
  }
  return span;
}

llvm::json::Value SegmentSpan::store() const {
  if (isLone())
    return llvm::json::Array{toJson(writer), rows};
  return llvm::json::Array{toJson(writer), rows, first, end,
                           static_cast<int64_t>(digest)};
}

uint64_t SegmentSpan::countShared(const SegmentSpan &other) const {
  uint64_t from = std::max(first, other.first), to = std::min(end, other.end);
  return writer == other.writer && from < to ? to - from : 0;
}

bool SegmentSpan::extend(const SegmentSpan &next) {
  if (writer != next.writer || end != next.first)
    return false;
  end = next.end;
  digest += next.digest;
  rows += next.rows;
  return true;
}

llvm::ArrayRef<SegmentSpan>
segfold::findOverlapping(llvm::ArrayRef<SegmentSpan> sorted,
                         const SegmentSpan &span) {
  const SegmentSpan *first =
      llvm::partition_point(sorted, [&](const SegmentSpan &other) {
        return std::tie(other.writer, other.end) <=
               std::tie(span.writer, span.first);
      });
  return llvm::ArrayRef(first, sorted.end())
      .take_while([&](const SegmentSpan &other) {
        return other.countShared(span) > 0;
      });
}
