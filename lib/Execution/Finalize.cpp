// Runs the result stage, and then filters, sorts and cuts with Arrow's kernels.

#include "Execution/Finalize.h"

#include "Columns/ArrowErrors.h"
#include "Execution/Evaluator.h"

#include <arrow/api.h>
#include <arrow/compute/api.h>

using namespace segfold;

namespace compute = arrow::compute;
using arrow::Datum;

/// Returns the rows in the plan's order. Arrow puts NaN beside null whatever
/// the direction, so each gets a sort key of its own.
static Datum sort(llvm::ArrayRef<Program::Order> order,
                  llvm::ArrayRef<Datum> columns,
                  compute::ExecContext &context) {
  arrow::FieldVector fields;
  arrow::ArrayDataVector keys;
  compute::SortOptions options;
  auto addKey = [&](const Datum &key, bool isDescending) {
    options.sort_keys.emplace_back(
        arrow::FieldRef(static_cast<int>(keys.size())),
        isDescending ? compute::SortOrder::Descending
                     : compute::SortOrder::Ascending);
    fields.push_back(arrow::field("", key.type()));
    keys.push_back(key.array());
  };
  for (auto [term, column] : llvm::zip_equal(order, columns)) {
    if (column.null_count())
      addKey(check(compute::IsValid(column, &context)), !term.nullsFirst);
    if (arrow::is_floating(column.type()->id()))
      addKey(check(compute::IsNan(column, &context)), term.isDescending);
    addKey(column, term.isDescending);
  }
  auto batch = arrow::RecordBatch::Make(arrow::schema(fields),
                                        columns[0].length(), keys);
  return check(compute::SortIndices(Datum(batch), options, &context));
}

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

std::shared_ptr<arrow::Table> segfold::finalize(const Execution &execution,
                                                const Groups &groups) {
  const Program &program = execution.program;
  compute::ExecContext context(execution.pool);
  Evaluator evaluator(execution, kGroupDomain);
  evaluator.setGroups(groups);
  if (!program.stages[Program::kResultStage].checks.empty())
    evaluator.run(Program::kResultStage);

  auto getKept = [&](unsigned supply) -> Datum {
    Datum column = evaluator.get(supply).values->data;
    if (!program.having)
      return column;
    return check(compute::Filter(column,
                                 evaluator.get(*program.having).values->data,
                                 compute::FilterOptions::Defaults(), &context));
  };
  auto cut = [&](const Datum &column) -> Datum {
    if (!program.limit ||
        *program.limit >= static_cast<uint64_t>(column.length()))
      return column;
    return column.array()->Slice(0, static_cast<int64_t>(*program.limit));
  };
  std::vector<Datum> sortKeys;
  for (const Program::Order &term : program.order)
    sortKeys.push_back(getKept(term.supply));
  Datum rows =
      sortKeys.empty() ? Datum() : cut(sort(program.order, sortKeys, context));

  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (const auto &[name, supply] : program.outputs) {
    Datum column =
        sortKeys.empty()
            ? cut(getKept(supply))
            : check(compute::Take(getKept(supply), rows,
                                  arrow::compute::TakeOptions(), &context));
    columns.push_back(preferShortOffsets(column, context).make_array());
    fields.push_back(arrow::field(name, columns.back()->type()));
  }
  return arrow::Table::Make(arrow::schema(fields), columns);
}
