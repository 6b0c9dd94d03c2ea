// Finds a CSV file's separator and its header line.

#include "Formats/Csv/CsvHeader.h"

#include "Columns/ArrowErrors.h"
#include "Formats/Csv/CsvQuotes.h"
#include "Formats/Text/CsvValues.h"
#include "Support/Advice.h"
#include "Support/Moments.h"
#include "Support/Names.h"
#include "llvm/ADT/StringExtras.h"

#include <arrow/csv/parser.h>

using namespace segfold;

using llvm::ArrayRef;
using llvm::StringRef;

/// The header is among so many rows at the top.
constexpr size_t kSampleRows = 64;

namespace {
enum class FieldKind { Null, Word, Boolean, Number, Year, Moment };

/// A row that is not empty.
struct Row {
  CsvHeader header;
  /// The offset after it.
  size_t end = 0;
  /// Its fields that are not empty; those that are numbers, dates or times; and
  /// those that are neither that nor a mark for null.
  size_t filled = 0, values = 0, words = 0;
  bool precedesGap = false;
  std::vector<FieldKind> kinds = {};

  size_t getWidth() const { return header.names.size(); }
};

/// The first rows, as one separator splits them.
struct Sample {
  std::vector<Row> rows;
  /// The row that looks like the header.
  size_t header = 0;
  /// The rows below it that have another number of fields.
  size_t misfits = 0;

  bool isTable() const {
    return !rows.empty() && rows[header].getWidth() > 1 &&
           2 * misfits < rows.size() - header;
  }
};
} // namespace

static FieldKind classify(StringRef field, const CsvOptions &options) {
  if (isNullMark(field))
    return FieldKind::Null;
  if (field.equals_insensitive("true") || field.equals_insensitive("false"))
    return FieldKind::Boolean;
  if (llvm::none_of(field, llvm::isDigit))
    return FieldKind::Word;
  llvm::SmallString<32> digits;
  return scanNumber(field, options, digits)       ? FieldKind::Number
         : scanMoment(field, {options.dateOrder}) ? FieldKind::Moment
                                                  : FieldKind::Word;
}

static void addField(Row &row, StringRef field, bool isQuoted,
                     const CsvOptions &options) {
  StringRef name = trimField(field);
  row.header.isPadded |= !isQuoted && name.size() < field.size();
  row.header.names.push_back(name.str());
  row.filled += !name.empty();
  FieldKind kind = row.kinds.emplace_back(classify(name, options));
  if (kind != FieldKind::Null)
    ++(kind >= FieldKind::Number ? row.values : row.words);
}

static std::vector<Row> split(StringRef text, char delimiter,
                              const CsvOptions &options) {
  arrow::csv::ParseOptions syntax = getCsvSyntax(delimiter, options);
  syntax.ignore_empty_lines = false;
  std::vector<Row> rows;
  for (size_t offset = 0; rows.size() < kSampleRows;) {
    arrow::csv::BlockParser parser(syntax, -1, -1, /*max_num_rows=*/1);
    uint32_t size = 0;
    if (!parser.Parse(text.drop_front(offset), &size).ok() ||
        !parser.num_rows())
      break;
    Row row{{delimiter}, offset += size};
    check(parser.VisitLastRow(
        [&](const uint8_t *data, uint32_t length, bool isQuoted) {
          addField(row, llvm::toStringRef({data, length}), isQuoted, options);
          return arrow::Status::OK();
        }));
    if (row.filled)
      rows.push_back(std::move(row));
    else if (!rows.empty())
      rows.back().precedesGap = true;
  }
  return rows;
}

/// Returns the usual number of fields, and how many of them a full row fills.
static std::pair<size_t, size_t> measure(ArrayRef<Row> rows) {
  // A long title could outnumber the rows of a short table.
  std::map<size_t, std::vector<size_t>> fillings;
  size_t width = rows.back().getWidth();
  for (const Row &row : rows)
    fillings[row.getWidth()].push_back(row.filled);
  for (const auto &[other, filled] : fillings)
    if (other > 1 && (width == 1 || filled.size() > fillings[width].size()))
      width = other;
  std::vector<size_t> &filled = fillings[width];
  llvm::sort(filled);
  return {width, filled[filled.size() * 3 / 4]};
}

