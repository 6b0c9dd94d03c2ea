// Adds, drops and updates the views of a store.

#include "API/Views.h"

#include "API/PlanImpl.h"
#include "API/Translator.h"
#include "State/ViewFiles.h"
#include "Support/Names.h"

using namespace segfold;

static std::shared_ptr<const AnalyzedPlan>
translateView(const std::shared_ptr<const OpenStore> &store,
              const std::string &text) {
  sql::Query query(text);
  if (std::optional<size_t> at =
          query.explainAt ? query.explainAt : query.describeAt)
    query.refuse(*at, "a view of an EXPLAIN or a DESCRIBE");
  if (query.now)
    fail(
        ErrorCode::Unsupported,
        "a view cannot depend on the time; group it by day, and ask it for the "
        "days that you want");
  Tables tables;
  for (sql::StoredTable stored : query.getStoredTables())
    tables.emplace(stored.reference->name.text, Table::Impl::pin(store));
  auto refuseJoins = [] {
    fail(ErrorCode::Unsupported,
         "a view cannot join a table; group it by the join's key, and join in "
         "the queries that use it");
  };
  for (const std::string &name : llvm::make_first_range(tables))
    if (!isSameTable(name, tables.begin()->first))
      refuseJoins();

  std::shared_ptr<const AnalyzedPlan> plan =
      Plan::Impl::of(Translator(query, tables, store->options, store->options)
                         .translate(Translator::Probing::Quick));
  if (plan->program.tables.size() > 1)
    refuseJoins();
  if (!plan->program.hasState())
    fail(ErrorCode::Unsupported,
         "a view must group or aggregate the store's rows, and this query only "
         "selects some");
  return plan;
}

void segfold::addView(const Directory &store, const std::string &name,
                      const std::string &query) {
  if (name.empty())
    fail(ErrorCode::InvalidArgument, "expected a name for the view");
  auto alone = store.lockAlone();
  auto open = std::make_shared<const OpenStore>(store);
  const auto &views = open->contents.schema.views;
  if (views.contains(name) && views.at(name) != query)
    fail(ErrorCode::InvalidArgument,
         "the store '{0}' has a view '{1}' of another query; drop that first",
         store.root.string(), name);
  std::shared_ptr<const AnalyzedPlan> plan = translateView(open, query);
  Scratch scratch(store);
  Workspace workspace(store.options, store.fs);
  updateView(open, {name, query}, plan, scratch, workspace);
  store.updateSchema(scratch, [&](StoreSchema &schema) {
    return schema.views.try_emplace(name, query).second;
  });
}

void segfold::dropView(const Directory &store, const std::string &name) {
  auto alone = store.lockAlone();
  StoreSchema schema = store.requireSchema();
  if (!schema.views.erase(name))
    fail(ErrorCode::NotFound, "the store '{0}' has no view '{1}'{2}",
         store.root.string(), name,
         suggestName(llvm::to_vector(llvm::make_first_range(schema.views)),
                     name));
  store.updateSchema(Scratch(store),
                     [&](StoreSchema &own) { return own.views.erase(name); });
  removeOtherViews(store, schema);
}

void segfold::updateViews(const Directory &store, Contents contents,
                          const Scratch &scratch, uint64_t memory) {
  removeOtherViews(store, contents.schema);
  if (contents.schema.views.empty())
    return;
  RunOptions options = store.options;
  options.memory = memory;
  // The host hears only of the rows that the compaction sorts and writes.
  options.progress = [&](uint64_t) { store.progress.add(0); };
  Workspace workspace(options, store.fs);
  auto open = std::make_shared<const OpenStore>(store, std::move(contents));
  for (const View &view : open->contents.schema.views)
    try {
      updateView(open, view, translateView(open, view.second), scratch,
                 workspace);
    } catch (const Error &error) {
      if (error.code() == ErrorCode::Cancelled)
        throw;
      store.log(llvm::formatv("the view '{0}' of the store '{1}' could not be "
                              "brought up to date: {2}",
                              view.first, store.root.string(), error.what()));
    }
}
