// Provides a subplan's columns for one batch after another.

#include "Execution/Evaluator.h"

#include "Grouping/Mean.h"

using namespace segfold;

Evaluator::Evaluator(const Execution &execution, unsigned domain,
                     const Forecast &forecast)
    : execution(execution), subplan(execution.subplan), domain(domain),
      forecast(forecast), requested(subplan.getStoredColumns(domain)),
      applied(subplan.columns.size()) {}

void Evaluator::setBatch(const Batch &next, llvm::ArrayRef<size_t> places) {
  batch = {.rows = next.rows, .kept = next.kept, .number = next.number};
  columns.assign(subplan.columns.size(), {});
  outputs.clear();
  for (auto [request, index] : llvm::enumerate(requested))
    columns[index] = next.columns[places.empty() ? request : places[request]];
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

/// Applies a function that keeps nulls to the values of the first operand.
Column
Evaluator::applyToValues(unsigned index,
                         llvm::function_ref<Data(const Values &)> apply) {
  const Column &operand = get(subplan.columns[index].operands[0]);
  auto make = [&] {
    return std::make_shared<Values>(apply(*operand.values), execution.pool);
  };
  return {applied[index].get(operand.values, make), operand.codes};
}

Column Evaluator::link(unsigned index) {
  const Execution::Prepared &ready = execution.prepared[index];
  unsigned key = subplan.columns[index].operands[0];
  if (!batch.kept || ready.indexId.empty() || !get(key).codes.empty() ||
      subplan.columns[key].kind != RuntimeColumn::Kind::Stored)
    return applyToValues(index, [&](const Values &keys) {
      return ready.index->find(keys, execution.pool);
    });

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
    return applyToValues(index, [&](const Values &values) {
      Data results = execution.prepared[index].function(values);
      // All the rows of a joined table count as selected.
      if (domain && domain != kGroupDomain &&
          results->GetNullCount() > values.data->GetNullCount())
        failOverflow(column.description);
      return results;
    });
  case RuntimeColumn::Kind::Mean:
    return wrap(
        computeMeans(*subplan.grouping, column, *groups, execution.pool));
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
