// Runs the result stage, and then filters, sorts and cuts with Arrow's kernels.

#include "Execution/Finalize.h"

#include "Columns/ArrowErrors.h"
#include "Execution/Evaluator.h"
#include "Execution/Sort.h"

#include <arrow/api.h>
#include <arrow/compute/api.h>

using namespace segfold;

namespace compute = arrow::compute;
using arrow::Datum;

/// Most tools expect the layout with 32-bit offsets.
static Datum preferShortOffsets(const Datum &column,
                                compute::ExecContext &context) {
  arrow::Type::type id = column.type()->id();
  if (!arrow::is_large_binary_like(id) ||
      arrow::LargeBinaryArray(column.array()).total_values_length() > INT32_MAX)
    return column;
  return check(compute::Cast(
      column, id == arrow::Type::LARGE_STRING ? arrow::utf8() : arrow::binary(),
      compute::CastOptions::Unsafe(), &context));
}

static std::shared_ptr<arrow::Table> buildResult(const Execution &execution,
                                                 Evaluator &evaluator) {
  const Subplan &subplan = execution.subplan;
  arrow::MemoryPool *pool = execution.pool;
  compute::ExecContext context(pool);
  evaluator.runChecks();

  auto get = [&](unsigned column) {
    return flattenPlain(evaluator.get(column), subplan.columns[column].type,
                        pool);
  };
  Data having = subplan.having ? get(*subplan.having) : nullptr;
  auto getKept = [&](unsigned column) {
    if (!having)
      return get(column);
    return check(compute::Filter(get(column), having,
                                 compute::FilterOptions::Defaults(), &context))
        .array();
  };
  auto cut = [&](const Data &column) {
    if (!subplan.limit ||
        *subplan.limit >= static_cast<uint64_t>(column->length))
      return column;
    return column->Slice(0, static_cast<int64_t>(*subplan.limit));
  };
  std::vector<Data> sortKeys;
  for (const Subplan::Order &term : subplan.order)
    sortKeys.push_back(getKept(term.column));
  Data rows =
      sortKeys.empty() ? nullptr : cut(sortRows(subplan.order, sortKeys, pool));

  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (const auto &[name, index] : subplan.outputs) {
    Data column =
        rows ? takeRows(getKept(index), rows, pool) : cut(getKept(index));
    columns.push_back(preferShortOffsets(column, context).make_array());
    fields.push_back(arrow::field(name, columns.back()->type()));
  }
  return arrow::Table::Make(arrow::schema(fields), columns);
}

std::shared_ptr<arrow::Table> segfold::finalize(const Execution &execution,
                                                const Groups &groups) {
  Evaluator evaluator(execution, kGroupDomain);
  evaluator.setGroups(groups);
  return buildResult(execution, evaluator);
}

std::shared_ptr<arrow::Table> segfold::project(const Execution &execution,
                                               const Batch &rows) {
  Evaluator evaluator(execution, 0);
  evaluator.setBatch(rows);
  return buildResult(execution, evaluator);
}
