// Names many segments of a store in a few numbers.

#ifndef SEGFOLD_SUPPORT_SEGMENTSPAN_H
#define SEGFOLD_SUPPORT_SEGMENTSPAN_H

#include "Support/Json.h"
#include "llvm/ADT/ArrayRef.h"

namespace segfold {

/// Each copy of a store appends as a *writer* of its own, and gives its
/// segments consecutive *places*. A span is the segments at some of those. A
/// segment of format 1 has no place, and is a *lone* span.
struct SegmentSpan {
  /// Of segment `index` of the `count` that the append `number` wrote.
  static SegmentSpan ofSegment(const std::string &id, std::string writer,
                               uint64_t number, uint64_t index, uint64_t count);
  static SegmentSpan ofLoneSegment(const std::string &id, uint64_t rows = 0);
  static SegmentSpan parse(JsonReader stored);
  llvm::json::Value store() const;

  /// Returns what the segment with this id adds to a digest.
  static uint64_t digestId(llvm::StringRef id);

  bool isLone() const { return !first; }
  bool contains(const SegmentSpan &other) const {
    return writer == other.writer && first <= other.first && other.end <= end;
  }
  /// Returns how many places the two share.
  uint64_t countShared(const SegmentSpan &other) const;
  /// Takes in `next` if that starts where this ends.
  bool extend(const SegmentSpan &next);
  bool operator<(const SegmentSpan &other) const {
    return std::tie(writer, first) < std::tie(other.writer, other.first);
  }

  /// That of a lone span is its segment's id.
  std::string writer;
  uint64_t first = 0, end = 1;
  /// The sum over its segments. A restored disk image can fill a place twice,
  /// and this tells the two apart.
  uint64_t digest = 0;
  uint64_t rows = 0;
};

using SegmentSpans = std::vector<SegmentSpan>;

/// Returns those of `sorted` that share a place with `span`. They share none
/// with each other.
llvm::ArrayRef<SegmentSpan> findOverlapping(llvm::ArrayRef<SegmentSpan> sorted,
                                            const SegmentSpan &span);

} // namespace segfold

#endif // SEGFOLD_SUPPORT_SEGMENTSPAN_H
