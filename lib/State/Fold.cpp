// Folds a table into a state or a result, with the help of its stores' views.

#include "State/StateImpl.h"
#include "State/ViewChoice.h"
#include "Support/Advice.h"
#include "Support/Uri.h"
#include "Tables/FolderColumns.h"

#include <set>

using namespace segfold;

namespace {
/// Makes one call, whose groups `finish` must use up.
struct Folder {
  using Finish = llvm::function_ref<void(Call &, Folded, const ViewChoice &)>;

  void fold(Finish finish);
  void attempt(ViewChoice &views, bool usesViews, Finish finish);

  const AnalyzedPlan &plan;
  const Tables &tables;
  Workspace &workspace;
  const FoldOptions &options;
  bool isForState;
  /// For a state: all of the fact table's.
  std::vector<SourcePtr> sources = {};
};
} // namespace

void Folder::attempt(ViewChoice &views, bool usesViews, Finish finish) {
  Call call(plan, workspace);
  call.updateViews = options.updateViews;
  if (isForState)
    call.prepareForState();
  Folded folded = call.fold(tables, options.extent, [&] {
    std::vector<Snapshot> found = options.chooseSources
                                      ? options.chooseSources()
                                      : call.findTables(tables);
    if (isForState)
      sources = found[0].sources;
    // A text file that has one may grow while it is read.
    if (!options.extent)
      workspace.forEach(sources.size(), [&](size_t source) {
        sources[source]->takeFingerprint([&] { workspace.poll(); });
      });
    if (usesViews)
      views.apply(found[0], call);
    return found;
  });
  for (const ViewUse &use : views.uses)
    if (workspace.options.skipped)
      workspace.options.skipped(use.rows, "the view '" + use.name + "'");
  finish(call, std::move(folded), views);
}

void Folder::fold(Finish finish) {
  ViewChoice views(plan, workspace), none(plan, workspace);
  try {
    attempt(views, options.usesViews && !options.extent, finish);
  } catch (const Error &error) {
    // Only its groups show that a view's buckets do not suit a zone, and a
    // value may overflow for a group of which the query selects no row.
    if (views.uses.empty() || (error.code() != ErrorCode::PlanMismatch &&
                               error.code() != ErrorCode::Overflow))
      throw;
    attempt(none, /*usesViews=*/false, finish);
  }
}

/// Gives the covered files their fingerprints.
static std::vector<Covered> recognizeFiles(const Coverage &coverage,
                                           llvm::ArrayRef<SourcePtr> sources,
                                           Workspace &workspace) {
  std::vector<Covered> all = coverage.getSources();
  for (const SourcePtr &source : sources)
    if (const Covered *covered =
            coverage.find(SourceIdentity::Kind::File, source->identity.id))
      all[covered - coverage.getSources().data()].fingerprint =
          source->takeFingerprint([&] { workspace.poll(); });
  return all;
}

static void addFolderValues(std::vector<Covered> &all,
                            llvm::ArrayRef<SourcePtr> sources,
                            llvm::ArrayRef<std::string> columns) {
  std::map<std::string_view, std::string> values;
  for (const SourcePtr &source : sources)
    if (const std::string &store = source->identity.store;
        !store.empty() && !values.contains(store))
      values[store] = describeFolderValues(*source, columns);
  for (Covered &covered : all)
    covered.folderValues = values[covered.source.store];
}

/// Most often the first source has them all, and the last has any new ones.
static std::vector<std::string> listColumns(llvm::ArrayRef<SourcePtr> sources,
                                            const Program &program) {
  std::set<std::string> names;
  for (const SourcePtr &source : sources)
    if (source == sources.front() || source == sources.back())
      for (const std::string &name :
           source->findColumns(program.getFactColumns(), nullptr))
        names.insert(name);
  return {names.begin(), names.end()};
}

State::Impl segfold::foldState(const std::shared_ptr<const AnalyzedPlan> &plan,
                               const Tables &tables, Workspace &workspace,
                               const FoldOptions &options) {
  for (const std::string &name : plan->program.tables)
    if (hideSecrets(name) != name)
      fail(ErrorCode::InvalidArgument,
           "a state holds the names of its tables, and '{0}' has a secret; "
           "give that table another name, as in {1}",
           name, advise("--table t=URI", "{'t': URI}"));
  Folder folder{*plan, tables, workspace, options, /*isForState=*/true};
  State::Impl state;
  folder.fold([&](Call &call, Folded folded, const ViewChoice &views) {
    std::vector<std::string> names = listColumns(folder.sources, plan->program);
    std::vector<Covered> covered =
        recognizeFiles(folded.coverage, folder.sources, workspace);
    llvm::append_range(covered, views.covered);
    addFolderValues(covered, folder.sources, plan->program.getFactColumns());
    state = {.plan = plan,
             .groups = call.hold(std::move(folded.groups)),
             .coverage = Coverage(covered),
             .joined = call.digestJoinedTables(),
             .lookups = call.readLookups(),
             .rowsScanned = folded.coverage.countRows(),
             .columnNames = std::move(names)};
  });
  return state;
}

HeldTable segfold::foldResult(const AnalyzedPlan &plan, const Tables &tables,
                              Workspace &workspace,
                              const FoldOptions &options) {
  std::optional<HeldTable> result;
  Folder{plan, tables, workspace, options, /*isForState=*/false}.fold(
      [&](Call &call, Folded folded, const ViewChoice &) {
        result = call.finalize(std::move(folded.groups));
      });
  return std::move(result).value();
}

std::vector<std::string> segfold::explainFold(const AnalyzedPlan &plan,
                                              const Tables &tables,
                                              Workspace &workspace) {
  Call call(plan, workspace);
  std::vector<Snapshot> found = call.findTables(tables);
  ViewChoice views(plan, workspace);
  views.apply(found[0], call);
  return call.explain(std::move(found), views.uses);
}
