// Makes a subplan's groups from those of a state. Compiled code computes the
// new labels and filters from the old labels, and raw slots are only copied.

#include "Execution/Regroup.h"

#include "Columns/Visit.h"
#include "Execution/Evaluator.h"
#include "Functions/TimeZone.h"
#include "Support/Fail.h"
#include "Tables/ConstantColumns.h"

using namespace segfold;

std::shared_ptr<const Derivation>
segfold::deriveFromState(const AnalyzedPlan &query, const AnalyzedPlan &state,
                         std::string table,
                         std::vector<std::string> constants) {
  auto findOffset = [](const std::string &zone, int64_t instant) {
    return TimeZone(zone).getOffset(instant);
  };
  return derive(query, state,
                {.table = std::move(table),
                 .constants = std::move(constants),
                 .findOffset = findOffset});
}

static void requireAligned(const Column &starts, const ColumnType &type,
                           const TimeGrid &grid, arrow::MemoryPool *pool) {
  TimeZone zone(grid.zone);
  auto getOffset = [&](Nanoseconds time) {
    return zone.getOffset(
        static_cast<int64_t>(time / kSecond - (time % kSecond < 0)));
  };
  Nanoseconds unit = type.hasTimeUnit() ? kSecond : kWholeDay;
  for (unsigned digit = 0; digit < type.scale; ++digit)
    unit /= 10;
  Values times(makePlain(starts, pool), pool);
  visitIntegers(times.getLane(), [&](auto stored) {
    for (int64_t row = 0; row < times.getLength(); ++row) {
      if (!isSet(times.getLane().validity, row))
        continue;
      Nanoseconds start = unit * stored[row];
      int64_t offset = getOffset(start);
      if (offset != getOffset(start + grid.step - 1) ||
          (start + offset * kSecond - grid.origin) % grid.step)
        fail(ErrorCode::PlanMismatch,
             "the state cannot answer this: some of its buckets of {0} are no "
             "such buckets on the clocks of {1}",
             grid.str(), grid.zone.empty() ? "UTC" : grid.zone);
    }
  });
}

namespace {
/// Regroups one chunk of a state's groups.
struct Regrouper {
  Batch getLabels(const Groups &old) const;
  BufferPtr copySlots(const Groups &old, RowNumbers rows,
                      Evaluator &evaluator) const;
  void operator()(size_t part, GroupParts::Consume consume) const;

  const StateGroups &state;
  const Regrouping &regrouping;
  const Execution &execution;
  const Grouping &from, &grouping;
  /// For each column that the execution reads: a key's place, or a constant.
  std::vector<std::variant<size_t, ValuesPtr>> inputs;
};
} // namespace

Batch Regrouper::getLabels(const Groups &old) const {
  Batch batch{old.count};
  for (const auto &input : inputs)
    batch.columns.push_back(
        std::holds_alternative<size_t>(input)
            ? old.labels[std::get<size_t>(input)]
            : repeat(std::get<ValuesPtr>(input), old.count, execution.pool));
  return batch;
}

BufferPtr Regrouper::copySlots(const Groups &old, RowNumbers rows,
                               Evaluator &evaluator) const {
  BufferPtr records =
      allocateBytes(std::ssize(rows) * grouping.recordBytes, execution.pool);
  for (auto [slot, how] : llvm::zip_equal(grouping.slots, regrouping.slots)) {
    PooledArray<uint32_t> chosen;
    if (how.mask)
      chosen = listTrueRows(
          evaluator.get(execution.subplan.outputs[*how.mask].column),
          execution.pool);
    const uint32_t *next = chosen.begin();
    const uint8_t *slots = old.records->data() + from.slots[how.from].offset;
    uint8_t *into = records->mutable_data() + slot.offset;
    for (uint32_t row : rows) {
      while (next != chosen.end() && *next < row)
        ++next;
      const void *source = slots + size_t{row} * from.recordBytes;
      if (how.mask && (next == chosen.end() || *next != row))
        source = slot.layout.seed.getRawData();
      std::memcpy(into, source, slot.layout.bytes);
      into += grouping.recordBytes;
    }
  }
  return records;
}

void Regrouper::operator()(size_t part, GroupParts::Consume consume) const {
  const Subplan &subplan = execution.subplan;
  arrow::MemoryPool *pool = execution.pool;
  Groups old =
      Groups::view(state.groups[regrouping.base][part].read(pool), pool);
  Evaluator evaluator(execution, 0);
  evaluator.setBatch(getLabels(old));
  for (const auto &[output, grid] : regrouping.alignments) {
    unsigned column = subplan.outputs[output].column;
    requireAligned(evaluator.get(column), subplan.columns[column].type, grid,
                   pool);
  }
  evaluator.runChecks();
  PooledArray<uint32_t> rows =
      subplan.having ? listTrueRows(evaluator.get(*subplan.having), pool)
                     : listRows(old.count, nullptr, pool);
  // The count has no mask, but may come from a slot with a filter of its own.
  if (!grouping.keys.empty()) {
    const uint8_t *counts =
        old.records->data() +
        from.slots[regrouping.slots[grouping.countSlot].from].offset;
    auto isEmpty = [&](uint32_t row) {
      return !arrow::util::SafeLoadAs<uint64_t>(counts +
                                                size_t{row} * from.recordBytes);
    };
    rows.truncate(llvm::remove_if(rows, isEmpty) - rows.begin());
  }
  if (rows.empty())
    return;

  Groups groups{std::ssize(rows), {}, copySlots(old, rows, evaluator)};
  for (const Subplan::Output &key :
       llvm::ArrayRef(subplan.outputs).take_front(grouping.keys.size()))
    groups.labels.push_back({std::make_shared<Values>(
        takeRows(evaluator.get(key.column), rows, pool), pool)});
  consume(groups);
}

GroupParts segfold::regroup(const StateGroups &state,
                            const Regrouping &regrouping,
                            const Execution &execution,
                            const Grouping &grouping) {
  const Program &program = state.plan->program;
  const Grouping &from =
      *program.subplans[program.getBaseSubplans()[regrouping.base]].grouping;
  Regrouper regrouper{state, regrouping, execution, from, grouping, {}};
  for (const ColumnRequest &column : execution.getRequests(0)) {
    size_t key = 0;
    while (key < from.keys.size() && Regrouping::nameKey(key) != column.name)
      ++key;
    if (key < from.keys.size())
      regrouper.inputs.emplace_back(key);
    else
      regrouper.inputs.emplace_back(
          state.source->getFolderValue(column, execution.pool));
  }
  const HeldChunks &chunks = state.groups[regrouping.base];
  return {chunks.size(), countRows(chunks), std::move(regrouper)};
}
