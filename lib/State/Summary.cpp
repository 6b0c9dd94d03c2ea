// Says in a few lines what a state holds.

#include "State/StateImpl.h"

using namespace segfold;

static void addGrouping(const Subplan &subplan, const HeldChunks &groups,
                        std::vector<std::string> &lines) {
  if (!subplan.name.empty())
    lines.push_back("subplan: " + subplan.name);
  lines.emplace_back("folds:");
  for (const Slot &slot : subplan.grouping->slots)
    lines.push_back("  " + slot.description);
  if (!subplan.grouping->keys.empty())
    lines.emplace_back("keys:");
  for (unsigned key : subplan.grouping->keys)
    lines.push_back("  " + subplan.columns[key].description + ": " +
                    subplan.columns[key].type.str());
  for (const std::string &table : llvm::drop_begin(subplan.tableNames))
    lines.push_back("joined: " + table);
  lines.push_back(llvm::formatv("groups: {0}", countRows(groups)));
}

std::vector<std::string> segfold::summarizeState(const State::Impl &state) {
  const Program &program = state.plan->program;
  std::vector<std::string> lines;
  for (auto [base, groups] :
       llvm::zip_equal(program.getBaseSubplans(), state.groups))
    addGrouping(program.subplans[base], groups, lines);
  for (auto [lookup, rows] :
       llvm::zip_equal(program.getLookups(), state.lookups))
    lines.push_back(llvm::formatv(
        "kept: {0} rows of {1}", rows->num_rows(),
        program.subplans[lookup.subplan].tableNames[lookup.domain]));
  lines.push_back(llvm::formatv("rows: {0}", state.coverage.countRows()));
  lines.emplace_back("sources:");
  for (const Covered &covered : state.coverage.getSources()) {
    const SourceIdentity &source = covered.source;
    std::string line =
        "  " +
        (source.kind == SourceIdentity::Kind::File      ? source.id
         : source.kind == SourceIdentity::Kind::Segment ? "segment " + source.id
                                                        : source.name) +
        ":";
    if (source.kind == SourceIdentity::Kind::Store) {
      lines.push_back(
          llvm::formatv("{0} {1} rows of whole segments", line, covered.rows));
      continue;
    }
    for (auto [lo, hi] : covered.extents)
      line += llvm::formatv(" {0}:{1}", lo, hi);
    lines.push_back(llvm::formatv("{0} of {1} rows", line, covered.rows));
  }
  return lines;
}
