// Runs a plan's subplans in order.

#include "Execution/Call.h"

#include "Columns/ArrowErrors.h"
#include "Execution/Context.h"
#include "Execution/Finalize.h"
#include "Grouping/Gather.h"
#include "Grouping/RollUp.h"
#include "Tables/ColumnChecks.h"
#include "Tables/HeldSource.h"
#include "llvm/Support/SaveAndRestore.h"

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

Call::Call(const AnalyzedPlan &plan, Workspace &workspace)
    : plan(plan), program(plan.program), workspace(workspace),
      options(workspace.options), isNeeded(program.subplans.size(), true),
      resultBytes(program.tables.size() + program.subplans.size()) {
  compile = [this](const Stage &stage, const Shape &shape,
                   const Workload &work) {
    return timeCompiling([&] {
      return getTableCompiler().compileStage(stage, shape, work, options);
    });
  };
  for (const Subplan &subplan : program.subplans)
    executions.emplace_back(subplan, compile, workspace);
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
  for (auto [index, subplan] : llvm::enumerate(program.subplans))
    for (auto [domain, table] : llvm::enumerate(subplan.tables))
      if (table < program.tables.size() && isNeeded[index] &&
          (domain || !findAnswer(index))) {
        llvm::append_range(requests[table],
                           getReader(index).getRequests(domain));
        isUsed[table] = isUsed[table] || !domain || !requests[table].empty();
      }

  std::vector<Snapshot> snapshots(program.tables.size());
  for (auto [table, name] : llvm::enumerate(program.tables))
    if (isUsed[table])
      snapshots[table] =
          Table::Impl::takeSnapshot(findTable(named, name, options), options);
  // Whoever divided the table has checked it as a whole.
  if (!snapshots.empty() && snapshots[0].isPart)
    return snapshots;
  std::vector<SourcePtr> sources;
  auto poll = [&] { workspace.poll(); };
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

void Call::setResult(unsigned subplan, HeldTable result) {
  size_t table = program.tables.size() + subplan;
  for (const HeldChunk &chunk : result.chunks)
    resultBytes[table] += chunk.getBytes();
  tables[table] = viewResult(std::move(result));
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
    Batch all =
        execution.loadTable(tables[subplan.tables[domain]], domain).rows;
    arrow::FieldVector fields;
    arrow::ArrayDataVector arrays;
    for (auto [stored, rows] :
         llvm::zip_equal(subplan.getStoredColumns(domain), all.columns)) {
      if (!llvm::is_contained(columns, stored))
        continue;
      // A state must not borrow the caller's memory.
      const RuntimeColumn &column = subplan.columns[stored];
      arrays.push_back(takeRows(
          rows, listRows(all.rows, nullptr, execution.pool), execution.pool));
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

HeldTable Call::finalizeSubplan(unsigned subplan, GroupParts groups) {
  const Execution &execution = executions[subplan];
  const Grouping &grouping = *execution.subplan.grouping;
  if (!grouping.sets.empty())
    groups = rollUp(std::move(groups), execution.subplan.getKeyTypes(),
                    grouping.sets, getRecordType(subplan), workspace);
  return segfold::finalize(execution, std::move(groups));
}

HeldTable Call::runSubplan(unsigned subplan, llvm::ArrayRef<Snapshot> own) {
  if (findAnswer(subplan))
    return finalizeSubplan(subplan, mergeWithStates(subplan, {}));
  Execution &execution = executions[subplan];
  std::vector<uint64_t> bytes;
  for (unsigned table : execution.subplan.tables)
    bytes.push_back(resultBytes[table]);
  TableShares shares = divideLinkedTables(execution, own, bytes);
  if (!execution.subplan.grouping)
    return project(execution, std::move(shares));

  ScanTarget target{&execution, getRecordType(subplan)};
  auto scan = [&](llvm::ArrayRef<Snapshot> share) {
    execution.loadJoinedTables(share);
    return std::move(scanTable(target, share[0], {}).groups[0]);
  };
  if (shares.size() == 1)
    return finalizeSubplan(subplan, scan(own));
  std::vector<GroupParts> parts;
  for (std::vector<Snapshot> &share : shares)
    parts.push_back(GroupParts::view(holdGroups(scan(std::exchange(share, {})),
                                                target.record.bytes, workspace),
                                     execution.pool));
  return finalizeSubplan(subplan, mergeGroups(std::exchange(parts, {}),
                                              execution.subplan.getKeyTypes(),
                                              target.record, workspace));
}

/// Whether threads could change which values a joined subplan gives.
static bool dependsOnOrder(const Subplan &subplan) {
  auto addsFloats = [](const Slot &slot) {
    return slot.layout.isFloat || slot.kind->encoding == Encoding::Moments;
  };
  return subplan.phase == Phase::Joined &&
         (subplan.limit || subplan.offset ||
          (subplan.grouping &&
           llvm::any_of(subplan.grouping->slots, addsFloats)));
}

void Call::runJoinedSubplans() {
  // States merge only if they were joined to the same bits.
  bool isSerial = isForState && llvm::any_of(program.subplans, dependsOnOrder);
  llvm::SaveAndRestore threads(workspace.threads,
                               isSerial ? 1 : workspace.threads);
  for (auto [index, subplan] :
       llvm::enumerate(llvm::drop_end(program.subplans)))
    if (subplan.phase == Phase::Joined && isNeeded[index])
      setResult(index, runSubplan(index, getTablesOf(index)));
}

void Call::requireFolds(std::string_view what) const {
  if (!program.hasState())
    fail(ErrorCode::Unsupported,
         "this plan selects rows of '{0}' without grouping them, so it has no "
         "{1}",
         program.tables[0], what);
}

void Call::prepareForState() {
  requireFolds("state");
  if (!program.compactions.empty())
    fail(ErrorCode::InvalidPlan,
         "only 'run' accepts a plan that holds 'fold.merge_segments'");
  isForState = true;
  for (Execution &execution : executions)
    execution.isForState = execution.subplan.phase == Phase::Base;
}

std::vector<ScanTarget> Call::prepareScan(std::vector<Snapshot> found) {
  tables = std::move(found);
  tables.resize(program.tables.size() + program.subplans.size());
  runJoinedSubplans();
  std::vector<ScanTarget> targets;
  for (unsigned base : program.getBaseSubplans()) {
    if (findAnswer(base))
      continue;
    executions[base].loadJoinedTables(getTablesOf(base));
    targets.push_back({&executions[base], getRecordType(base)});
  }
  return targets;
}

std::vector<std::string> Call::explain(std::vector<Snapshot> found,
                                       llvm::ArrayRef<ViewUse> views) {
  std::vector<ScanTarget> targets = prepareScan(std::move(found));
  for (const Execution &execution : executions)
    if (targets.empty() && !execution.subplan.tables[0] &&
        !execution.subplan.grouping)
      targets.push_back({&execution});
  return explainProgram(program, previewScan(targets, tables[0]), views);
}

Folded Call::fold(const Tables &named, std::optional<Extent> extent,
                  std::function<std::vector<Snapshot>()> chooseSources) {
  auto find = [&](unsigned table) {
    return findTable(named, program.tables[table], options);
  };
  if (extent)
    requireFolds("extents");
  Folded folded;
  auto foldRows = [&](segfold_rt_seed_fn seed, segfold_rt_merge_fn merge) {
    std::vector<ScanTarget> targets =
        prepareScan(chooseSources ? chooseSources() : findTables(named));
    if (targets.empty())
      return;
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
    entry = timeCompiling(
        [&] { return getTableCompiler().compileEntry(plan, options); });
    segfold_rt_context{program, options, find, updateViews, foldRows}.run(
        entry->run);
  }
  if (!states.empty()) {
    std::vector<GroupParts> scanned = std::exchange(folded.groups, {});
    for (auto [index, base] : llvm::enumerate(program.getBaseSubplans())) {
      std::vector<GroupParts> inputs;
      if (!scanned.empty())
        inputs.push_back(std::move(scanned[index]));
      folded.groups.push_back(mergeWithStates(base, std::move(inputs)));
    }
  }
  report("fold");
  if (options.skipped)
    for (auto [cause, rows] : folded.skipped)
      options.skipped(rows, describeSkip(cause));
  return folded;
}

std::vector<HeldChunks> Call::hold(std::vector<GroupParts> groups) {
  std::vector<HeldChunks> held;
  for (auto [base, parts] : llvm::zip_equal(program.getBaseSubplans(), groups))
    held.push_back(holdGroups(std::move(parts),
                              program.subplans[base].grouping->recordBytes,
                              workspace));
  return held;
}

HeldTable Call::finalize(std::vector<GroupParts> groups,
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
  auto run = [&](unsigned subplan) {
    if (program.subplans[subplan].phase != Phase::Base)
      return runLater(subplan);
    return finalizeSubplan(
        subplan, std::move(groups[llvm::find(bases, subplan) - bases.begin()]));
  };
  std::vector<size_t> lastReaders(tables.size());
  for (auto [index, subplan] : llvm::enumerate(program.subplans))
    for (unsigned table : subplan.tables)
      lastReaders[table] = index;
  for (auto [index, subplan] :
       llvm::enumerate(llvm::drop_end(program.subplans))) {
    if (subplan.phase == Phase::Joined)
      continue;
    setResult(index, run(index));
    // A result may be far larger than what is made from it.
    if (subplan.phase == Phase::Later &&
        lastReaders[subplan.tables[0]] == index)
      tables[subplan.tables[0]] = {};
  }
  HeldTable result = run(program.subplans.size() - 1);
  report("finalize");
  return result;
}
