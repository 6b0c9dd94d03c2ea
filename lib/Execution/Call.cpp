// Runs a plan's subplans in order.

#include "Execution/Call.h"

#include "Columns/ArrowErrors.h"
#include "Execution/Context.h"
#include "Execution/Explain.h"
#include "Execution/Finalize.h"
#include "Grouping/RollUp.h"
#include "Support/Cancellation.h"
#include "Tables/ColumnChecks.h"

#include <arrow/api.h>

using namespace segfold;

/// The other threads wait for the same code at about the same time.
template <typename Compile>
auto Call::timeCompiling(Compile compile) {
  Clock::time_point before = Clock::now();
  auto code = compile();
  if (std::this_thread::get_id() == caller)
    compiling += Clock::now() - before;
  return code;
}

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

Call::Call(const AnalyzedPlan &plan, const RunOptions &options)
    : plan(plan), program(plan.program), options(options) {
  if (program.subplans.size() > 1 ||
      !program.subplans[0].grouping->sets.empty())
    innerOptions = options;
  if (innerOptions.progress)
    innerOptions.progress = [this](uint64_t) {
      this->options.progress(foldedRows);
    };
  auto compile = [this](const Stage &stage, const Shape &shape,
                        const Workload &work) {
    return timeCompiling([&] {
      return getTableCompiler().compileStage(stage, shape, work, this->options);
    });
  };
  for (const Subplan &subplan : program.subplans)
    executions.emplace_back(subplan, compile,
                            subplan.phase == Phase::Base ? options
                                                         : innerOptions);
}

RecordType Call::getRecordType(unsigned subplan) {
  const Grouping &grouping = *program.subplans[subplan].grouping;
  // Many calls merge nothing, so this is compiled only now.
  auto merge = [this, subplan](void *into, const void *from,
                               const uint32_t *map, uint64_t groups) {
    timeCompiling([&] {
      return getTableCompiler().compileMerge(program.subplans[subplan],
                                             {groups * kRowsPerGroup}, options);
    }).run(into, from, map, groups);
  };
  return {.bytes = grouping.recordBytes,
          .countOffset = grouping.slots[grouping.countSlot].offset,
          .seed = std::bind_front(&Grouping::seed, &grouping),
          .merge = merge};
}

//===----------------------------------------------------------------------===//
// Tables
//===----------------------------------------------------------------------===//

std::vector<Snapshot> Call::findTables(const Tables &named) {
  std::vector<std::vector<ColumnRequest>> requests(program.tables.size());
  std::vector<bool> isUsed(program.tables.size());
  for (const Execution &execution : executions)
    for (auto [domain, table] : llvm::enumerate(execution.subplan.tables))
      if (table < program.tables.size()) {
        llvm::append_range(requests[table], execution.getRequests(domain));
        isUsed[table] = isUsed[table] || !domain || !requests[table].empty();
      }

  std::vector<Snapshot> snapshots(program.tables.size());
  for (auto [table, name] : llvm::enumerate(program.tables))
    if (isUsed[table])
      snapshots[table] =
          Table::Impl::takeSnapshot(findTable(named, name, options), options);
  std::vector<SourcePtr> sources;
  auto poll = [&] { Progress(options).add(0); };
  for (auto [table, snapshot] : llvm::enumerate(snapshots)) {
    llvm::append_range(sources, snapshot.sources);
    checkOmittedColumns(snapshot.sources, requests[table],
                        program.tables[table], poll);
  }
  // A table that is not read may have the column.
  if (llvm::none_of(snapshots, [](const Snapshot &snapshot) {
        return snapshot.sources.empty();
      }))
    checkDeclaredColumns(sources, poll);
  return snapshots;
}

static Snapshot viewAsTable(const std::shared_ptr<arrow::Table> &rows) {
  return Table::Impl::takeSnapshot(Table(rows, {.keepsColumns = false}));
}

void Call::setResult(unsigned subplan,
                     const std::shared_ptr<arrow::Table> &result) {
  tables[program.tables.size() + subplan] = viewAsTable(result);
}

std::vector<Snapshot> Call::getTablesOf(unsigned subplan) const {
  std::vector<Snapshot> own;
  for (unsigned table : program.subplans[subplan].tables)
    own.push_back(tables[table]);
  return own;
}

JoinedDigests Call::digestJoinedTables() const {
  JoinedDigests digests;
  for (unsigned base : program.getBaseSubplans()) {
    const std::vector<unsigned> &own = program.subplans[base].tables;
    digests.emplace_back();
    // The order of a subplan's groups depends on the threads.
    for (unsigned domain = 1; domain < own.size(); ++domain)
      digests.back().push_back(executions[base].digestJoinedTable(
          domain, /*sorts=*/own[domain] >= program.tables.size()));
  }
  return digests;
}

Lookups Call::readLookups() const {
  Lookups lookups;
  for (const auto &[index, domain, columns] : program.getLookups()) {
    const Execution &execution = executions[index];
    const Subplan &subplan = execution.subplan;
    Batch all = execution.loadTable(tables[subplan.tables[domain]], domain);
    arrow::FieldVector fields;
    arrow::ArrayDataVector arrays;
    for (auto [stored, rows] :
         llvm::zip_equal(subplan.getStoredColumns(domain), all.columns)) {
      if (!llvm::is_contained(columns, stored))
        continue;
      // A state must not borrow the caller's memory.
      const RuntimeColumn &column = subplan.columns[stored];
      arrays.push_back(check(
          flattenPlain(rows, column.type, execution.pool)
              ->CopyTo(arrow::CPUDevice::memory_manager(execution.pool))));
      fields.push_back(arrow::field(column.name, arrays.back()->type));
    }
    lookups.push_back(
        arrow::RecordBatch::Make(arrow::schema(fields), all.rows, arrays));
  }
  return lookups;
}

