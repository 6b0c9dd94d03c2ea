// Finds the rows that could give a group's least or greatest text.

#include "Execution/PickSieve.h"

#include "Columns/Visit.h"

#include <arrow/type.h>

using namespace segfold;

/// Past this the groups miss the cache, and each has few rows to drop.
constexpr uint64_t kMostSieveBytes = 8 << 20;

std::unique_ptr<PickSieve> PickSieve::create(const Execution &execution) {
  const Subplan &subplan = execution.subplan;
  std::vector<unsigned> keys = subplan.grouping->keys;
  auto findLabel = [&](unsigned index) -> std::optional<unsigned> {
    const RuntimeColumn &column = subplan.columns[index];
    return column.kind == RuntimeColumn::Kind::Label
               ? std::optional(subplan.grouping->keys[column.index])
               : std::nullopt;
  };
  auto isInOrder = [&](const Subplan::Output &output) {
    return std::ranges::count(subplan.order, output.column,
                              &Subplan::Order::column);
  };
  if (execution.isForState || !subplan.grouping->sets.empty() ||
      subplan.having || subplan.offset ||
      subplan.order.size() != 1U + subplan.isDistinct ||
      (!subplan.isDistinct && subplan.limit != 1) ||
      !llvm::all_of(subplan.outputs, isInOrder))
    return nullptr;
  std::optional<unsigned> text = findLabel(subplan.order.back().column);
  if (!text || !subplan.columns[*text].type.isBytes())
    return nullptr;
  // The rest of the order must be a function of just the other keys.
  std::erase(keys, *text);
  const RuntimeColumn &first = subplan.columns[subplan.order[0].column];
  auto isOtherKey = [&](unsigned operand) {
    return llvm::is_contained(keys, findLabel(operand));
  };
  if (subplan.isDistinct && (first.kind != RuntimeColumn::Kind::Call ||
                             !llvm::all_of(first.operands, isOtherKey)))
    return nullptr;
  return std::make_unique<PickSieve>(execution, keys, *text);
}

PickSieve::PickSieve(const Execution &execution, std::vector<unsigned> others,
                     unsigned text)
    : execution(execution), keys(std::move(others)), text(text),
      call{.function = findScalarFunction("tuple"),
           .result = {ColumnType::Kind::Binary}},
      makeTuples(bindFunction(call, execution.pool)),
      tuples(call, makeTuples, execution.pool),
      groups(arrow::large_binary(), execution.pool) {
  for (unsigned key : keys)
    call.operands.push_back({execution.subplan.columns[key].type});
}

/// Gives null for a row with a null key.
Column PickSieve::numberGroups(Evaluator &evaluator) {
  std::vector<Column> columns;
  for (unsigned key : keys)
    columns.push_back(evaluator.get(key));
  Column numbers = tuples.apply(std::move(columns));
  numbers.values = numbered.get(numbers.values, [&] {
    Data codes = groups.insert(*numbers.values);
    return std::make_shared<Values>(
        arrow::ArrayData::Make(
            codes->type, codes->length,
            {copyValidity(*numbers.values->data, execution.pool),
             codes->buffers[1]}),
        execution.pool);
  });
  return numbers;
}

/// Whatever has overflowed is null here. So rows with nulls stay, for the
/// kernel to judge.
std::optional<PooledArray<uint32_t>> PickSieve::findRows(Evaluator &evaluator,
                                                         Extent extent) {
  if (groups.countBytes() + bestBytes + best.size() * sizeof(best[0]) >
      kMostSieveBytes)
    return std::nullopt;
  // Grouping by the codes of a few labels is quicker than comparing them.
  const Column &texts = evaluator.get(text);
  if (!texts.codes.empty() && texts.values->getLength() <= kBatchRows / 4)
    return std::nullopt;
  arrow::MemoryPool *pool = execution.pool;
  PooledArray<uint32_t> rows = listRows(evaluator.getRows(), nullptr, pool);
  std::optional<Values> numbers, selection;
  if (!keys.empty())
    numbers.emplace(makePlain(numberGroups(evaluator), pool), pool);
  if (std::optional<unsigned> mask = execution.subplan.grouping->selection)
    selection.emplace(makePlain(evaluator.get(*mask), pool), pool);
  Values::Lane group = numbers ? numbers->getLane() : Values::Lane(),
               selected = selection ? selection->getLane() : Values::Lane();
  best.resize(std::max<size_t>(groups.size(), 1));

  Positions positions(texts, rows, pool);
  PooledArray<uint32_t> kept(rows.size(), pool);
  size_t count = 0;
  int way = execution.subplan.order.back().isDescending ? -1 : 1;
  visitBytes(*texts.values->data, [&](auto read) {
    for (uint32_t row = extent.lo; row < extent.hi; ++row) {
      bool isKnown = isSet(selected.validity, row);
      if (isKnown && !isSet(static_cast<const uint8_t *>(selected.values), row))
        continue;
      if (isKnown && isSet(group.validity, row) && positions.isValid(row)) {
        std::string_view own = read(positions.numbers[row]);
        std::optional<std::string> &other =
            best[group.values ? static_cast<const uint32_t *>(group.values)[row]
                              : 0];
        if (other && way * std::clamp(own.compare(*other), -1, 1) >= 0)
          continue;
        bestBytes += own.size() - (other ? other->size() : 0);
        other = own;
      }
      kept[count++] = row;
    }
  });
  kept.truncate(count);
  return kept;
}
