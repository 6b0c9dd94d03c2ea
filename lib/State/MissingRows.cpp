// Works out what a state lacks of a table.

#include "State/MissingRows.h"

#include "Support/Fail.h"
#include "llvm/ADT/StringSet.h"

#include <set>

using namespace segfold;

using SourceKind = SourceIdentity::Kind;

static void requirePresent(const Coverage &coverage,
                           llvm::ArrayRef<SourcePtr> sources) {
  std::set<std::pair<SourceKind, std::string_view>> present;
  for (const SourcePtr &source : sources) {
    present.emplace(source->identity.kind, source->identity.id);
    for (const auto &[id, rows] : source->identity.segments)
      present.emplace(SourceKind::Segment, id);
  }
  for (const Covered &covered : coverage.getSources()) {
    const SourceIdentity &source = covered.source;
    auto isPresent = [&](const auto &segment) {
      return present.contains({SourceKind::Segment, segment.first});
    };
    if (source.kind == SourceKind::Partition
            ? !llvm::all_of(source.segments, isPresent)
            : !present.contains({source.kind, source.id}))
      fail(ErrorCode::NotFound,
           "the state covers {0}, which the table no longer has; to keep its "
           "rows, "
           "fold the new sources and merge the states",
           source.name);
  }
}

MissingRows segfold::findMissingRows(const Coverage &coverage,
                                     llvm::ArrayRef<SourcePtr> sources) {
  requirePresent(coverage, sources);
  // The segments of which an extent of a partition has unknown rows.
  llvm::StringSet<> touched;
  for (const Covered &covered : coverage.getSources())
    touched.insert_range(llvm::make_first_range(covered.source.segments));

  MissingRows missing;
  for (const SourcePtr &source : sources) {
    const SourceIdentity &identity = source->identity;
    if (const Covered *covered = coverage.find(identity.kind, identity.id)) {
      missing.seen.push_back(source);
      if (covered->source.version != identity.version)
        missing.reasons.push_back(identity.name + " has changed");
      for (Extent gap : covered->getGaps())
        missing.gaps.emplace_back(source, gap);
      continue;
    }
    bool hasSome =
        identity.kind == SourceKind::Segment && touched.contains(identity.id);
    bool hasAll = !hasSome;
    for (const auto &[id, rows] : identity.segments) {
      const Covered *covered = coverage.find(SourceKind::Segment, id);
      hasSome |= covered || touched.contains(id);
      hasAll &= covered && covered->getGaps().empty();
    }
    (hasSome ? missing.seen : missing.lacking).push_back(source);
    if (hasSome && !hasAll)
      missing.reasons.push_back(
          "a compaction of " + identity.name +
          " mixed rows that the state has with rows that it lacks");
  }
  return missing;
}
