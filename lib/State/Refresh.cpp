// Folds only the rows that a state lacks.

#include "State/KeptFiles.h"
#include "State/MissingRows.h"
#include "State/StateImpl.h"
#include "Support/Advice.h"
#include "Support/Names.h"
#include "Tables/ConstantColumns.h"
#include "Tables/Paths.h"
#include "Tables/WrappedSource.h"

using namespace segfold;

namespace fs = std::filesystem;

namespace {
/// The rows by which a text file has grown.
class TailSource : public WrappedSource {
public:
  TailSource(const SourcePtr &file, TextPosition start)
      : WrappedSource(file), start(start) {}

  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override {
    ScanRequest rest = scan;
    rest.start = start;
    // This reader holds the copy of the request.
    return openWithConstants(
        [&](const ScanRequest &own) { return inner->open(own, pool); }, rest,
        {}, Skip::None, pool);
  }

private:
  TextPosition start;
};
} // namespace

static bool coversPath(const Coverage &coverage, const Location &file) {
  std::string folder = file.volume->resolve(file.path) / "";
  return llvm::any_of(coverage.getSources(), [&](const Covered &covered) {
    const SourceIdentity &source = covered.source;
    fs::path own = source.store.empty()
                       ? fs::path(source.id)
                       : getLocalVolume()->resolve(source.store);
    return (own / "").native().starts_with(folder);
  });
}

Tables segfold::dropVanishedPaths(const State::Impl &state,
                                  const std::string &fact, Tables tables,
                                  const RunOptions &options) {
  Table table = findTable(tables, fact, options);
  std::vector<fs::path> paths = Table::Impl::getPaths(table);
  auto isEmpty = [&](const fs::path &path) {
    try {
      Location first = findParts(path).front();
      return !first.exists() && coversPath(state.coverage, first);
    } catch (const Error &error) {
      return error.code() == ErrorCode::NotFound;
    }
  };
  if (Table::Impl::isPinned(table) || !std::erase_if(paths, isEmpty))
    return tables;
  std::erase_if(tables, [&](const auto &entry) {
    return isSameTable(fact, entry.first);
  });
  tables.emplace(fact, paths.empty()
                           ? describeTable(state, state.plan->program.tables[0])
                           : Table(paths, Table::Impl::getOptions(table)));
  return tables;
}

static void settleVanished(MissingRows &rows, Missing missing) {
  if (rows.vanished.empty())
    return;
  if (missing == Missing::Refuse)
    fail(ErrorCode::NotFound,
         "the state covers {0}, which the table no longer has; pass {1} to say "
         "what becomes of those rows",
         rows.vanished[0],
         advise("--missing keep or --missing forget",
                "missing='keep' or missing='forget'"));
  if (missing == Missing::Forget)
    rows.reasons.push_back("the table no longer has " +
                           std::exchange(rows.vanished, {})[0]);
}

/// Gives the old state's files their present versions. A tail, which `fresh`
/// covers as if it were its whole file, moves to the old state's entry.
static void updateFiles(State::Impl &old, State::Impl &fresh,
                        const MissingRows &rows, Source::Poll poll) {
  std::map<std::string_view, Source *> files;
  for (const SourcePtr &source : rows.seen)
    if (source->identity.kind == SourceIdentity::Kind::File)
      files[source->identity.id] = source.get();
  std::vector<Covered> kept, added = fresh.coverage.getSources();
  for (Covered covered : old.coverage.getSources()) {
    if (covered.source.kind == SourceIdentity::Kind::File &&
        files.contains(covered.source.id)) {
      Source &file = *files[covered.source.id];
      if (covered.source.version != file.identity.version ||
          covered.fingerprint.digest.empty())
        covered.fingerprint = file.takeFingerprint(poll);
      covered.source = file.identity;
      if (const Covered *tail =
              fresh.coverage.find(covered.source.kind, covered.source.id))
        covered.extents = {{0, covered.rows += tail->rows}};
      else
        file.confirmGuess();
    } else if (!covered.rows) {
      continue;
    }
    kept.push_back(std::move(covered));
  }
  std::erase_if(added, [&](const Covered &covered) {
    return covered.source.kind == SourceIdentity::Kind::File &&
           files.contains(covered.source.id);
  });
  old.coverage = Coverage(kept);
  fresh.coverage = Coverage(added);
}