/// Returns the number of rows above the header: those that are much shorter
/// than the table's, or that an empty line sets apart from it.
static size_t countTitles(ArrayRef<Row> rows) {
  auto [width, full] = measure(rows);
  auto isTitle = [&](size_t index) {
    const Row &row = rows[index];
    size_t below = index + 1;
    while (below < rows.size() && rows[below].getWidth() != width)
      ++below;
    bool precedesHeader = below + 1 < rows.size() &&
                          rows[below].words == width && rows[below + 1].values;
    if (row.getWidth() != width)
      return row.precedesGap || 2 * row.filled <= width || precedesHeader;
    // pandas leaves the names of index columns empty.
    if (!row.header.names.front().empty() && 2 * row.filled <= full)
      return true;
    return precedesHeader && rows[below - 1].precedesGap &&
           !rows[below].precedesGap;
  };
  size_t titles = 0;
  while (titles + 1 < rows.size() && isTitle(titles))
    ++titles;
  return rows[titles].words ? titles : 0;
}

static Sample takeSample(StringRef text, char delimiter,
                         const CsvOptions &options) {
  Sample sample{split(text, delimiter, options)};
  if (sample.rows.empty())
    return sample;
  // With no header to set them apart, short rows are data.
  if (options.header != false)
    sample.header = countTitles(sample.rows);
  for (const Row &row : llvm::drop_begin(sample.rows, sample.header))
    sample.misfits += row.getWidth() != sample.rows[sample.header].getWidth();
  return sample;
}

std::string segfold::getDelimiters(const CsvOptions &options) {
  // Commas also occur in values, so they lose ties between tables.
  return options.delimiter ? std::string(1, options.delimiter) : "\t;|,";
}

/// Returns a sample for each separator, with the likeliest first.
static std::vector<Sample> takeSamples(StringRef text,
                                       const CsvOptions &options) {
  std::vector<Sample> samples;
  for (char delimiter : getDelimiters(options))
    if (Sample sample = takeSample(text, delimiter, options);
        !sample.rows.empty())
      samples.push_back(std::move(sample));
  auto rank = [&](const Sample &sample) -> std::array<size_t, 4> {
    const Row &row = sample.rows[sample.header];
    if (sample.isTable())
      return {0, sample.misfits, row.end, SIZE_MAX - row.getWidth()};
    // Rows that do not fit a header are an error, not a single column.
    return {1, row.getWidth() == 1,
            row.header.delimiter != (options.decimalComma ? ';' : ',')};
  };
  std::ranges::stable_sort(samples, {}, rank);
  return samples;
}

/// Returns the positions in `wanted` of the names that a row has.
static std::vector<size_t> findWanted(const Row &row,
                                      ArrayRef<std::string> wanted) {
  std::vector<size_t> found;
  for (const std::string &name : row.header.names)
    llvm::append_range(found, findName(wanted, name));
  llvm::sort(found);
  found.erase(llvm::unique(found), found.end());
  return found;
}

static std::string nameColumn(size_t index) {
  return "column" + std::to_string(index);
}

static bool isNumberedColumn(StringRef name) {
  return name.consume_front_insensitive("column") && !name.empty() &&
         llvm::all_of(name, llvm::isDigit);
}

/// Whether the names are those that pandas gives to columns that have none.
static bool isNumbering(ArrayRef<std::string> names) {
  return llvm::all_of(
      llvm::enumerate(names.drop_front(names[0].empty())),
      [](auto name) { return name.value() == std::to_string(name.index()); });
}

/// The kinds that tell a name from the values below it. Tables often have a
/// column for each year, and a mark such as `-` for a missing value.
static FieldKind refineKind(const Row &row, size_t column) {
  StringRef field = row.header.names[column];
  if (int year = 0;
      !field.getAsInteger(10, year) && year >= 1900 && year <= 2100)
    return FieldKind::Year;
  return llvm::all_of(field, llvm::isPunct) ? FieldKind::Null
                                            : row.kinds[column];
}

