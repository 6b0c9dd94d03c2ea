// One call of a table plan.

#include "API/Call.h"

#include "Runtime/Context.h"
#include "Runtime/CsvSource.h"
#include "Runtime/Finalize.h"
#include "Support/Fail.h"
#include "Support/Names.h"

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
          Table::Impl::takeSnapshot(findTable(tables, name, options));
  std::vector<SourcePtr> sources;
  for (const Snapshot &snapshot : snapshots)
    llvm::append_range(sources, snapshot.sources);
  // A table that is not read may have the column.
  if (llvm::none_of(snapshots, [](const Snapshot &snapshot) {
        return snapshot.sources.empty();
      }))
    checkCsvColumns(sources);
  report("find files");
  return snapshots;
}

Folded Call::fold(std::vector<Snapshot> tables, std::optional<Extent> extent) {
  AnalyzedPlan::Entry entry =
      timeCompiling([&] { return plan.compileEntry(options.cpu); });
  Folded folded =
      segfold_rt_context{execution, std::move(tables), extent}.run(entry.run);
  report("fold");
  return folded;
}

std::shared_ptr<arrow::Table> Call::finalize(const Groups &groups) {
  std::shared_ptr<arrow::Table> result = segfold::finalize(execution, groups);
  report("finalize");
  return result;
}
