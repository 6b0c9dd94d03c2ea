// Treats the fields of structs as columns.

#include "Columns/Structs.h"

#include "Support/Names.h"

using namespace segfold;

static void addLeaves(const StructField &parent,
                      std::vector<StructField> &leaves) {
  const arrow::DataType &type = *parent.field->type();
  if (type.id() != arrow::Type::STRUCT) {
    if (parent.path.size() > 1)
      leaves.push_back(parent);
    return;
  }
  for (int index = 0; index < type.num_fields(); ++index) {
    const arrow::Field &child = *type.field(index);
    StructField nested{
        child.WithName(parent.field->name() + "." + child.name()), parent.path};
    nested.path.push_back(index);
    addLeaves(nested, leaves);
  }
}

std::vector<StructField>
segfold::listStructFields(const arrow::Schema &schema) {
  std::vector<StructField> leaves;
  for (int column = 0; column < schema.num_fields(); ++column)
    addLeaves({schema.field(column), {column}}, leaves);
  return leaves;
}

std::shared_ptr<arrow::Schema>
segfold::addStructFields(const arrow::Schema &schema) {
  arrow::FieldVector fields = schema.fields();
  std::vector<std::string> columns = schema.field_names();
  for (const StructField &leaf : listStructFields(schema))
    fields.push_back(findName(columns, leaf.field->name()).empty()
                         ? leaf.field
                         : leaf.field->WithName(""));
  return arrow::schema(fields);
}
