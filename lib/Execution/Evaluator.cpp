// Supplies a program's columns for one batch after another.

#include "Execution/Evaluator.h"

#include "Columns/Types.h"
#include "Functions/Calendar.h"
#include "Grouping/Mean.h"

#include <arrow/api.h>

using namespace segfold;

Evaluator::Evaluator(const Execution &execution, unsigned domain)
    : execution(execution), program(execution.program), domain(domain),
      requested(execution.getRequests(domain).second),
      applied(program.supplies.size()) {}

void Evaluator::setBatch(Batch next) {
  batch = std::move(next);
  columns.assign(program.supplies.size(), {});
  outputs.clear();
  for (auto [supply, column] : llvm::zip_equal(requested, batch.columns))
    columns[supply] = column;
}

void Evaluator::setGroups(const Groups &all) {
  setBatch({all.count});
  groups = &all;
}

const Column &Evaluator::get(unsigned supply) {
  if (program.supplies[supply].domain != domain)
    return execution.prepared[supply].column;
  if (!columns[supply].values)
    columns[supply] = derive(supply);
  return columns[supply];
}

/// Applies a function that keeps nulls to the values of the first operand.
Column
Evaluator::applyToValues(unsigned supply,
                         llvm::function_ref<Data(const Values &)> apply) {
  const Column &operand = get(program.supplies[supply].operands[0]);
  auto make = [&] {
    return std::make_shared<Values>(apply(*operand.values), execution.pool);
  };
  return {applied[supply].get(operand.values, make), operand.codes};
}

Column Evaluator::link(unsigned supply) {
  const Execution::Prepared &ready = execution.prepared[supply];
  unsigned key = program.supplies[supply].operands[0];
  if (!batch.kept || ready.indexId.empty() || !get(key).codes.empty() ||
      program.supplies[key].kind != Supply::Kind::Column)
    return applyToValues(supply, [&](const Values &keys) {
      return ready.index->find(keys, execution.pool);
    });

  auto find = [&] {
    arrow::MemoryPool *pool = arrow::default_memory_pool();
    return Column{std::make_shared<Values>(
        ready.index->find(*get(key).values, pool), pool)};
  };
  return *batch.kept->get<Column>("link " + program.supplies[key].name,
                                  batch.number, find, ready.indexId);
}

Column Evaluator::derive(unsigned index) {
  const Supply &supply = program.supplies[index];
  auto wrap = [&](const Data &data) {
    return Column{std::make_shared<Values>(data, execution.pool)};
  };
  switch (supply.kind) {
  case Supply::Kind::Column:
    llvm_unreachable("the batch has every column");
  case Supply::Kind::Link:
    return link(index);
  case Supply::Kind::Gather: {
    const Column &source = get(supply.operands[0]),
                 &rows = get(supply.operands[1]);
    Column gathered{source.values, rows.codes};
    gathered.codes.push_back(rows.values);
    gathered.codes.append(source.codes);
    return gathered;
  }
  case Supply::Kind::Match:
    return applyToValues(index, [&](const Values &values) {
      return execution.prepared[index].matcher->test(values);
    });
  case Supply::Kind::Calendar:
    return applyToValues(index, [&](const Values &values) {
      Data results = applyCalendar(supply, values, execution.pool);
      // All the rows of a joined table count as selected.
      if (domain && domain != kGroupDomain &&
          results->GetNullCount() > values.data->GetNullCount())
        failOverflow(supply.description);
      return results;
    });
  case Supply::Kind::Mean:
    return wrap(computeMeans(program, supply, *groups, execution.pool));
  case Supply::Kind::Label:
    return wrap(groups->labels[supply.index]);
  case Supply::Kind::Computed:
    break;
  }
  return wrap(run(supply.stage)[supply.index]);
}

std::vector<StageCall::Input> Evaluator::getInputs(unsigned stage) {
  std::vector<StageCall::Input> inputs;
  for (auto [supply, need] : program.stages[stage].inputs)
    inputs.push_back({get(supply), need});
  return inputs;
}

const std::vector<Data> &Evaluator::run(unsigned stage) {
  if (auto found = outputs.find(stage); found != outputs.end())
    return found->second;
  StageCall &call = calls.try_emplace(stage, execution, stage).first->second;
  call.begin(batch.rows, getInputs(stage), groups);
  call.addExtent({0, static_cast<uint64_t>(batch.rows)});
  std::vector<Data> written;
  for (const ColumnType &type : program.stages[stage].outputs) {
    int64_t bytes = type.getStorage().bits / 8;
    BufferPtr values = bytes ? allocateBytes(bytes * batch.rows, execution.pool)
                             : allocateBits(batch.rows, execution.pool);
    BufferPtr validity = allocateBits(batch.rows, execution.pool);
    call.addBuffer(values->data(), batch.rows);
    call.addBuffer(validity->data(), batch.rows);
    written.push_back(arrow::ArrayData::Make(getArrowType(type), batch.rows,
                                             {validity, values}));
  }
  call.finish();
  return outputs[stage] = std::move(written);
}
