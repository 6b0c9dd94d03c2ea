// Puts a state's tables into a record batch of its file.

#include "State/StateParts.h"

#include "Columns/ArrowErrors.h"

#include <arrow/api.h>

using namespace segfold;

std::shared_ptr<arrow::RecordBatch>
segfold::packParts(const arrow::RecordBatchVector &parts) {
  if (parts.size() == 1)
    return parts[0];
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (const std::shared_ptr<arrow::RecordBatch> &part : parts) {
    std::shared_ptr<arrow::StructArray> rows = check(part->ToStructArray());
    auto type = arrow::large_list(rows->type());
    fields.push_back(
        arrow::field("part" + std::to_string(fields.size()), type));
    columns.push_back(std::make_shared<arrow::LargeListArray>(
        type, 1, arrow::Buffer::FromVector<int64_t>({0, rows->length()}),
        rows));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), 1, columns);
}

arrow::RecordBatchVector segfold::unpackParts(const arrow::RecordBatch &batch) {
  if (batch.num_rows() != 1)
    return {};
  arrow::RecordBatchVector parts;
  for (const std::shared_ptr<arrow::Array> &column : batch.columns()) {
    if (column->type_id() != arrow::Type::LARGE_LIST)
      return {};
    auto part = arrow::RecordBatch::FromStructArray(
        static_cast<const arrow::LargeListArray &>(*column).value_slice(0));
    if (!part.ok())
      return {};
    parts.push_back(*part);
  }
  return parts;
}
