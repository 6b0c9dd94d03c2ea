// Merges and finalizes states.

#include "API/Call.h"
#include "API/StateImpl.h"
#include "Columns/ArrowErrors.h"
#include "Grouping/GroupTable.h"
#include "Support/Cancellation.h"

using namespace segfold;

/// Returns a key or a fold that only `first` has, if there is one.
static std::string findDifference(const Program &first, const Program &second) {
  auto describe = [](const Program &program) {
    std::vector<std::string> parts;
    for (unsigned key : program.keys)
      parts.push_back("groups by " + program.supplies[key].description +
                      " as " + program.supplies[key].type.str());
    for (const Slot &slot : program.slots)
      parts.push_back("folds " + slot.description);
    for (const Supply &supply : program.supplies)
      if (supply.kind == Supply::Kind::Column)
        parts.push_back("reads the column '" + supply.name + "' as " +
                        supply.type.str());
    return parts;
  };
  std::vector<std::string> others = describe(second);
  for (const std::string &part : describe(first))
    if (!llvm::is_contained(others, part))
      return part;
  return {};
}

void segfold::requireSameFolds(const Program &first, const Program &second) {
  if (first.identity == second.identity)
    return;
  std::string difference = findDifference(second, first);
  if (difference.empty())
    difference = findDifference(first, second);
  fail(ErrorCode::PlanMismatch, "the plans differ: {0}",
       difference.empty() ? "in a join or a constant"
                          : "only one " + difference);
}

State State::merge(std::span<const State> states, const RunOptions &options) {
  if (states.empty())
    fail(ErrorCode::InvalidArgument, "expected at least one state to merge");
  const Impl &first = *states.front().impl;
  const Program &program = first.plan->program;
  std::vector<const Covered *> parts;
  uint64_t scanned = 0;
  for (const State &state : states) {
    requireSameFolds(program, state.impl->plan->program);
    scanned += state.impl->rowsScanned;
    for (auto [name, mine, theirs] :
         llvm::zip(llvm::drop_begin(program.tables), first.joined,
                   state.impl->joined))
      if (mine != theirs)
        fail(ErrorCode::VersionMismatch,
             "the states saw different contents of the joined table '{0}'",
             name);
    llvm::append_range(
        parts, llvm::make_pointer_range(state.impl->coverage.getSources()));
  }
  Coverage coverage(parts);
  if (states.size() == 1)
    return states.front();

  AnalyzedPlan::Entry entry = first.plan->compileEntry(options.cpu);
  GroupTable groups(program, {entry.seed, entry.merge}, getPool(options),
                    options.groupMemory);
  Progress progress(options);
  for (const State &state : states) {
    groups.merge(state.impl->groups);
    progress.add(state.getRows());
  }
  return State(std::make_shared<Impl>(Impl{
      first.plan, groups.take(), std::move(coverage), first.joined, scanned}));
}

std::shared_ptr<arrow::Table> State::finalize(const RunOptions &options) const {
  return Call(*impl->plan, options).finalize(impl->groups);
}

uint64_t State::getRows() const { return impl->coverage.countRows(); }

uint64_t State::getRowsScanned() const { return impl->rowsScanned; }

const std::vector<std::string> &State::getRefolded() const {
  return impl->refolded;
}

std::vector<std::string> State::describe() const {
  const Program &program = impl->plan->program;
  std::vector<std::string> lines = {"folds:"};
  for (const Slot &slot : program.slots)
    lines.push_back("  " + slot.description);
  if (!program.keys.empty())
    lines.emplace_back("keys:");
  for (unsigned key : program.keys)
    lines.push_back("  " + program.supplies[key].description + ": " +
                    program.supplies[key].type.str());
  for (const std::string &table : llvm::drop_begin(program.tables))
    lines.push_back("joined: " + table);
  lines.push_back(llvm::formatv("groups: {0}", impl->groups.count));
  lines.push_back(llvm::formatv("rows: {0}", getRows()));
  lines.emplace_back("sources:");
  for (const Covered &covered : impl->coverage.getSources()) {
    const SourceIdentity &source = covered.source;
    std::string line =
        "  " +
        (source.kind == SourceIdentity::Kind::File      ? source.id
         : source.kind == SourceIdentity::Kind::Segment ? "segment " + source.id
                                                        : source.name) +
        ":";
    for (auto [lo, hi] : covered.extents)
      line += llvm::formatv(" {0}:{1}", lo, hi);
    lines.push_back(llvm::formatv("{0} of {1} rows", line, covered.rows));
  }
  return lines;
}
