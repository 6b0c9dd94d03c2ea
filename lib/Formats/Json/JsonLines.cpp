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

bool JsonPaths::add(llvm::ArrayRef<std::string> names) {
  size_t before = all.size();
  for (StringRef name : names)
    for (bool isPath = name.contains('.'); isPath;
         name = name.rsplit('.').first) {
      all.insert(name.lower());
      isPath = name.contains('.');
    }
  return all.size() > before;
}

JsonLines::JsonLines(const TextBlock &source, TextNotes &keys,
                     const JsonPaths &paths, arrow::MemoryPool *pool)
    : source(source), keys(keys), paths(paths), pool(pool), text(source.text) {
  for (auto [index, key] : llvm::enumerate(keys))
    byName[key.name] = index;
}

void JsonLines::refuse(size_t offset, StringRef got) const {
  fail(ErrorCode::Corrupt,
       "{0}: expected one whole JSON object on each line, got {1}",
       locate(offset), got);
}

std::optional<size_t> JsonLines::findKey(std::optional<size_t> parent,
                                         StringRef quoted, size_t offset) {
  size_t object = parent ? *parent + 1 : 0;
  bySpelling.resize(std::max(bySpelling.size(), object + 1));
  auto [known, isNewSpelling] = bySpelling[object].try_emplace(quoted);
  if (!isNewSpelling)
    return known->second;
  llvm::Expected<std::string> name = llvm::json::parse<std::string>(quoted);
  if (llvm::errorToBool(name.takeError()))
    refuse(offset, "an invalid key");
  if (parent) {
    bool isPart = !StringRef(*name).contains('.') &&
                  !(keys[*parent].kinds & kInRow &&
                    StringRef(keys[*parent].name).contains('.'));
    name->insert(0, keys[*parent].name + ".");
    if (!isPart || !paths.contains(*name))
      return std::nullopt;
  }
  auto [entry, isNew] = byName.try_emplace(*name, keys.size());
  if (isNew && keys.size() == kMaxKeys)
    fail(ErrorCode::Limit, "{0}: expected at most {1} different keys",
         locate(offset), kMaxKeys);
  if (isNew)
    keys.push_back({*name});
  return known->second = entry->second;
}

void JsonLines::noteValue(size_t key, Place place, size_t offset) {
  char first = text[offset];
  if (first == 'n')
    return;
  uint8_t &kinds = keys[key].kinds;
  std::string &obstacle = keys[key].obstacle;
  kinds |= place;
  kinds |= (first == '"'                   ? kString
            : first == 't' || first == 'f' ? kBoolean
            : first == '{' || first == '[' ? kNested
                                           : kNumber);
  bool isMixed = kinds & kBoolean && kinds & (kNumber | kString);
  bool isInBoth = kinds & kInRow && kinds & kInObject;
  if (!(kinds & kNested || isMixed || isInBoth) || !obstacle.empty())
    return;
  hasNewObstacle = true;
  obstacle =
      llvm::formatv("{0}, column '{1}' has {2}", locate(offset), keys[key].name,
                    kinds & kNested ? "a list or an object"
                    : isMixed       ? "both Booleans and other values"
                              : "values both as a key and within an object");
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
  // The keys of the objects that it is in, as far as their own keys are noted.
  llvm::SmallVector<size_t, 4> parents;
  do {
    size_t start = offset++;
    char c = bytes[start];
    requireInLine(start);
    if (c == ' ' || c == '\t' || c == ':')
      continue;
    if (key) {
      noteValue(*key, parents.empty() ? kInRow : kInObject, start);
      if (expectsKey = c == '{' && paths.contains(keys[*key].name); expectsKey)
        parents.push_back(*key);
      key.reset();
    }
    if (c == '"') {
      for (; bytes[offset] != '"'; ++offset)
        requireInLine(offset += bytes[offset] == '\\');
      ++offset;
      if (std::exchange(expectsKey, false))
        key = findKey(parents.empty() ? std::nullopt
                                      : std::optional(parents.back()),
                      {bytes + start, offset - start}, start);
    } else if (c == ',') {
      expectsKey = depth == parents.size() + 1;
    } else if (c == '}' && !parents.empty() && depth == parents.size() + 1) {
      parents.pop_back();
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

/// Adds a field within the structs that `path` names, unless it is there.
static void addJsonField(arrow::FieldVector &fields,
                         llvm::ArrayRef<StringRef> path,
                         std::shared_ptr<arrow::DataType> type) {
  auto found = llvm::find_if(
      fields, [&](const auto &field) { return field->name() == path[0]; });
  if (path.size() > 1) {
    arrow::FieldVector inner = found == fields.end()
                                   ? arrow::FieldVector()
                                   : (*found)->type()->fields();
    addJsonField(inner, path.drop_front(), type);
    type = arrow::struct_(inner);
  }
  *(found == fields.end() ? fields.emplace(found) : found) =
      arrow::field(path[0].str(), type);
}

std::vector<TextColumn>
JsonLines::getColumns(llvm::ArrayRef<std::string> wanted) {
  std::vector<TextColumn> columns;
  std::vector<llvm::SmallVector<StringRef>> places;
  arrow::FieldVector fields;
  for (const std::string &name : wanted) {
    auto found = byName.find(name);
    ColumnNotes state =
        found == byName.end() ? ColumnNotes() : keys[found->second];
    if (!state.obstacle.empty())
      fail(ErrorCode::SchemaMismatch, "{0}", state.obstacle);
    StringRef(name).split(places.emplace_back(), '.',
                          state.kinds & kInObject ? -1 : 0);
    // Only for a decimal does the parser take both numbers and strings.
    addJsonField(fields, places.back(),
                 state.kinds & kBoolean ? arrow::boolean()
                                        : arrow::decimal128(38, 0));
    columns.push_back(
        {.name = name,
         .fields = std::vector<StringRef>(rowOffsets.size()),
         .locateLine = [this](size_t row) { return locate(rowOffsets[row]); },
         .hasStrings = (state.kinds & kString) != 0});
  }

  arrow::json::ParseOptions options;
  options.explicit_schema = arrow::schema(fields);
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
  for (auto [column, path] : llvm::zip_equal(columns, places)) {
    std::shared_ptr<arrow::Array> values = parsed;
    for (StringRef key : path)
      values = static_cast<const arrow::StructArray &>(*values).GetFieldByName(
          key.str());
    listFields(*values, column.fields);
  }
  return columns;
}
