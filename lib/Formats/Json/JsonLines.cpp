// Splits a block of JSON lines into columns.

#include "Formats/Json/JsonLines.h"

#include "Columns/ArrowErrors.h"
#include "Formats/Source.h"
#include "llvm/Support/JSON.h"

#include <arrow/api.h>
#include <arrow/json/parser.h>

using namespace segfold;

using llvm::StringRef;

constexpr size_t kMaxKeys = 10'000;

JsonLines::JsonLines(const TextBlock &source, TextNotes &keys,
                     arrow::MemoryPool *pool)
    : source(source), keys(keys), pool(pool), text(source.text) {
  for (auto [index, key] : llvm::enumerate(keys))
    byName[key.name] = index;
}

void JsonLines::refuse(size_t offset, StringRef got) const {
  fail(ErrorCode::Corrupt,
       "{0}: expected one whole JSON object on each line, got {1}",
       locate(offset), got);
}

size_t JsonLines::findKey(StringRef quoted, size_t offset) {
  if (auto found = bySpelling.find(quoted); found != bySpelling.end())
    return found->second;
  llvm::Expected<std::string> name = llvm::json::parse<std::string>(quoted);
  if (llvm::errorToBool(name.takeError()))
    refuse(offset, "an invalid key");
  auto [entry, isNew] = byName.try_emplace(*name, keys.size());
  if (isNew && keys.size() == kMaxKeys)
    fail(ErrorCode::Limit, "{0}: expected at most {1} different keys",
         locate(offset), kMaxKeys);
  if (isNew)
    keys.push_back({*name});
  return bySpelling[quoted] = entry->second;
}

void JsonLines::noteValue(size_t key, size_t offset) {
  char first = text[offset];
  if (first == 'n')
    return;
  uint8_t &kinds = keys[key].kinds;
  std::string &obstacle = keys[key].obstacle;
  kinds |= first == '"'                   ? kString
           : first == 't' || first == 'f' ? kBoolean
           : first == '{' || first == '[' ? kNested
                                          : kNumber;
  bool isMixed = kinds & kBoolean && kinds != kBoolean;
  if (!(kinds & kNested || isMixed) || !obstacle.empty())
    return;
  hasNewObstacle = true;
  obstacle =
      llvm::formatv("{0}, column '{1}' has {2}", locate(offset), keys[key].name,
                    kinds & kNested ? "a list or an object"
                                    : "both Booleans and other values");
}

/// Notes an object's keys, and returns the offset after it. The block ends
/// with a line break, which stops every loop here.
size_t JsonLines::outlineRow(size_t offset) {
  const char *bytes = text.data();
  auto requireInLine = [&](size_t at) {
    if (bytes[at] == '\n' || bytes[at] == '\r')
      refuse(at, "only the start of one");
  };
  size_t depth = 0;
  bool expectsKey = true;
  std::optional<size_t> key;
  do {
    size_t start = offset++;
    char c = bytes[start];
    requireInLine(start);
    if (c == ' ' || c == '\t' || c == ':')
      continue;
    if (key)
      noteValue(*std::exchange(key, std::nullopt), start);
    if (c == '"') {
      for (; bytes[offset] != '"'; ++offset)
        requireInLine(offset += bytes[offset] == '\\');
      ++offset;
      if (std::exchange(expectsKey, false))
        key = findKey({bytes + start, offset - start}, start);
    } else if (c == ',') {
      expectsKey = depth == 1;
    }
    depth += (c == '{' || c == '[') - (c == '}' || c == ']');
  } while (depth);
  return offset;
}

bool JsonLines::next() {
  rowOffsets.clear();
  hasNewObstacle = false;
  text = text.drop_front(blockBytes);
  for (blockBytes = 0; countRows() < kBatchRows;) {
    blockBytes =
        std::min(text.find_first_not_of(" \t\r\n", blockBytes), text.size());
    if (blockBytes == text.size())
      break;
    if (text[blockBytes] != '{')
      refuse(blockBytes, text[blockBytes] == '[' ? "a list" : "other text");
    rowOffsets.push_back(blockBytes);
    blockBytes = outlineRow(blockBytes);
  }
  // It may be no more than a broken value.
  if (hasNewObstacle)
    getColumns({});
  return countRows();
}

static void listFields(const arrow::Array &values,
                       std::vector<StringRef> &fields) {
  if (values.type_id() == arrow::Type::BOOL) {
    const auto &flags = static_cast<const arrow::BooleanArray &>(values);
    for (auto [flag, field] : llvm::zip_equal(flags, fields))
      if (flag)
        field = *flag ? "true" : "false";
    return;
  }
  // The parser leaves numbers as they were written.
  const auto &coded = static_cast<const arrow::DictionaryArray &>(values);
  const auto &texts =
      static_cast<const arrow::StringArray &>(*coded.dictionary());
  const auto &codes = static_cast<const arrow::Int32Array &>(*coded.indices());
  for (auto [code, field] : llvm::zip_equal(codes, fields))
    if (code)
      field = texts.value_length(*code) ? texts.GetView(*code) : "";
}

std::vector<TextColumn>
JsonLines::getColumns(llvm::ArrayRef<std::string> wanted) {
  std::vector<TextColumn> columns;
  arrow::SchemaBuilder schema(arrow::SchemaBuilder::CONFLICT_IGNORE);
  for (const std::string &name : wanted) {
    auto found = byName.find(name);
    ColumnNotes state =
        found == byName.end() ? ColumnNotes() : keys[found->second];
    if (!state.obstacle.empty())
      fail(ErrorCode::SchemaMismatch, "{0}", state.obstacle);
    // Only for a decimal does the parser take both numbers and strings.
    check(schema.AddField(arrow::field(name, state.kinds == kBoolean
                                                 ? arrow::boolean()
                                                 : arrow::decimal128(38, 0))));
    columns.push_back(
        {.name = name,
         .fields = std::vector<StringRef>(rowOffsets.size()),
         .locateLine = [this](size_t row) { return locate(rowOffsets[row]); },
         .hasStrings = (state.kinds & kString) != 0});
  }

  arrow::json::ParseOptions options;
  options.explicit_schema = check(schema.Finish());
  options.unexpected_field_behavior =
      arrow::json::UnexpectedFieldBehavior::Ignore;
  std::unique_ptr<arrow::json::BlockParser> parser;
  check(arrow::json::BlockParser::Make(pool, options, &parser));
  arrow::Status status = parser->Parse(std::make_shared<arrow::Buffer>(
      std::string_view(text.take_front(blockBytes))));
  if (!status.ok())
    // The parser counts rows from the block's start, which would mislead.
    check(status.WithMessage(
              StringRef(status.message()).split(" in row ").first.str()),
          locate(rowOffsets[std::min<size_t>(parser->num_rows(),
                                             rowOffsets.size() - 1)]),
          ErrorCode::Corrupt);
  check(parser->Finish(&parsed));
  const auto &objects = static_cast<const arrow::StructArray &>(*parsed);
  for (TextColumn &column : columns)
    listFields(*objects.GetFieldByName(column.name), column.fields);
  return columns;
}
