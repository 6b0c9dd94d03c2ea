// Reads and writes the JSON in segfold's own files.

#include "Support/Json.h"

#include "Support/Fail.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace segfold;

constexpr StringLiteral kContents = ",\"contents\":";

json::Value segfold::toJson(StringRef text) {
  if (json::isUTF8(text))
    return text.str();
  return json::Object{{"hex", toHex(text)}};
}

static std::string getHeader(int64_t format, StringRef contents) {
  return formatv("{{\"format\":{0},\"checksum\":\"{1:x-16}\"", format,
                 xxh3_64bits(contents));
}

std::string segfold::seal(int64_t format, json::Value contents) {
  std::string text = formatv("{0}", contents);
  return getHeader(format, text) + kContents.str() + text + "}";
}

/// LLVM's parser recurses once for each bracket.
static bool isShallow(StringRef text) {
  int depth = 0;
  for (size_t i = 0; i < text.size() && depth < 16; ++i) {
    depth +=
        (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
    if (text[i] == '"')
      while (++i < text.size() && text[i] != '"')
        i += text[i] == '\\';
  }
  return depth < 16;
}

json::Value segfold::unseal(std::string_view text, int64_t format,
                            std::string_view subject, int64_t *actual) {
  auto [header, contents] = StringRef(text).rtrim().split(kContents);
  StringRef rest = text;
  int64_t found = 0;
  if (rest.consume_front("{\"format\":") && !rest.consumeInteger(10, found) &&
      found > format)
    fail(ErrorCode::Unsupported,
         "{0} has format version {1}, and this segfold reads up to {2}; use a "
         "newer one",
         subject, found, format);
  if (!contents.consume_back("}") || header != getHeader(found, contents) ||
      found < 1 || !isShallow(contents))
    fail(ErrorCode::Corrupt, "{0} is damaged: its metadata fails its checksum",
         subject);
  Expected<json::Value> parsed = json::parse(contents);
  if (!parsed)
    fail(ErrorCode::Corrupt, "{0} is damaged: {1}", subject,
         toString(parsed.takeError()));
  if (actual)
    *actual = found;
  return std::move(*parsed);
}

void JsonReader::expect(bool holds, StringRef what) const {
  if (!holds)
    fail(ErrorCode::Corrupt, "{0} is damaged: expected {1} in '{2}'", subject,
         what, field);
}

bool JsonReader::has(StringRef key) const {
  return value->getAsObject() && value->getAsObject()->get(key);
}

JsonReader JsonReader::operator[](StringRef key) const {
  if (!has(key))
    expect(false, "'" + key.str() + "'");
  return {*value->getAsObject()->get(key), subject, key};
}

JsonReader JsonReader::at(size_t index) const {
  expect(value->getAsArray() && index < value->getAsArray()->size(),
         "a longer list");
  return {(*value->getAsArray())[index], subject, field};
}

std::vector<JsonReader> JsonReader::getArray() const {
  expect(value->getAsArray(), "a list");
  std::vector<JsonReader> items;
  for (const json::Value &item : *value->getAsArray())
    items.emplace_back(item, subject, field);
  return items;
}

std::string JsonReader::getText() const {
  if (std::optional<StringRef> text = value->getAsString())
    return text->str();
  std::string bytes;
  expect(has("hex") && tryGetFromHex((*this)["hex"].getText(), bytes), "text");
  return bytes;
}

std::vector<std::string> JsonReader::getTexts() const {
  std::vector<std::string> texts;
  for (const JsonReader &item : getArray())
    texts.push_back(item.getText());
  return texts;
}

ColumnType JsonReader::getType() const {
  std::optional<ColumnType> type = ColumnType::parse(getText());
  expect(type.has_value(), "a column's type");
  return type.value_or(ColumnType());
}

bool JsonReader::getFlag() const {
  expect(value->kind() == json::Value::Boolean, "true or false");
  return value->getAsBoolean() == true;
}

int64_t JsonReader::getInteger() const {
  expect(value->getAsInteger().has_value(), "an integer");
  return value->getAsInteger().value_or(0);
}

uint64_t JsonReader::getCount(uint64_t end) const {
  auto count = static_cast<uint64_t>(getInteger());
  expect(count < end, "a smaller number");
  return count;
}
