// Reads and writes the states of a store's views. Each says itself what it has
// folded from which segments, so none can give a wrong answer, however old.

#include "State/ViewFiles.h"

#include "State/MissingRows.h"
#include "Support/RandomId.h"
#include "Support/TextDigest.h"

using namespace segfold;

using Path = FileSystem::Path;

static Path getPath(const Directory &store, const View &view) {
  return store.getViewsPath() /
         (getDigest(getDigest(view.first) + view.second) + ".state");
}

StateReader segfold::openView(const Directory &store, const View &view) {
  Path path = getPath(store, view);
  InputPtr input = openInput(store.fs, path, store.pool);
  if (!input)
    fail(ErrorCode::NotFound, "there is no '{0}'", path.string());
  return {input, "'" + path.string() + "'"};
}

std::string segfold::findStaleness(const Coverage &coverage,
                                   llvm::ArrayRef<SourcePtr> sources,
                                   std::vector<SourcePtr> &covered) {
  MissingRows rows = findMissingRows(coverage, sources);
  covered = rows.seen;
  if (!rows.vanished.empty() || !rows.gaps.empty())
    return "it has rows that the store has lost";
  const SourcePtr &partition = sources[0];
  if (!rows.reasons.empty() || (!partition->identity.segments.empty() &&
                                llvm::is_contained(rows.lacking, partition)))
    return "it lacks rows of the partition";
  return "";
}

static std::optional<State::Impl> readIfSound(const Directory &store,
                                              const View &view,
                                              const AnalyzedPlan &plan,
                                              Workspace &workspace) try {
  StateReader reader = openView(store, view);
  requireSameFolds(reader.getHeader().plan->program, plan.program);
  return reader.read(workspace);
} catch (const Error &error) {
  if (error.code() == ErrorCode::Cancelled)
    throw;
  return std::nullopt;
}

void segfold::updateView(const std::shared_ptr<const OpenStore> &open,
                         const View &view,
                         const std::shared_ptr<const AnalyzedPlan> &plan,
                         const Scratch &scratch, Workspace &workspace) {
  const Directory &store = open->directory;
  Tables tables = {{plan->program.tables[0], Table::Impl::pin(open)}};
  std::optional<State::Impl> state = readIfSound(store, view, *plan, workspace);
  std::vector<SourcePtr> sources = listStoreSources(open), covered;
  if (state && findStaleness(state->coverage, sources, covered).empty() &&
      covered.size() + !open->contents.partition == sources.size())
    // An earlier attempt may have died before it synced this state.
    return store.fs.syncDirectory(store.getViewsPath());
  state = state ? refreshState(plan, *state, tables, workspace,
                               {.missing = Missing::Forget, .usesViews = false})
                : foldState(plan, tables, workspace, {.usesViews = false});

  Path unfinished = scratch.path / makeRandomId();
  OutputFile output(store.fs, unfinished, /*isSummed=*/false);
  try {
    writeState(*state, output, workspace);
  } catch (const Error &) {
    output.rethrow();
    throw;
  }
  output.sync();
  store.fs.createDirectory(store.getViewsPath());
  store.fs.syncDirectory(store.root);
  store.fs.rename(unfinished, getPath(store, view));
  store.fs.syncDirectory(store.getViewsPath());
}

void segfold::removeOtherViews(const Directory &store,
                               const StoreSchema &schema) {
  for (const std::string &name : store.fs.list(store.getViewsPath())) {
    Path path = store.getViewsPath() / name;
    auto isAt = [&](const View &view) { return getPath(store, view) == path; };
    if (path.extension() == ".state" && isRandomId(path.stem().string()) &&
        llvm::none_of(schema.views, isAt))
      store.fs.remove(path);
  }
}
