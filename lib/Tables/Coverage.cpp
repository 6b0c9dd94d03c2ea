// Joins what states have folded, and refuses a row that is there twice.

#include "Tables/Coverage.h"

#include "Support/Fail.h"
#include "llvm/ADT/StringSet.h"

using namespace segfold;

using Key = std::pair<SourceIdentity::Kind, std::string_view>;

static Key getKey(const Covered &covered) {
  return {covered.source.kind, covered.source.id};
}

std::vector<Extent> Covered::getGaps() const {
  std::vector<Extent> gaps;
  uint64_t next = 0;
  for (Extent extent : extents)
    gaps.push_back({std::exchange(next, extent.hi), extent.lo});
  gaps.push_back({next, rows});
  std::erase_if(gaps, [](Extent gap) { return gap.lo == gap.hi; });
  return gaps;
}

static void joinExtents(Covered &covered) {
  std::ranges::sort(covered.extents, {}, &Extent::lo);
  std::vector<Extent> joined;
  for (Extent extent : covered.extents) {
    if (extent.lo == extent.hi)
      continue;
    if (!joined.empty() && extent.lo < joined.back().hi)
      fail(ErrorCode::Overlap, "rows {0} to {1} of {2} would count twice",
           extent.lo, std::min(extent.hi, joined.back().hi),
           covered.source.name);
    if (!joined.empty() && extent.lo == joined.back().hi)
      joined.back().hi = extent.hi;
    else
      joined.push_back(extent);
  }
  covered.extents = std::move(joined);
}

static std::vector<Covered> joinSources(llvm::ArrayRef<const Covered *> parts) {
  std::vector<Covered> sources;
  std::vector<const Covered *> sorted = parts;
  std::ranges::stable_sort(sorted, {},
                           [](const Covered *part) { return getKey(*part); });
  for (const Covered *part : sorted) {
    if (sources.empty() || getKey(sources.back()) != getKey(*part)) {
      sources.push_back(*part);
      continue;
    }
    Covered &known = sources.back();
    if (known.source.version != part->source.version ||
        known.rows != part->rows)
      fail(ErrorCode::VersionMismatch,
           "the states saw different versions of {0}", known.source.name);
    llvm::append_range(known.extents, part->extents);
  }
  for (Covered &covered : sources)
    joinExtents(covered);
  return sources;
}

Coverage::Coverage(llvm::ArrayRef<const Covered *> parts) {
  using enum SourceIdentity::Kind;
  // A whole partition is its segments, which later partitions hold too.
  std::vector<Covered> plain;
  for (Covered &covered : joinSources(parts)) {
    if (covered.source.kind != Partition || !covered.getGaps().empty())
      plain.push_back(std::move(covered));
    else
      for (const auto &[id, rows] : covered.source.segments)
        plain.push_back(
            {{Segment, id, "", "a segment of " + covered.source.name},
             rows,
             {{0, rows}}});
  }
  sources = joinSources(llvm::to_vector(llvm::make_pointer_range(plain)));

  // Its rows are sorted, so a part of one may hold rows of any of them.
  llvm::StringSet<> claimed;
  for (const Covered &covered : sources)
    for (const auto &[id, rows] : covered.source.segments)
      if (find(Segment, id) || !claimed.insert(id).second)
        fail(ErrorCode::Overlap,
             "an extent of {0} may share rows with the other states, which saw "
             "its segments before or after a compaction",
             covered.source.name);
}

const Covered *Coverage::find(SourceIdentity::Kind kind,
                              const std::string &id) const {
  Key key{kind, id};
  auto found = std::ranges::lower_bound(sources, key, {}, getKey);
  return found != sources.end() && getKey(*found) == key ? &*found : nullptr;
}

uint64_t Coverage::countRows() const {
  uint64_t rows = 0;
  for (const Covered &covered : sources)
    for (Extent extent : covered.extents)
      rows += extent.hi - extent.lo;
  return rows;
}
