// Joins what states have folded, and refuses a row that is there twice.

#include "Tables/Coverage.h"

#include "Formats/FileSource.h"
#include "Support/Fail.h"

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

bool Covered::isReadLike(const SourceIdentity &other) const {
  return source.kind == SourceIdentity::Kind::File &&
         FileSource::getReading(source.version) ==
             FileSource::getReading(other.version);
}

bool Covered::matches(const SourceIdentity &other,
                      llvm::function_ref<Fingerprint()> getFingerprint) const {
  return source.version == other.version ||
         (!fingerprint.digest.empty() && isReadLike(other) &&
          fingerprint == getFingerprint());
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
    if (!known.matches(part->source, [&] { return part->fingerprint; }) ||
        known.rows != part->rows || known.folderValues != part->folderValues)
      fail(ErrorCode::VersionMismatch,
           "the states saw different versions of {0}", known.source.name);
    llvm::append_range(known.extents, part->extents);
  }
  for (Covered &covered : sources)
    joinExtents(covered);
  return sources;
}

namespace {
/// Some segments, and the source through which they are covered.
struct Claim {
  SegmentSpan span;
  const Covered *covered;
  bool isWhole;
};
} // namespace

/// Returns a source for the whole segments of each store, in as few spans as
/// they allow.
static std::vector<Covered> joinSegments(std::vector<Claim> claims) {
  std::ranges::sort(claims, std::less(), &Claim::span);
  std::vector<Claim> joined;
  for (const Claim &claim : claims) {
    Claim *last = joined.empty() ? nullptr : &joined.back();
    bool areWhole = last && last->isWhole && claim.isWhole;
    if (last && last->span.countShared(claim.span)) {
      if (areWhole)
        fail(ErrorCode::Overlap, "segments of {0} would count twice",
             claim.covered->source.describeStore());
      // Its rows are sorted, so a part of one may hold rows of any segment.
      fail(ErrorCode::Overlap,
           "an extent of {0} may share rows with the other states, which saw "
           "its segments before or after a compaction",
           (claim.isWhole ? last : &claim)->covered->source.name);
    }
    if (areWhole &&
        last->covered->folderValues == claim.covered->folderValues &&
        last->span.extend(claim.span))
      last->covered = claim.covered;
    else
      joined.push_back(claim);
  }

  std::map<std::string, Covered> stores;
  for (const auto &[span, covered, isWhole] : joined) {
    if (!isWhole)
      continue;
    const std::string &path = covered->source.store;
    std::string id = path + " " + covered->folderValues;
    if (!stores.contains(id))
      stores[id] = {.source = {.kind = SourceIdentity::Kind::Store,
                               .id = id,
                               .name = covered->source.describeStore(),
                               .store = path},
                    .folderValues = covered->folderValues};
    Covered &store = stores[id];
    store.source.segments.push_back(span);
    store.extents = {{0, store.rows += span.rows}};
  }
  std::vector<Covered> all;
  for (Covered &store : llvm::make_second_range(stores))
    all.push_back(std::move(store));
  return all;
}

Coverage::Coverage(llvm::ArrayRef<const Covered *> parts) {
  using enum SourceIdentity::Kind;
  std::vector<Claim> claims;
  auto claim = [&](const Covered &covered, bool isWhole) {
    for (SegmentSpan span : covered.source.segments) {
      if (covered.source.kind == Segment)
        span.rows = covered.rows;
      claims.push_back({std::move(span), &covered, isWhole});
    }
  };
  std::vector<const Covered *> others;
  for (const Covered *part : parts)
    part->source.kind == Store ? claim(*part, /*isWhole=*/true)
                               : others.push_back(part);
  std::vector<Covered> joined = joinSources(others);
  for (const Covered &covered : joined) {
    // A whole partition is its segments, which later partitions hold too.
    bool isWhole = covered.getGaps().empty();
    claim(covered, isWhole);
    if (!isWhole || covered.source.store.empty())
      sources.push_back(covered);
  }
  llvm::append_range(sources, joinSegments(std::move(claims)));
}

Coverage::Coverage(llvm::ArrayRef<Covered> parts)
    : Coverage(llvm::to_vector(llvm::make_pointer_range(parts))) {}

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
