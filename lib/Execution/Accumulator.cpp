// Folds one thread's batches into its groups of one subplan.

#include "Execution/Accumulator.h"

#include <arrow/buffer.h>

using namespace segfold;

/// Runs of this many rows repay a call of the kernel for each.
constexpr uint32_t kRowsPerCall = 256;

/// Returns a forecast for each of a subplan's columns.
static std::vector<ColumnForecast>
spreadForecasts(const Subplan &subplan, llvm::ArrayRef<size_t> places,
                llvm::ArrayRef<ColumnForecast> requested) {
  std::vector<ColumnForecast> columns(subplan.columns.size());
  if (requested.empty())
    return columns;
  for (auto [column, place] :
       llvm::zip_equal(subplan.getStoredColumns(0), places))
    columns[column] = requested[place];
  for (auto [column, derived] : llvm::zip_equal(subplan.columns, columns))
    if (column.kind == RuntimeColumn::Kind::Call)
      derived.hasNulls = columns[column.operands[0]].hasNulls;
  return columns;
}

Accumulator::Accumulator(const ScanTarget &target,
                         llvm::ArrayRef<size_t> places,
                         const Forecast &requested)
    : groups(target.execution->subplan.getKeyTypes(), target.record,
             target.execution->pool, target.execution->options.groupMemory),
      grouping(*target.execution->subplan.grouping), places(places),
      pool(target.execution->pool),
      expected(spreadForecasts(target.execution->subplan, places,
                               requested.columns)),
      forecast{expected, requested.threads},
      evaluator(*target.execution, 0, forecast),
      expandSelection(target.execution->level, pool),
      byRow(*target.execution, grouping.scan, forecast),
      byRun(*target.execution, grouping.scan, forecast) {}

/// Labels that only unselected rows have would cost time and memory.
const uint8_t *Accumulator::findSelected() {
  if (!grouping.selection || !groups.wantsSelection())
    return nullptr;
  selection = expandSelection(evaluator.get(*grouping.selection));
  return selection.codes.empty()
             ? static_cast<const uint8_t *>(selection.values->getLane().values)
             : nullptr;
}

std::vector<uint32_t> Accumulator::findGroups(const KeyRuns &runs,
                                              ColumnList keys) {
  for (Column &key : keys)
    key = runs.pick(key, pool);
  const uint8_t *selected = findSelected();
  BufferPtr counts = selected ? runs.pickAny(selected, pool) : nullptr;
  return groups.getNumbers(
      groups.findOrCreateGroups(keys, counts ? counts->data() : nullptr));
}

void Accumulator::fold(const Batch &batch, Extent rows, uint64_t rowsAhead) {
  forecast.rowsAhead = rowsAhead;
  evaluator.setBatch(batch, places);
  ColumnList keys;
  for (unsigned key : grouping.keys)
    keys.push_back(evaluator.get(key));
  ColumnList inputs = evaluator.getInputs(grouping.scan);

  std::optional<KeyRuns> runs =
      keys.empty() ? std::nullopt : KeyRuns::find(keys);
  foldedRuns = runs && runs->getMeanLength() >= kRowsPerCall;
  if (runs && foldedRuns) {
    byRun.scanRuns(batch.rows, rows, std::move(inputs), *runs,
                   findGroups(*runs, keys), groups);
    return;
  }
  // Shorter runs still spare most of the hashing.
  GroupTable::Addressing addressing =
      runs && groups.hashesRows()
          ? GroupTable::Addressing::of(
                runs->repeat(findGroups(*runs, keys), pool))
          : groups.findOrCreateGroups(keys, findSelected());
  byRow.scan(batch.rows, rows, std::move(inputs), addressing, groups);
}

std::string Accumulator::describeStrategy() const {
  if (grouping.keys.empty())
    return "";
  if (foldedRuns)
    return "fold each run of equal keys at once";
  return groups.hashesRows()
             ? "find the groups by hashing the keys"
             : "find the groups in an array, by the keys' codes";
}
