// One call of a table plan.

#include "API/Call.h"

#include "Execution/Context.h"
#include "Execution/Finalize.h"
#include "Support/Cancellation.h"
#include "Support/Names.h"
#include "Tables/ColumnChecks.h"

using namespace segfold;

Table segfold::findTable(const Tables &tables, const std::string &name,
                         const RunOptions &options) {
  auto names = llvm::to_vector(llvm::make_first_range(tables));
  llvm::SmallVector<size_t, 1> found = findName(names, name);
  if (found.empty() && name.find_first_of("/.*") != std::string::npos)
    return Table(std::vector<std::filesystem::path>{name},
                 {.csv = options.csv});
  if (found.empty())
    fail(ErrorCode::NotFound, "no table '{0}' was given{1}", name,
         suggestName(names, name));
  if (found.size() > 1)
    fail(ErrorCode::InvalidArgument,
         "{0} tables are named '{1}', apart from letter case", found.size(),
         name);
  return tables.at(names[found[0]]);
}

/// The other threads wait for the same code at about the same time.
template <typename Compile>
auto Call::timeCompiling(Compile compile) {
  Clock::time_point before = Clock::now();
  auto code = compile();
  if (std::this_thread::get_id() == caller)
    compiling += Clock::now() - before;
  return code;
}

Call::Call(const AnalyzedPlan &plan, const RunOptions &options)
    : plan(plan), options(options),
      execution(
          plan.program,
          [this](const Shape &shape, segfold_rt_accumulate_fn &kernel) {
            return timeCompiling([&] {
              return this->plan.compileStage(this->options.cpu, shape, kernel);
            });
          },
          options) {}

void Call::report(std::string_view phase) {
  using Seconds = std::chrono::duration<double>;
  if (options.timing) {
    if (compiling.count())
      options.timing("compile " + std::string(phase),
                     Seconds(compiling).count());
    options.timing(phase, Seconds(Clock::now() - start - compiling).count());
  }
  start = Clock::now();
  compiling = {};
}

std::vector<Snapshot> Call::findTables(const Tables &tables) {
  const Program &program = plan.program;
  std::vector<Snapshot> snapshots(program.tables.size());
  for (auto [domain, name] : llvm::enumerate(program.tables))
    if (!domain || llvm::any_of(program.supplies, [&](const Supply &supply) {
          return supply.domain == domain;
        }))
      snapshots[domain] =
          Table::Impl::takeSnapshot(findTable(tables, name, options), options);
  std::vector<SourcePtr> sources;
  auto poll = [&] { Progress(options).add(0); };
  for (auto [domain, snapshot] : llvm::enumerate(snapshots)) {
    llvm::append_range(sources, snapshot.sources);
    checkOmittedColumns(snapshot.sources, execution.getRequests(domain).first,
                        program.tables[domain], poll);
  }
  // A table that is not read may have the column.
  if (llvm::none_of(snapshots, [](const Snapshot &snapshot) {
        return snapshot.sources.empty();
      }))
    checkDeclaredColumns(sources, poll);
  return snapshots;
}

void Call::requireNoWrites() const {
  if (!plan.program.compactions.empty())
    fail(ErrorCode::InvalidPlan,
         "only 'run' accepts a plan that holds 'fold.merge_segments'");
}

Folded Call::fold(const Tables &tables, std::optional<Extent> extent,
                  std::function<std::vector<Snapshot>()> chooseSources) {
  if (!chooseSources)
    chooseSources = [&] { return findTables(tables); };
  auto find = [&](unsigned table) {
    return findTable(tables, plan.program.tables[table], options);
  };
  AnalyzedPlan::Entry entry =
      timeCompiling([&] { return plan.compileEntry(options.cpu); });
  Folded folded =
      segfold_rt_context{execution, find, chooseSources, extent}.run(entry.run);
  report("fold");
  return folded;
}

std::shared_ptr<arrow::Table> Call::finalize(const Groups &groups) {
  std::shared_ptr<arrow::Table> result = segfold::finalize(execution, groups);
  report("finalize");
  return result;
}
