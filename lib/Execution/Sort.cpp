// Orders rows as SQL does, with Arrow's kernels.

#include "Execution/Sort.h"

#include "Columns/ArrowErrors.h"

#include <arrow/api.h>
#include <arrow/compute/api.h>

using namespace segfold;

namespace compute = arrow::compute;
using arrow::Datum;

/// Arrow puts NaN beside null whatever the direction, so each gets a sort key
/// of its own.
Data segfold::sortRows(llvm::ArrayRef<Subplan::Order> order,
                       llvm::ArrayRef<Data> columns, arrow::MemoryPool *pool) {
  compute::ExecContext context(pool);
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
    if (column->GetNullCount())
      addKey(check(compute::IsValid(column, &context)), !term.nullsFirst);
    if (arrow::is_floating(column->type->id()))
      addKey(check(compute::IsNan(column, &context)), term.isDescending);
    addKey(column, term.isDescending);
  }
  auto batch =
      arrow::RecordBatch::Make(arrow::schema(fields), columns[0]->length, keys);
  return check(compute::SortIndices(Datum(batch), options, &context))->data();
}

Data segfold::takeRows(const Data &column, const Data &rows,
                       arrow::MemoryPool *pool) {
  compute::ExecContext context(pool);
  return check(compute::Take(column, rows, compute::TakeOptions(), &context))
      .array();
}
