// The parts of a call that take groups from states, in place of folding rows.

#include "Execution/Call.h"
#include "Grouping/Gather.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace segfold;

bool Call::excludesByFolders(Source &source) const {
  if (source.getFolderColumns({}, nullptr).empty())
    return false;
  return llvm::all_of(program.getBaseSubplans(), [&](unsigned base) {
    ScanRequest scan = executions[base].getScanRequest();
    std::unique_ptr<Reader> reader = source.open(scan, executions[base].pool);
    return reader->countPieces() && reader->describe(0).skip == Skip::Folder;
  });
}

void Call::addState(StateGroups state) {
  states.push_back(std::move(state));
  // A sieve would drop rows that may count once the groups are merged.
  for (unsigned base : program.getBaseSubplans())
    executions[base].isForState = true;
}

void Call::answerFrom(StateGroups state, const std::string &table) {
  states.push_back(std::move(state));
  isAnswering = true;
  isNeeded.assign(isNeeded.size(), false);
  isNeeded.back() = true;
  for (auto index = static_cast<unsigned>(isNeeded.size()); index--;) {
    const Subplan &subplan = program.subplans[index];
    if (isNeeded[index] = isNeeded[index] || subplan.phase != Phase::Joined;
        !isNeeded[index])
      continue;
    const Regrouping *answer = findAnswer(index);
    if (answer && !answer->plan)
      fail(ErrorCode::PlanMismatch, "the state cannot answer this: {0}",
           answer->lack);
    const Subplan &reader = getReader(index).subplan;
    for (auto [domain, used] : llvm::enumerate(subplan.tables)) {
      if (domain ? reader.getStoredColumns(domain).empty() : answer != nullptr)
        continue;
      if (used >= program.tables.size())
        isNeeded[used - program.tables.size()] = true;
      else if (isSameTable(program.tables[used], table))
        fail(ErrorCode::PlanMismatch,
             "the state cannot answer this: it has groups of '{0}', and the "
             "query needs the rows",
             table);
    }
  }
}

const Regrouping *Call::findAnswer(unsigned subplan) const {
  return isAnswering ? states.back().find(subplan) : nullptr;
}

Execution &Call::getExecution(const Regrouping &regrouping) {
  return regroupings
      .try_emplace(&regrouping, regrouping.plan->program.subplans[0], compile,
                   workspace)
      .first->second;
}

Execution &Call::getReader(unsigned subplan) {
  const Regrouping *answer = findAnswer(subplan);
  return answer ? getExecution(*answer) : executions[subplan];
}

GroupParts Call::mergeWithStates(unsigned subplan,
                                 std::vector<GroupParts> inputs) {
  const Subplan &own = program.subplans[subplan];
  // The views of many stores tend to share their regrouping.
  llvm::SmallPtrSet<const Regrouping *, 2> loaded;
  for (const StateGroups &state : states) {
    const Regrouping *regrouping = state.find(subplan);
    if (!regrouping)
      continue;
    Execution &execution = getExecution(*regrouping);
    if (loaded.insert(regrouping).second)
      execution.loadJoinedTables(getTablesOf(subplan));
    inputs.push_back(regroup(state, *regrouping, execution, *own.grouping));
  }
  return mergeGroups(inputs, own.getKeyTypes(), getRecordType(subplan),
                     workspace);
}
