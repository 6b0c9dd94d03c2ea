// Writes and reads the JSON in a store's files.

#include "Store/Metadata.h"

#include "Columns/Types.h"
#include "Support/Json.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/type.h>

using namespace segfold;

namespace json = llvm::json;

std::string StoreSchema::str() const {
  json::Array columns;
  for (auto [name, type] : llvm::zip_equal(names, types))
    columns.push_back(
        json::Object{{"name", toJson(name)}, {"type", toJson(type.str())}});
  json::Object contents{{"columns", std::move(columns)}};
  if (!folderKeys.empty())
    contents["folder_keys"] = json::Array(llvm::map_range(folderKeys, toJson));
  return seal(kStoreFormat, std::move(contents));
}

StoreSchema StoreSchema::parse(std::string_view text,
                               std::string_view subject) {
  json::Value contents = unseal(text, kStoreFormat, subject);
  JsonReader root(contents, subject);
  StoreSchema schema;
  for (JsonReader column : root["columns"].getArray()) {
    schema.names.push_back(column["name"].getText());
    schema.types.push_back(column["type"].getType());
  }
  if (root.has("folder_keys"))
    schema.folderKeys = root["folder_keys"].getTexts();
  root.expect(!schema.names.empty(), "at least one column");
  return schema;
}

static std::shared_ptr<arrow::Schema> getSchema(const StoreSchema &schema,
                                                unsigned leastScale) {
  arrow::FieldVector fields;
  for (auto [name, logical] : llvm::zip_equal(schema.names, schema.types)) {
    ColumnType type = logical;
    if (type.kind == ColumnType::Kind::Time ||
        type.kind == ColumnType::Kind::Timestamp)
      type.scale = std::max(type.scale, leastScale);
    fields.push_back(arrow::field(name, type.kind == ColumnType::Kind::Text
                                            ? arrow::utf8()
                                        : type.isBytes() ? arrow::binary()
                                                         : getArrowType(type)));
  }
  return arrow::schema(fields);
}

std::shared_ptr<arrow::Schema> StoreSchema::getStored() const {
  return getSchema(*this, 3);
}
std::shared_ptr<arrow::Schema> StoreSchema::getLogical() const {
  return getSchema(*this, 0);
}

const Footer::Append *Footer::findAppend(const std::string &key) const {
  auto found = std::ranges::find(appends, key, &Append::key);
  return found == appends.end() ? nullptr : &*found;
}

std::string Footer::str() const {
  json::Array members, keys, digests;
  for (const Append &append : appends) {
    keys.push_back(append.key);
    digests.push_back(append.digest);
  }
  for (const Member &member : segments)
    members.push_back(json::Array{member.id, member.rows});
  return seal(kStoreFormat,
              json::Object{{"id", id},
                           {"rows", rows},
                           {"bytes", bytes},
                           {"segments", std::move(members)},
                           {"appends", std::move(keys)},
                           {"digests", std::move(digests)},
                           {"parted_by",
                            json::Array(llvm::map_range(partedBy, toJson))}});
}

Footer Footer::parse(std::string_view text, std::string_view subject) {
  json::Value contents = unseal(text, kStoreFormat, subject);
  JsonReader root(contents, subject);
  Footer footer{root["id"].getText(), root["rows"].getCount(),
                root["bytes"].getCount()};
  uint64_t rows = 0;
  for (JsonReader member : root["segments"].getArray()) {
    footer.segments.push_back(
        {member.at(0).getText(), member.at(1).getCount()});
    rows = llvm::SaturatingAdd(rows, footer.segments.back().rows);
  }
  root.expect(footer.segments.empty() || rows == footer.rows,
              "as many rows as its segments have");
  for (const auto &[index, key] : llvm::enumerate(root["appends"].getTexts()))
    footer.appends.push_back(
        {key, root.has("digests") ? root["digests"].at(index).getText() : ""});
  footer.partedBy = root["parted_by"].getTexts();
  return footer;
}
