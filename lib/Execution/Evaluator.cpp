// Provides a subplan's columns for one batch after another.

#include "Execution/Evaluator.h"

#include "Grouping/Deviations.h"
#include "Grouping/Mean.h"

#include <arrow/type.h>

using namespace segfold;

Evaluator::Evaluator(const Execution &execution, unsigned domain,
                     const Forecast &forecast)
    : execution(execution), subplan(execution.subplan), domain(domain),
      forecast(forecast), requested(subplan.getStoredColumns(domain)) {}

void Evaluator::setBatch(const Batch &next, llvm::ArrayRef<size_t> places) {
  batch = {.rows = next.rows, .kept = next.kept, .number = next.number};
  columns.assign(subplan.columns.size(), {});
  outputs.clear();
  for (auto [request, index] : llvm::enumerate(requested))
    columns[index] = next.columns[places.empty() ? request : places[request]];
}

void Evaluator::keepRows(RowNumbers rows) {
  // Past this, work on each label would cost more than work on each row.
  constexpr int64_t kLabelsPerRow = 16, kFewLabels = 1 << 12;
  Batch kept{std::ssize(rows)};
  arrow::MemoryPool *pool = execution.pool;
  for (unsigned index : requested) {
    Column &column = kept.columns.emplace_back(columns[index]);
    if (!column.codes.empty() && !column.values->isWholeDictionary &&
        column.values->getLength() >
            std::max(kLabelsPerRow * kept.rows, kFewLabels))
      column = {std::make_shared<Values>(takeRows(column, rows, pool), pool)};
    else
      column.getRows() = pickRows(column.getRows(), rows, pool);
  }
  setBatch(kept);
}

void Evaluator::setGroups(const Groups &all) {
  setBatch({all.count});
  groups = &all;
}

const Column &Evaluator::get(unsigned index) {
  if (subplan.columns[index].domain != domain)
    return execution.prepared[index].column;
  if (!columns[index].values)
    columns[index] = derive(index);
  return columns[index];
}

const Column &Evaluator::getToPick(unsigned index) {
  const RuntimeColumn &column = subplan.columns[index];
  return column.kind == RuntimeColumn::Kind::Label
             ? groups->labels[column.index]
             : get(index);
}

Column Evaluator::broadcast(unsigned index) {
  auto makeZeros = [&] {
    BufferPtr bytes = allocatePadded(batch.rows, execution.pool);
    std::fill_n(bytes->mutable_data(), bytes->size(), 0);
    return std::make_shared<Values>(
        arrow::ArrayData::Make(arrow::uint8(), batch.rows, {nullptr, bytes}, 0),
        Range{0, 0}, execution.pool);
  };
  return {execution.prepared[index].constant,
          {zeros.get(batch.rows, makeZeros)}};
}

/// Whether a row has a value in each operand, and none in the result.
static bool losesValues(llvm::ArrayRef<Column> operands, const Column &result,
                        arrow::MemoryPool *pool) {
  PooledArray<uint32_t> all =
      listRows(result.getRows()->getLength(), nullptr, pool);
  Positions results(result, all, pool);
  std::vector<Positions> given;
  for (const Column &operand : operands)
    given.emplace_back(operand, all, pool);
  return llvm::any_of(all, [&](uint32_t row) {
    return !results.isValid(row) &&
           llvm::all_of(given,
                        [&](const Positions &own) { return own.isValid(row); });
  });
}

Column Evaluator::call(unsigned index) {
  const RuntimeColumn &column = subplan.columns[index];
  std::vector<Column> operands;
  for (unsigned operand : column.operands)
    operands.push_back(get(operand));
  Column result =
      functions
          .try_emplace(index, column.call, execution.prepared[index].function,
                       execution.pool)
          .first->second.apply(operands);
  // All the rows of a joined table count as selected.
  const ScalarFunction &function = *column.call.function;
  if (domain && domain != kGroupDomain &&
      function.nulls == NullRule::AlsoOverflow &&
      losesValues(operands, result, execution.pool))
    throw Error(ErrorCode::Overflow,
                describeFailure(column.description, function.failure));
  return result;
}

Column Evaluator::link(unsigned index) {
  const Execution::Prepared &ready = execution.prepared[index];
  unsigned key = subplan.columns[index].operands[0];
  if (!batch.kept || ready.indexId.empty() || !get(key).codes.empty() ||
      subplan.columns[key].kind != RuntimeColumn::Kind::Stored) {
    const Column &keys = get(key);
    auto find = [&] {
      return std::make_shared<Values>(
          ready.index->find(*keys.values, execution.pool), execution.pool);
    };
    return {links[index].get(keys.values, find), keys.codes};
  }

  auto find = [&] {
    arrow::MemoryPool *pool = arrow::default_memory_pool();
    return Column{std::make_shared<Values>(
        ready.index->find(*get(key).values, pool), pool)};
  };
  return *batch.kept->get<Column>("link " + subplan.columns[key].name,
                                  batch.number, find, ready.indexId);
}

Column Evaluator::derive(unsigned index) {
  const RuntimeColumn &column = subplan.columns[index];
  auto wrap = [&](const Data &data) {
    return Column{std::make_shared<Values>(data, execution.pool)};
  };
  switch (column.kind) {
  case RuntimeColumn::Kind::Stored:
    llvm_unreachable("the batch has every column");
  case RuntimeColumn::Kind::Summary:
    llvm_unreachable("the result takes it");
  case RuntimeColumn::Kind::Constant:
    return broadcast(index);
  case RuntimeColumn::Kind::Link:
    return link(index);
  case RuntimeColumn::Kind::Gather: {
    const Column &source = get(column.operands[0]),
                 &rows = get(column.operands[1]);
    Column gathered{source.values, rows.codes};
    gathered.codes.push_back(rows.values);
    gathered.codes.append(source.codes);
    return gathered;
  }
  case RuntimeColumn::Kind::Call:
    return call(index);
  case RuntimeColumn::Kind::Mean:
    return wrap(
        computeMeans(*subplan.grouping, column, *groups, execution.pool));
  case RuntimeColumn::Kind::Statistic:
    return wrap(
        computeStatistics(*subplan.grouping, column, *groups, execution.pool));
  case RuntimeColumn::Kind::Label:
    // Under the codes may lie far more labels than these groups have.
    return wrap(makePlain(groups->labels[column.index], execution.pool));
  case RuntimeColumn::Kind::Computed:
    break;
  }
  return wrap(run(column.stage)[column.index]);
}

ColumnList Evaluator::getInputs(unsigned stage) {
  ColumnList inputs;
  for (unsigned input : subplan.stages[stage].inputs)
    inputs.push_back(get(input));
  return inputs;
}

const std::vector<Data> &Evaluator::run(unsigned stage) {
  if (auto found = outputs.find(stage); found != outputs.end())
    return found->second;
  StageCall &call =
      calls.try_emplace(stage, execution, stage, forecast).first->second;
  return outputs[stage] = call.run(batch.rows, getInputs(stage), groups);
}

void Evaluator::runChecks() {
  for (auto [index, stage] : llvm::enumerate(subplan.stages))
    if (stage.domain == domain && !stage.checks.empty())
      run(index);
}
