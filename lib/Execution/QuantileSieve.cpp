// Lists the values of a quantile's groups, where that is quicker than counting
// each.

#include "Execution/QuantileSieve.h"

#include "Columns/Hash.h"
#include "Execution/RankedGroups.h"
#include "Grouping/Gather.h"
#include "Sorting/OrderedWords.h"
#include "llvm/ADT/DenseMap.h"

using namespace segfold;

/// To hash and sort a group costs as much as to list so many rows.
constexpr double kListedRowsPerGroup = 40;

bool QuantileSieve::canServe(const Execution &execution) {
  const std::optional<Grouping> &grouping = execution.subplan.grouping;
  return !execution.isForState && grouping && grouping->rankedKey &&
         hasOrderedWords(execution.subplan.getKeyTypes()[*grouping->rankedKey]);
}

static std::vector<ColumnType> getOtherKeyTypes(const Subplan &subplan) {
  std::vector<ColumnType> types = subplan.getKeyTypes();
  types.erase(types.begin() + *subplan.grouping->rankedKey);
  return types;
}

QuantileSieve::QuantileSieve(const Execution &execution,
                             const RecordType &record, size_t sharers,
                             const Forecast &forecast)
    : execution(execution), grouping(*execution.subplan.grouping),
      forecast(forecast), values(grouping.keys[*grouping.rankedKey]),
      arena(std::make_unique<BlockArena>(execution.workspace)),
      lists(std::make_unique<Collector>(getOtherKeyTypes(execution.subplan),
                                        WordList::getRecordType(),
                                        execution.workspace, sharers)),
      scan(execution, grouping.scan, forecast),
      scratch({}, record, execution.workspace) {}

/// This is Chao's estimate of the groups in all rows, from those that a sample
/// has once and twice. It is not misled if some groups are very common.
static double estimateGroups(llvm::ArrayRef<Column> keys, RowNumbers rows,
                             arrow::MemoryPool *pool) {
  constexpr size_t kSampleRows = 1 << 13;
  PooledArray<uint64_t> hashes =
      hashRows(keys, rows.take_front(kSampleRows), pool);
  llvm::DenseMap<uint64_t, unsigned> counts(2 * hashes.size());
  // The map keeps the greatest keys for itself.
  for (uint64_t hash : hashes)
    ++counts[hash / 2];
  auto countSeen = [&](unsigned times) {
    return static_cast<double>(
        llvm::count(llvm::make_second_range(counts), times));
  };
  double once = countSeen(1);
  return counts.size() + once * (once - 1) / (2 * (countSeen(2) + 1));
}

/// The kernel judges the keys and the filter, in which the runtime has only
/// nulls where something overflowed.
void QuantileSieve::checkOverflows(Evaluator &evaluator, Extent extent) {
  if (!execution.subplan.stages[grouping.scan].checks.empty())
    scan.scan(evaluator.getRows(), extent, evaluator.getInputs(grouping.scan),
              {}, scratch);
}

bool QuantileSieve::take(Evaluator &evaluator, Extent extent) {
  if (!lists)
    return false;
  arrow::MemoryPool *pool = execution.pool;
  PooledArray<uint32_t> selected =
      grouping.selection
          ? listTrueRows(evaluator.get(*grouping.selection), pool)
          : listRows(evaluator.getRows(), nullptr, pool);
  RowNumbers rows(std::ranges::lower_bound(selected, extent.lo),
                  std::ranges::lower_bound(selected, extent.hi));
  checkOverflows(evaluator, extent);
  if (rows.empty())
    return true;

  ColumnList keys;
  for (unsigned key : grouping.keys)
    keys.push_back(evaluator.get(key));
  double batches = static_cast<double>(forecast.rowsAhead) /
                   static_cast<double>(extent.hi - extent.lo);
  if (!isChosen && estimateGroups(keys, rows, pool) * kListedRowsPerGroup <
                       (batches + 1) * static_cast<double>(rows.size())) {
    lists.reset();
    return false;
  }
  isChosen = true;
  if (std::ssize(rows) < evaluator.getRows())
    for (Column &key : keys)
      key.getRows() = pickRows(key.getRows(), rows, pool);
  Column value = keys[*grouping.rankedKey];
  keys.erase(keys.begin() + *grouping.rankedKey);
  lists->startBatch(keys, batches / forecast.threads);
  if (value.codes.empty())
    append(keys, *value.values);
  else
    append(keys, Values(makePlain(value, pool), pool));
  lists->finishBatch();
  if (execution.workspace.isFull())
    giveUp();
  return true;
}

void QuantileSieve::append(llvm::ArrayRef<Column> keys, const Values &batch) {
  PooledArray<uint64_t> words = toOrderedWords(
      batch, execution.subplan.columns[values].type, execution.pool);
  const uint8_t *validity = batch.getValidity();
  if (keys.empty() && !validity)
    return static_cast<WordList *>(lists->getRecords())->append(words, *arena);
  std::vector<uint32_t> numbers =
      keys.empty()
          ? std::vector<uint32_t>(words.size())
          : lists->getNumbers(lists->findOrCreateGroups(keys, nullptr));
  auto *all = static_cast<WordList *>(lists->getRecords());
  for (auto [row, number, word] : llvm::enumerate(numbers, words))
    if (isSet(validity, static_cast<int64_t>(row)))
      all[number].append(word, *arena);
    else
      all[number].appendNull();
}

void QuantileSieve::giveUp() {
  std::vector<std::unique_ptr<Collector>> own;
  own.push_back(std::move(lists));
  RecordType record = WordList::getRecordType();
  givenUp = listAllValues(
      execution, gatherGroups(std::move(own), record, execution.workspace));
  arena.reset();
}

GroupParts QuantileSieve::selectGroups(llvm::ArrayRef<QuantileSieve *> all) {
  const Execution &execution = all[0]->execution;
  std::vector<std::unique_ptr<Collector>> collectors;
  for (QuantileSieve *sieve : all)
    collectors.push_back(std::move(sieve->lists));
  RecordType record = WordList::getRecordType();
  return GroupParts::view(
      selectValues(execution, gatherGroups(std::move(collectors), record,
                                           execution.workspace)),
      execution.pool);
}

GroupParts QuantileSieve::takeAllGroups() {
  if (lists)
    giveUp();
  return GroupParts::view(std::move(givenUp), execution.pool);
}
