// Works out what a state lacks of a table.

#include "State/MissingRows.h"

#include "Tables/FolderColumns.h"
#include "Tables/StoreSource.h"

#include <set>

using namespace segfold;

using llvm::ArrayRef;
using SourceKind = SourceIdentity::Kind;

namespace {
/// The segments of a table.
class HeldSegments {
public:
  explicit HeldSegments(ArrayRef<SourcePtr> sources);

  enum class Presence { All, NotAll, Others };
  Presence find(const SegmentSpan &span) const;
  /// Whether any of its segments now has other values from its folders.
  bool hasMoved(const Covered &covered, ArrayRef<std::string> columns) const;

private:
  SegmentSpans spans;
  std::vector<Source *> owners;
};
} // namespace

HeldSegments::HeldSegments(ArrayRef<SourcePtr> sources) {
  std::vector<std::pair<SegmentSpan, Source *>> all;
  for (const SourcePtr &source : sources)
    for (const SegmentSpan &span : source->identity.segments)
      all.emplace_back(span, source.get());
  llvm::sort(all, llvm::less_first());
  llvm::append_range(spans, llvm::make_first_range(all));
  llvm::append_range(owners, llvm::make_second_range(all));
}

HeldSegments::Presence HeldSegments::find(const SegmentSpan &span) const {
  uint64_t places = 0, digest = 0;
  for (const SegmentSpan &held : findOverlapping(spans, span)) {
    const Source &owner = *owners[&held - spans.data()];
    places += held.countShared(span);
    if (span.contains(held)) {
      digest += held.digest;
    } else if (owner.identity.kind == SourceKind::Partition) {
      SegmentSpan shared{.writer = span.writer,
                         .first = std::max(span.first, held.first),
                         .end = std::min(span.end, held.end)};
      digest +=
          owner.getStore()->contents.partition->history.digestSegments(shared);
    } else {
      return Presence::Others;
    }
  }
  return places < span.end - span.first ? Presence::NotAll
         : digest == span.digest        ? Presence::All
                                        : Presence::Others;
}

bool HeldSegments::hasMoved(const Covered &covered,
                            ArrayRef<std::string> columns) const {
  std::set<std::string_view> stores;
  for (const SegmentSpan &span : covered.source.segments)
    for (const SegmentSpan &held : findOverlapping(spans, span))
      if (Source &owner = *owners[&held - spans.data()];
          stores.insert(owner.identity.store).second &&
          describeFolderValues(owner, columns) != covered.folderValues)
        return true;
  return false;
}

static void findVanished(const Coverage &coverage, ArrayRef<SourcePtr> sources,
                         ArrayRef<std::string> columns, MissingRows &missing) {
  using enum HeldSegments::Presence;
  std::set<std::pair<SourceKind, std::string_view>> present;
  for (const SourcePtr &source : sources)
    present.emplace(source->identity.kind, source->identity.id);
  HeldSegments held(sources);
  for (const Covered &covered : coverage.getSources()) {
    const SourceIdentity &source = covered.source;
    if (held.hasMoved(covered, columns))
      missing.reasons.push_back("the columns that folders give to " +
                                source.describeStore() + " have changed");
    if (!covered.rows || present.contains({source.kind, source.id}))
      continue;
    HeldSegments::Presence worst = source.store.empty() ? NotAll : All;
    for (const SegmentSpan &span : source.segments)
      worst = std::max(worst, held.find(span));
    if (worst != All)
      missing.vanished.push_back(source.kind == SourceKind::Store
                                     ? "segments of " + source.name
                                     : source.name);
    if (worst == Others)
      missing.reasons.push_back(source.describeStore() +
                                " has other segments in their place");
  }
}

static void compareVersions(const Covered &covered, const SourcePtr &source,
                            ArrayRef<std::string> columns, Source::Poll poll,
                            MissingRows &missing) {
  const SourceIdentity &identity = source->identity;
  std::vector<Extent> gaps = covered.getGaps();
  if (covered.matches(identity,
                      [&] { return source->takeFingerprint(poll); })) {
    for (Extent gap : gaps)
      missing.gaps.emplace_back(source, gap);
    return;
  }
  std::optional<TextPosition> growth;
  if (gaps.empty() && covered.isReadLike(identity))
    growth = source->findGrowth(covered.fingerprint, columns, poll);
  if (growth)
    missing.tails.emplace_back(source, *growth);
  else
    missing.reasons.push_back(identity.name + " has changed");
}

MissingRows segfold::findMissingRows(const Coverage &coverage,
                                     ArrayRef<SourcePtr> sources,
                                     ArrayRef<std::string> columns,
                                     Source::Poll poll) {
  MissingRows missing;
  findVanished(coverage, sources, columns, missing);
  // Of the others an extent has rows, but it is not known which.
  SegmentSpans whole, touched;
  for (const Covered &covered : coverage.getSources())
    llvm::append_range(covered.source.kind == SourceKind::Store ? whole
                                                                : touched,
                       covered.source.segments);
  llvm::sort(whole);
  llvm::sort(touched);

  for (const SourcePtr &source : sources) {
    const SourceIdentity &identity = source->identity;
    if (const Covered *covered = coverage.find(identity.kind, identity.id)) {
      missing.seen.push_back(source);
      compareVersions(*covered, source, columns, poll, missing);
      continue;
    }
    bool hasSome = false, hasAll = true;
    for (const SegmentSpan &span : identity.segments) {
      ArrayRef<SegmentSpan> shared = findOverlapping(whole, span);
      hasSome |= !shared.empty() || !findOverlapping(touched, span).empty();
      hasAll &= !shared.empty() && shared[0].contains(span);
    }
    (hasSome ? missing.seen : missing.lacking).push_back(source);
    if (hasSome && !hasAll)
      missing.reasons.push_back(
          "a compaction of " + identity.describeStore() +
          " mixed rows that the state has with rows that it lacks");
  }
  return missing;
}
