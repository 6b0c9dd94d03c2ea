// Says in a few lines how a plan would run.

#include "Execution/Explain.h"

#include "Support/Uri.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace segfold;

using llvm::formatv;

static std::string countOf(uint64_t number, llvm::StringRef noun) {
  return formatv("{0:N} {1}{2}", number, noun, number == 1 ? "" : "s");
}

static std::string listColumns(const Subplan &subplan,
                               llvm::ArrayRef<unsigned> columns) {
  return llvm::join(
      llvm::map_range(columns,
                      [&](unsigned column) -> llvm::StringRef {
                        return subplan.columns[column].description;
                      }),
      ", ");
}

static void explainScan(const std::string &table, const ScanPreview &preview,
                        std::vector<std::string> &lines) {
  lines.push_back(formatv(
      "scan '{0}': {1}{2}", table, countOf(preview.sources, "source"),
      preview.rows ? ", " + countOf(*preview.rows, "row") : std::string()));
  lines.push_back("  read " + (preview.columns.empty()
                                   ? "no column"
                                   : llvm::join(preview.columns, ", ")));
  for (auto [cause, rows] : preview.skipped) {
    std::string what = countOf(rows, "row");
    if (cause == Skip::Folder)
      what = countOf(preview.excludedSources, "source") +
             (preview.rows ? ", " + what + "," : "");
    lines.push_back(formatv("  skip {0} by {1}", what, describeSkip(cause)));
  }
  if (preview.skipped.empty())
    lines.emplace_back("  skip nothing in advance");
}

static void explainSubplan(const Subplan &subplan, const std::string *strategy,
                           std::vector<std::string> &lines) {
  std::string line = formatv("select from '{0}'", subplan.tableNames[0]);
  if (const std::optional<Grouping> &grouping = subplan.grouping) {
    line = formatv("fold '{0}'", subplan.tableNames[0]);
    if (!grouping->keys.empty())
      line += " by " + listColumns(subplan, grouping->keys);
    line += ": " + llvm::join(llvm::map_range(grouping->slots,
                                              std::mem_fn(&Slot::description)),
                              ", ");
  }
  lines.push_back(line);
  for (const RuntimeColumn &column : subplan.columns)
    if (column.kind == RuntimeColumn::Kind::Link) {
      const RuntimeColumn &target = subplan.columns[column.operands[1]];
      lines.push_back(formatv(
          "  join '{0}' on {1} = {2}", subplan.tableNames[target.domain],
          subplan.columns[column.operands[0]].description, target.description));
    }
  if (strategy && !strategy->empty())
    lines.push_back("  " + *strategy);
  if (subplan.grouping && !subplan.grouping->sets.empty())
    lines.push_back("  roll up to " +
                    countOf(subplan.grouping->sets.size(), "set") + " of keys");
  for (const RuntimeColumn *summary : subplan.getSummaries())
    lines.push_back("  summarize as " + summary->description);
}

std::vector<std::string>
segfold::explainProgram(const Program &program, const ScanPreview &preview,
                        llvm::ArrayRef<ViewUse> views) {
  std::vector<std::string> lines;
  for (const auto &[name, stores, rows] : views)
    lines.push_back(formatv("use the view '{0}' for {1} of {2}", name,
                            countOf(rows, "row"), countOf(stores, "store")));
  explainScan(program.tables[0], preview, lines);
  std::vector<unsigned> bases = program.getBaseSubplans();
  for (auto [index, subplan] : llvm::enumerate(program.subplans)) {
    size_t base = llvm::find(bases, index) - bases.begin();
    explainSubplan(subplan,
                   base < preview.strategies.size() ? &preview.strategies[base]
                                                    : nullptr,
                   lines);
  }
  llvm::transform(lines, lines.begin(), hideSecrets);
  return lines;
}