/// Whether the likely header could as well be data: no column sets it apart
/// from the rows below, and in some column it is like them.
static bool resemblesData(const Sample &sample) {
  using enum FieldKind;
  const Row &first = sample.rows[sample.header];
  ArrayRef<std::string> names = first.header.names;
  if (isNumbering(names))
    return false;
  std::vector<const Row *> below;
  for (const Row &row : llvm::drop_begin(sample.rows, sample.header + 1))
    // A repeat of the header may start with a byte-order mark.
    if (row.getWidth() == names.size() &&
        (first.values || !StringRef(row.header.names[0]).ends_with(names[0]) ||
         ArrayRef(row.header.names).drop_front() != names.drop_front()))
      below.push_back(&row);

  bool hasLikeValue = first.values == names.size();
  bool hasWordOverValue = false, hasCommonWord = false;
  for (auto [column, name] : llvm::enumerate(names)) {
    FieldKind kind = refineKind(first, column);
    size_t alike = 0, values = 0, same = 0;
    for (const Row *row : below) {
      FieldKind other = refineKind(*row, column);
      alike += other == kind || (kind == Number && other == Year);
      values += other > Word;
      same += row->header.names[column] == name;
    }
    if (kind == Word && values && !alike)
      return false;
    if (kind == Word) {
      hasWordOverValue |= values != 0;
      hasCommonWord |= same > 1;
    } else if (kind != Null) {
      hasLikeValue |= alike || (below.empty() && kind != Year);
    }
  }
  return hasLikeValue || (hasCommonWord && !hasWordOverValue);
}

static CsvHeader numberColumns(ArrayRef<Sample> samples,
                               ArrayRef<std::string> wanted) {
  CsvHeader header{.delimiter = ',', .isInFile = false};
  if (samples.empty()) {
    // Spark leaves empty files among its parts. They have any column.
    llvm::copy_if(wanted, std::back_inserter(header.names), isNumberedColumn);
    llvm::sort(header.names);
    header.names.erase(llvm::unique(header.names), header.names.end());
    return header;
  }
  const Row &first = samples[0].rows[0];
  header.delimiter = first.header.delimiter;
  for (size_t column = 0; column < first.getWidth(); ++column)
    header.names.push_back(nameColumn(column));
  return header;
}

CsvHeader segfold::takeHeader(TextWindow &text, const CsvOptions &options,
                              ArrayRef<std::string> wanted) {
  std::vector<Sample> samples = takeSamples(text.get(), options);
  bool hasOpenQuote = samples.empty() && text.get().contains('"');
  if (options.header == false && !hasOpenQuote)
    return numberColumns(samples, wanted);
  if (samples.empty())
    fail(ErrorCode::Corrupt, "{0}: expected a header line, got {1}", text.name,
         hasOpenQuote ? "a quote that is left open" : "none");

  const Row *best = &samples[0].rows[samples[0].header];
  std::vector<size_t> yield = findWanted(*best, wanted);
  for (const Sample &sample : samples)
    for (auto [index, row] : llvm::enumerate(sample.rows)) {
      if (yield.size() == wanted.size() ||
          (index > sample.header && row.values))
        continue;
      // A value may happen to equal an alias, so no name is traded for others.
      std::vector<size_t> found = findWanted(row, wanted);
      if (found.size() > yield.size() && std::ranges::includes(found, yield)) {
        best = &row;
        yield = std::move(found);
      }
    }
  if (yield.empty() && !options.header &&
      best->header.names[0].starts_with("{\""))
    fail(ErrorCode::Corrupt,
         "{0}: expected a CSV header, got JSON; JSON lines may have no other "
         "text above them",
         text.locate(best->end, 1));
  if (yield.empty() && !options.header &&
      (resemblesData(samples[0]) || llvm::any_of(wanted, isNumberedColumn)))
    fail(best->values == best->getWidth() ? ErrorCode::Corrupt
                                          : ErrorCode::InvalidArgument,
         "{0}: expected a header line, got one that may be data; pass "
         "{1} if the file has none, which names the columns column0, "
         "column1 and so on, or {2} if that line names them",
         text.locate(best->end, 1),
         advise("--no-header", "csv={'header': False}"),
         advise("--header", "csv={'header': True}"));
  text.take(best->end);
  return best->header;
}
