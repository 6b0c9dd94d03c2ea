// Merges states, unless that would give a wrong answer.

#include "Columns/ArrowErrors.h"
#include "Grouping/Gather.h"
#include "State/StateImpl.h"

#include <set>

using namespace segfold;

static std::vector<std::string> listFoldedParts(const Program &program) {
  std::vector<std::string> parts;
  for (unsigned base : program.getBaseSubplans()) {
    const Subplan &subplan = program.subplans[base];
    for (unsigned key : subplan.grouping->keys)
      parts.push_back("groups by " + subplan.columns[key].description + " as " +
                      subplan.columns[key].type.str());
    for (const Slot &slot : subplan.grouping->slots)
      parts.push_back("folds " + slot.description);
    for (const RuntimeColumn &column : subplan.columns)
      if (column.kind == RuntimeColumn::Kind::Stored)
        parts.push_back("reads the column '" + column.name + "' as " +
                        column.type.str());
  }
  return parts;
}

/// Returns a key or a fold that only `first` has, if there is one.
static std::string findDifference(const Program &first, const Program &second) {
  std::vector<std::string> others = listFoldedParts(second);
  for (const std::string &part : listFoldedParts(first))
    if (!llvm::is_contained(others, part))
      return part;
  return {};
}

static std::vector<std::string_view> getIdentities(const Program &program) {
  std::vector<std::string_view> identities;
  for (unsigned base : program.getBaseSubplans())
    identities.emplace_back(program.subplans[base].grouping->identity);
  return identities;
}

void segfold::requireSameFolds(const Program &first, const Program &second,
                               std::string_view advice) {
  std::vector mine = getIdentities(first), theirs = getIdentities(second);
  if (mine == theirs)
    return;
  if (mine.size() != theirs.size())
    fail(ErrorCode::PlanMismatch,
         "the plans differ: in how many groupings fold the rows, {0} and {1}",
         mine.size(), theirs.size());
  if (first.tables[0] != second.tables[0] &&
      llvm::is_contained(second.tables, first.tables[0]) &&
      llvm::is_contained(first.tables, second.tables[0]))
    fail(ErrorCode::PlanMismatch,
         "the plans differ: in their fact tables, '{0}' and '{1}', which "
         "depend on which keys repeat",
         first.tables[0], second.tables[0]);
  std::string difference = findDifference(second, first);
  if (difference.empty())
    difference = findDifference(first, second);
  fail(ErrorCode::PlanMismatch, "the plans differ: {0}{1}",
       difference.empty() ? "in a join or a constant"
                          : "only one " + difference,
       advice);
}

std::vector<std::string> segfold::findChangedJoins(const State::Impl &first,
                                                   const State::Impl &second) {
  const Program &program = first.plan->program;
  std::vector<std::string> changed;
  for (auto [base, mine, theirs] :
       llvm::zip_equal(program.getBaseSubplans(), first.joined, second.joined))
    for (auto [name, before, now] : llvm::zip(
             llvm::drop_begin(program.subplans[base].tableNames), mine, theirs))
      if (before != now && !llvm::is_contained(changed, name))
        changed.push_back(name);
  return changed;
}

State::Impl segfold::mergeStates(llvm::ArrayRef<const State::Impl *> states,
                                 Workspace &workspace) {
  const State::Impl &first = *states.front();
  const Program &program = first.plan->program;
  State::Impl merged{
      .plan = first.plan, .joined = first.joined, .lookups = first.lookups};
  std::vector<const Covered *> parts;
  std::set<std::string> columnNames;
  for (const State::Impl *state : states) {
    requireSameFolds(program, state->plan->program);
    for (const std::string &name : findChangedJoins(first, *state))
      fail(ErrorCode::VersionMismatch,
           "the states saw different contents of the joined table '{0}'", name);
    merged.rowsScanned += state->rowsScanned;
    columnNames.insert(state->columnNames.begin(), state->columnNames.end());
    llvm::append_range(parts,
                       llvm::make_pointer_range(state->coverage.getSources()));
  }
  merged.coverage = Coverage(parts);
  merged.columnNames = {columnNames.begin(), columnNames.end()};
  if (states.size() == 1)
    return first;

  Call call(*first.plan, workspace);
  for (auto [index, base] : llvm::enumerate(program.getBaseSubplans())) {
    std::vector<GroupParts> inputs;
    for (const State::Impl *state : states)
      inputs.push_back(
          GroupParts::view(state->groups[index], getPool(workspace.options)));
    RecordType record = call.getRecordType(base);
    merged.groups.push_back(
        holdGroups(mergeGroups(inputs, program.subplans[base].getKeyTypes(),
                               record, workspace),
                   record.bytes, workspace));
  }
  return merged;
}
