// Treats the fields of structs as columns.

#ifndef SEGFOLD_COLUMNS_STRUCTS_H
#define SEGFOLD_COLUMNS_STRUCTS_H

#include <arrow/type.h>

namespace segfold {

struct StructField {
  /// Its name is the whole path, as in `geo.country`.
  std::shared_ptr<arrow::Field> field;
  /// The place of its column, and then of each field within that.
  std::vector<int> path;
};

/// Lists the fields at any depth that are no structs themselves.
std::vector<StructField> listStructFields(const arrow::Schema &schema);

/// Returns the columns, and then those fields. One that has a column's name is
/// left without any.
std::shared_ptr<arrow::Schema> addStructFields(const arrow::Schema &schema);

} // namespace segfold

#endif // SEGFOLD_COLUMNS_STRUCTS_H
