// Writes and reads the JSON in a store's files.

#include "Store/Metadata.h"

#include "Columns/Types.h"
#include "Support/RandomId.h"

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
  if (added)
    contents["added"] = added;
  json::Array stored;
  for (const auto &[name, query] : views)
    stored.push_back(
        json::Object{{"name", toJson(name)}, {"query", toJson(query)}});
  if (!views.empty())
    contents["views"] = std::move(stored);
  return seal(kStoreFormat, std::move(contents));
}

StoreSchema StoreSchema::parse(std::string_view text,
                               std::string_view subject) {
  StoreSchema schema;
  json::Value contents = unseal(text, kStoreFormat, subject, &schema.format);
  JsonReader root(contents, subject);
  for (JsonReader column : root["columns"].getArray()) {
    schema.names.push_back(column["name"].getText());
    schema.types.push_back(column["type"].getType());
  }
  if (root.has("folder_keys"))
    schema.folderKeys = root["folder_keys"].getTexts();
  root.expect(!schema.names.empty(), "at least one column");
  if (root.has("added"))
    schema.added = root["added"].getCount(schema.names.size());
  if (root.has("views"))
    for (JsonReader view : root["views"].getArray())
      schema.views[view["name"].getText()] = view["query"].getText();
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

bool StoreSchema::startsWith(const StoreSchema &other) const {
  size_t width = other.names.size();
  return llvm::ArrayRef(names).take_front(width).equals(other.names) &&
         llvm::ArrayRef(types).take_front(width).equals(other.types);
}

const Footer::Append *Footer::findAppend(const std::string &key) const {
  auto found = std::ranges::find(appends, key, &Append::key);
  return found == appends.end() ? nullptr : &*found;
}

std::string Footer::str() const {
  json::Array keys, digests;
  for (const Append &append : appends) {
    keys.push_back(append.key);
    digests.push_back(append.digest);
  }
  json::Object contents{
      {"id", id},
      {"rows", rows},
      {"bytes", bytes},
      {"segments", json::Array(llvm::map_range(
                       segments, std::mem_fn(&SegmentSpan::store)))},
      {"appends", std::move(keys)},
      {"digests", std::move(digests)},
      {"parted_by", json::Array(llvm::map_range(partedBy, toJson))}};
  if (history)
    contents["history"] = json::Array{history->offset, history->entries};
  return seal(kStoreFormat, std::move(contents));
}

Footer Footer::parse(std::string_view text, std::string_view subject) {
  json::Value contents = unseal(text, kStoreFormat, subject);
  JsonReader root(contents, subject);
  Footer footer{root["id"].getText(), root["rows"].getCount(),
                root["bytes"].getCount()};
  for (JsonReader stored : root["segments"].getArray()) {
    const SegmentSpan &span =
        footer.segments.emplace_back(SegmentSpan::parse(stored));
    stored.expect(span.isLone() ? isRandomId(span.writer) : root.has("history"),
                  "a segment's id");
  }
  for (const auto &[index, key] : llvm::enumerate(root["appends"].getTexts())) {
    root.expect(isRandomId(key), "an append's key");
    footer.appends.push_back(
        {key, root.has("digests") ? root["digests"].at(index).getText() : ""});
  }
  footer.partedBy = root["parted_by"].getTexts();
  if (root.has("history"))
    footer.history = {.offset = root["history"].at(0).getCount(1ULL << 62),
                      .entries = root["history"].at(1).getCount(1ULL << 56)};
  return footer;
}
