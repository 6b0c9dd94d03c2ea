// Folds one thread's batches into its groups of one subplan.

#include "Execution/Accumulator.h"

#include "Columns/Types.h"
#include "Columns/Visit.h"
#include "Grouping/Gather.h"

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
                         llvm::ArrayRef<size_t> places, size_t sharers,
                         const Forecast &requested)
    : target(target), grouping(*target.execution->subplan.grouping),
      places(places), sharers(sharers), pool(target.execution->pool),
      expected(spreadForecasts(target.execution->subplan, places,
                               requested.columns)),
      forecast{expected, requested.threads},
      evaluator(*target.execution, 0, forecast), linkSieve(*target.execution),
      pickSieve(PickSieve::create(*target.execution)),
      expandSelection(target.execution->level, pool),
      byRow(*target.execution, grouping.scan, forecast),
      byRun(*target.execution, grouping.scan, forecast) {
  if (QuantileSieve::canServe(*target.execution))
    quantileSieve.emplace(*target.execution, target.record, sharers, forecast);
}

/// Returns the codes into a dictionary, with null in place of its null label.
static ValuesPtr nullifyCodes(const ValuesPtr &codes, const Values &dictionary,
                              arrow::MemoryPool *pool) {
  const uint8_t *hasLabel = dictionary.getValidity();
  BufferPtr validity = allocateBits(codes->getLength(), pool);
  visitIntegers(codes->getLane(), [&](auto integers) {
    for (int64_t row = 0; row < codes->getLength(); ++row)
      arrow::bit_util::SetBitTo(validity->mutable_data(), row,
                                isSet(hasLabel, integers[row]));
  });
  const arrow::ArrayData &data = *codes->data;
  int64_t width = data.type->byte_width();
  return std::make_shared<Values>(
      arrow::ArrayData::Make(
          data.type, data.length,
          {validity, arrow::SliceBuffer(data.buffers[1], data.offset * width)}),
      pool);
}

ColumnList Accumulator::getKeys() {
  ColumnList keys;
  for (unsigned key : grouping.keys)
    keys.push_back(evaluator.get(key));
  if (!groups) {
    std::vector<ColumnType> types = target.execution->subplan.getKeyTypes();
    for (auto [key, type] : llvm::zip_equal(keys, types))
      if (dictionaries.emplace_back(key.values->isWholeDictionary ? key.values
                                                                  : nullptr))
        type = *getColumnType(*key.codes.back()->data->type);
    groups = std::make_unique<Collector>(std::move(types), target.record,
                                         target.execution->workspace, sharers);
  }
  nullified.resize(keys.size());
  for (auto [key, dictionary, memo] :
       llvm::zip_equal(keys, dictionaries, nullified)) {
    if (!dictionary)
      continue;
    key.values = key.codes.pop_back_val();
    // A row that joins none is in the same group as one that joins a null.
    if (!key.codes.empty() && dictionary->getValidity())
      key.values = memo.get(key.values, [&] {
        return nullifyCodes(key.values, *dictionary, pool);
      });
  }
  return keys;
}

GroupParts Accumulator::gatherFolded(const ScanTarget &target,
                                     llvm::ArrayRef<Accumulator *> all) {
  Workspace &workspace = target.execution->workspace;
  if (all.empty())
    return mergeGroups({}, target.execution->subplan.getKeyTypes(),
                       target.record, workspace);
  std::vector<std::unique_ptr<Collector>> collectors;
  for (Accumulator *accumulator : all)
    collectors.push_back(std::move(accumulator->groups));
  GroupParts parts =
      gatherGroups(std::move(collectors), target.record, workspace);
  parts.read = [readCodes = std::move(parts.read),
                dictionaries = all[0]->dictionaries](
                   size_t part, GroupParts::Consume consume) {
    readCodes(part, [&](Groups groups) {
      for (auto [key, labels] : llvm::zip_equal(groups.labels, dictionaries))
        if (labels)
          key.codes.push_back(std::exchange(key.values, labels));
      consume(groups);
    });
  };
  return parts;
}

GroupParts Accumulator::gather(const ScanTarget &target,
                               llvm::ArrayRef<Accumulator *> all) {
  std::vector<Accumulator *> folding;
  std::vector<QuantileSieve *> sieves;
  for (Accumulator *own : all) {
    if (own->groups)
      folding.push_back(own);
    if (own->quantileSieve && own->quantileSieve->hasRows())
      sieves.push_back(&*own->quantileSieve);
  }
  if (sieves.empty())
    return gatherFolded(target, folding);
  if (folding.empty() &&
      llvm::none_of(sieves, std::mem_fn(&QuantileSieve::hasStopped)))
    return QuantileSieve::selectGroups(sieves);
  std::vector<GroupParts> parts = {gatherFolded(target, folding)};
  for (QuantileSieve *sieve : sieves)
    parts.push_back(sieve->takeAllGroups());
  return mergeGroups(parts, target.execution->subplan.getKeyTypes(),
                     target.record, target.execution->workspace);
}

/// Labels that only unselected rows have would cost time and memory.
const uint8_t *Accumulator::findSelected() {
  if (!grouping.selection || !groups->wantsSelection())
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
  return groups->getNumbers(
      groups->findOrCreateGroups(keys, counts ? counts->data() : nullptr));
}

Extent Accumulator::sift(Extent rows) {
  auto keep = [&](const std::optional<PooledArray<uint32_t>> &kept) {
    if (!kept)
      return;
    evaluator.keepRows(*kept);
    rows = {0, kept->size()};
  };
  keep(linkSieve.findRows(evaluator, rows));
  if (pickSieve)
    keep(pickSieve->findRows(evaluator, rows));
  return rows;
}

void Accumulator::fold(const Batch &batch, Extent rows, uint64_t rowsAhead) {
  forecast.rowsAhead = rowsAhead;
  evaluator.setBatch(batch, places);
  rows = sift(rows);
  if (quantileSieve && quantileSieve->take(evaluator, rows))
    return;
  ColumnList keys = getKeys();
  if (rows.lo == rows.hi)
    return;
  groups->startBatch(keys, static_cast<double>(rowsAhead) / forecast.threads /
                               static_cast<double>(batch.rows));
  ColumnList inputs = evaluator.getInputs(grouping.scan);

  std::optional<KeyRuns> runs =
      keys.empty() ? std::nullopt : KeyRuns::find(keys);
  foldedRuns = runs && runs->getMeanLength() >= kRowsPerCall;
  if (runs && foldedRuns) {
    byRun.scanRuns(evaluator.getRows(), rows, std::move(inputs), *runs,
                   findGroups(*runs, keys), *groups);
  } else {
    // Shorter runs still spare most of the hashing.
    GroupTable::Addressing addressing =
        runs && groups->wantsRuns()
            ? GroupTable::Addressing::of(
                  runs->repeat(findGroups(*runs, keys), pool))
            : groups->findOrCreateGroups(keys, findSelected());
    byRow.scan(evaluator.getRows(), rows, std::move(inputs), addressing,
               *groups);
  }
  groups->finishBatch();
}

std::string Accumulator::describeStrategy() const {
  if (grouping.keys.empty())
    return "";
  if (!groups)
    return quantileSieve->hasRows()
               ? "list each group's values, and select among them"
               : "";
  if (foldedRuns)
    return "fold each run of equal keys at once";
  return groups->hashesRows()
             ? "find the groups by hashing the keys"
             : "find the groups in an array, by the keys' codes";
}