State::Impl
segfold::refreshState(const std::shared_ptr<const AnalyzedPlan> &plan,
                      const State::Impl &given, const Tables &named,
                      Workspace &workspace, const RefreshOptions &options) {
  Missing missing = options.missing;
  const Program &program = plan->program;
  // With no rows, a text file has not shown its types.
  if (given.coverage.countRows())
    requireSameFolds(
        given.plan->program, program,
        llvm::formatv("; a refresh takes the state's own query, with the same "
                      "parameters and no now(), on columns of the same types, "
                      "which {0} can give",
                      adviseType("COL", "TYPE"))
            .str());
  Tables tables = missing == Missing::Refuse
                      ? named
                      : dropVanishedPaths(given, program.tables[0], named,
                                          workspace.options);
  std::vector<Snapshot> snapshots = Call(*plan, workspace).findTables(tables);
  const std::vector<SourcePtr> all = snapshots[0].sources;
  auto poll = [&] { workspace.poll(); };
  State::Impl old = given;
  old.coverage = followFiles(given.coverage, all, missing == Missing::Keep,
                             program.getFactColumns(), poll);
  MissingRows rows =
      findMissingRows(old.coverage, all, program.getFactColumns(), poll);
  settleVanished(rows, missing);
  auto foldHere = [&](std::vector<SourcePtr> sources,
                      std::optional<Extent> extent = {}) {
    snapshots[0].sources = std::move(sources);
    return foldState(plan, tables, workspace,
                     {.extent = extent,
                      .chooseSources = [&] { return snapshots; },
                      .usesViews = options.usesViews});
  };
  // Others may fold whole files, but not tails or the parts of stores.
  auto foldSources = [&](llvm::ArrayRef<SourcePtr> whole,
                         llvm::ArrayRef<SourcePtr> tails = {}) {
    std::vector<SourcePtr> here, files;
    for (const SourcePtr &source : whole)
      (options.foldFiles && source->getLocation() ? files : here)
          .push_back(source);
    llvm::append_range(here, tails);
    State::Impl own = foldHere(here);
    if (files.empty())
      return own;
    return mergeStates({&own, &State::Impl::of(options.foldFiles(files, all))},
                       workspace);
  };

  if (!old.coverage.countRows())
    return foldSources(all);

  // The first part gives the result its outputs, and reads the joined tables.
  std::vector<State::Impl> parts;
  if (rows.reasons.empty()) {
    std::vector<SourcePtr> tails;
    for (const auto &[file, start] : rows.tails)
      tails.push_back(std::make_shared<TailSource>(file, start));
    parts.push_back(foldSources(rows.lacking, tails));
    if (rows.seen.empty() && rows.vanished.empty())
      return parts[0];
    for (const std::string &name : findChangedJoins(parts[0], given))
      rows.reasons.push_back("the joined table '" + name + "' has changed");
  }
  if (!rows.reasons.empty()) {
    if (!rows.vanished.empty())
      fail(ErrorCode::NotFound,
           "{0}, so all rows must be read again, but the table no longer has "
           "{1}; give up those rows with {2}",
           rows.reasons[0], rows.vanished[0],
           advise("--missing forget", "missing='forget'"));
    State::Impl fresh = foldSources(all);
    fresh.refolded = rows.reasons;
    return fresh;
  }

  old.rowsScanned = 0;
  updateFiles(old, parts[0], rows, poll);
  for (const auto &[source, gap] : rows.gaps)
    parts.push_back(foldHere({source}, gap));
  parts.push_back(std::move(old));
  return mergeStates(
      llvm::to_vector_of<const State::Impl *>(llvm::make_pointer_range(parts)),
      workspace);
}
