// Lets the views of a table's stores take the place of their rows.

#include "State/ViewChoice.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringSet.h"

using namespace segfold;

using llvm::ArrayRef;

/// Readers take no lock on the views, which may thus be newer than their rows.
static bool hasChanged(const OpenStore &store) {
  RunOptions quiet = store.options;
  quiet.log = nullptr;
  Contents now =
      Directory(store.directory.fs, store.directory.root, quiet).read();
  auto getId = [](const Contents &contents) {
    return contents.partition ? contents.partition->footer.id : "";
  };
  return now.lastAppend != store.contents.lastAppend ||
         getId(now) != getId(store.contents) ||
         now.schema.views != store.contents.schema.views;
}

static void reportUnusable(const OpenStore &store, const View &view,
                           std::string_view cause, const RunOptions &options) {
  if (options.log && !hasChanged(store))
    options.log(llvm::formatv("the view '{0}' of the store '{1}' is not used "
                              "until a compaction rebuilds it: {2}",
                              view.first, store.directory.root.string(), cause)
                    .str());
}

/// Returns the sources that it takes, which are none if it does not serve.
std::vector<SourcePtr> ViewChoice::tryView(const View &view,
                                           const StateReader &reader,
                                           ArrayRef<SourcePtr> sources,
                                           Call &call) {
  const State::Impl &header = reader.getHeader();
  StateGroups state{
      .derivation = deriveFromState(plan, *header.plan, plan.program.tables[0],
                                    sources[0]->getFolderColumns({}, nullptr)),
      .plan = header.plan,
      .source = sources[0]};
  std::vector<size_t> wanted;
  for (unsigned base : plan.program.getBaseSubplans()) {
    if (!state.find(base)->plan)
      return {};
    wanted.push_back(state.find(base)->base);
  }

  std::shared_ptr<const OpenStore> store = sources[0]->getStore();
  std::vector<SourcePtr> held, taken;
  if (std::string cause =
          findStaleness(header.coverage, listStoreSources(store), held);
      !cause.empty())
    throw Error(ErrorCode::VersionMismatch, cause);
  // A refresh reads only some of a store's sources.
  llvm::StringSet<> ids;
  for (const SourcePtr &source : held)
    ids.insert(source->identity.id);
  for (const SourcePtr &source : sources)
    if (ids.contains(source->identity.id))
      taken.push_back(source);
  if (taken.empty() || taken.size() < held.size())
    return {};

  state.groups = reader.readGroups(wanted, workspace);
  call.addState(std::move(state));
  // The view may know its store by another path.
  for (Covered own : header.coverage.getSources()) {
    own.source.store = sources[0]->identity.store;
    covered.push_back(std::move(own));
  }
  auto use = std::ranges::find(uses, view.first, &ViewUse::name);
  if (use == uses.end())
    use = uses.insert(use, {view.first});
  ++use->stores;
  use->rows += header.coverage.countRows();
  return taken;
}

std::vector<SourcePtr> ViewChoice::serve(ArrayRef<SourcePtr> sources,
                                         Call &call) {
  const OpenStore &store = *sources[0]->getStore();
  auto attempt = [&](const View &view, llvm::function_ref<void()> step) {
    try {
      step();
    } catch (const Error &error) {
      if (error.code() == ErrorCode::Cancelled)
        throw;
      reportUnusable(store, view, error.what(), workspace.options);
    }
  };
  std::multimap<uint64_t, std::pair<const View *, StateReader>> bySize;
  for (const View &view : store.contents.schema.views)
    attempt(view, [&] {
      StateReader reader = openView(store.directory, view);
      bySize.insert({reader.countBytes(), {&view, reader}});
    });
  std::vector<SourcePtr> taken;
  for (const auto &[view, reader] : llvm::make_second_range(bySize))
    if (taken.empty())
      attempt(*view, [&] { taken = tryView(*view, reader, sources, call); });
  return taken;
}

void ViewChoice::apply(Snapshot &fact, Call &call) {
  if (!plan.program.hasState())
    return;
  llvm::SmallPtrSet<const Source *, 8> taken;
  for (ArrayRef<SourcePtr> rest = fact.sources; !rest.empty();) {
    std::shared_ptr<const OpenStore> store = rest[0]->getStore();
    ArrayRef<SourcePtr> own = rest.take_while(
        [&](const SourcePtr &source) { return source->getStore() == store; });
    rest = rest.drop_front(own.size());
    workspace.poll();
    // Without its partition, a view has at most a few rows to offer.
    if (store && !store->contents.schema.views.empty() &&
        own[0]->identity.kind == SourceIdentity::Kind::Partition &&
        !call.excludesByFolders(*own[0]))
      for (const SourcePtr &source : serve(own, call))
        taken.insert(source.get());
  }
  std::erase_if(fact.sources, [&](const SourcePtr &source) {
    return taken.contains(source.get());
  });
}