//===----------------------------------------------------------------------===//
// Subplans
//===----------------------------------------------------------------------===//

std::shared_ptr<arrow::Table> Call::finalizeSubplan(unsigned subplan,
                                                    const Groups &groups) {
  const Execution &execution = executions[subplan];
  const Grouping &grouping = *execution.subplan.grouping;
  if (grouping.sets.empty())
    return segfold::finalize(execution, groups);
  return segfold::finalize(
      execution, rollUp(groups, execution.subplan.getKeyTypes(), grouping.sets,
                        getRecordType(subplan), innerOptions));
}

std::shared_ptr<arrow::Table> Call::runSubplan(unsigned subplan,
                                               llvm::ArrayRef<Snapshot> own) {
  Execution &execution = executions[subplan];
  execution.loadJoinedTables(own);
  if (!execution.subplan.grouping)
    return project(execution, execution.loadTable(own[0], 0));
  ScanTarget target{&execution, getRecordType(subplan)};
  return finalizeSubplan(subplan, scanTable(target, own[0], {}).groups[0]);
}

/// Whether threads could change which values a joined subplan gives.
static bool dependsOnOrder(const Subplan &subplan) {
  auto addsFloats = [](const Slot &slot) { return slot.layout.isFloat; };
  return subplan.phase == Phase::Joined &&
         (subplan.limit || (subplan.grouping &&
                            llvm::any_of(subplan.grouping->slots, addsFloats)));
}

void Call::runJoinedSubplans() {
  // States merge only if they were joined to the same bits.
  if (isForState && llvm::any_of(program.subplans, dependsOnOrder))
    innerOptions.threads = 1;
  for (auto [index, subplan] : llvm::enumerate(program.subplans))
    if (subplan.phase == Phase::Joined)
      setResult(index, runSubplan(index, getTablesOf(index)));
}

void Call::prepareForState() {
  if (!program.compactions.empty())
    fail(ErrorCode::InvalidPlan,
         "only 'run' accepts a plan that holds 'fold.merge_segments'");
  isForState = true;
}

std::vector<ScanTarget> Call::prepareScan(std::vector<Snapshot> found) {
  tables = std::move(found);
  tables.resize(program.tables.size() + program.subplans.size());
  runJoinedSubplans();
  std::vector<ScanTarget> targets;
  for (unsigned base : program.getBaseSubplans()) {
    executions[base].loadJoinedTables(getTablesOf(base));
    targets.push_back({&executions[base], getRecordType(base)});
  }
  return targets;
}

std::vector<std::string> Call::explain(const Tables &named) {
  std::vector<ScanTarget> targets = prepareScan(findTables(named));
  return explainProgram(program, previewScan(targets, tables[0]));
}

Folded Call::fold(const Tables &named, std::optional<Extent> extent,
                  std::function<std::vector<Snapshot>()> chooseSources) {
  auto find = [&](unsigned table) {
    return findTable(named, program.tables[table], options);
  };
  Folded folded;
  auto foldRows = [&](segfold_rt_seed_fn seed, segfold_rt_merge_fn merge) {
    std::vector<ScanTarget> targets =
        prepareScan(chooseSources ? chooseSources() : findTables(named));
    for (ScanTarget &target : targets)
      if (seed &&
          target.execution == &executions[program.getFirstBaseSubplan()]) {
        target.record.seed = seed;
        target.record.merge = merge;
      }
    folded = scanTable(targets, tables[0], extent);
    tables[0] = {};
  };
  // An entry orders the compactions and the fold. With none it has no job.
  if (program.compactions.empty()) {
    foldRows(nullptr, nullptr);
  } else {
    auto entry = timeCompiling(
        [&] { return getTableCompiler().compileEntry(plan, options); });
    segfold_rt_context{program, options, find, foldRows}.run(entry.run);
  }
  foldedRows = folded.coverage.countRows();
  report("fold");
  if (options.skipped)
    for (auto [cause, rows] : folded.skipped)
      options.skipped(rows, describeSkip(cause));
  return folded;
}

std::shared_ptr<arrow::Table> Call::finalize(llvm::ArrayRef<Groups> groups,
                                             const Lookups *lookups) {
  tables.resize(program.tables.size() + program.subplans.size());
  std::vector<unsigned> bases = program.getBaseSubplans();
  std::vector<Program::Lookup> wanted = program.getLookups();
  auto runLater = [&](unsigned subplan) {
    std::vector<Snapshot> own = getTablesOf(subplan);
    for (auto [index, lookup] : llvm::enumerate(wanted))
      if (lookups && lookup.subplan == subplan)
        own[lookup.domain] = viewAsTable(
            check(arrow::Table::FromRecordBatches({(*lookups)[index]})));
    return runSubplan(subplan, own);
  };
  std::shared_ptr<arrow::Table> result;
  for (auto [index, subplan] : llvm::enumerate(program.subplans)) {
    if (subplan.phase == Phase::Joined)
      continue;
    result = subplan.phase == Phase::Later
                 ? runLater(index)
                 : finalizeSubplan(
                       index, groups[llvm::find(bases, index) - bases.begin()]);
    if (index + 1 < program.subplans.size())
      setResult(index, result);
  }
  report("finalize");
  return result;
}
