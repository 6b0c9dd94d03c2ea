// Infers the types of a text file's columns.

#include "Formats/Text/TextSource.h"

#include "Columns/Types.h"
#include "Formats/Storage/ObjectFile.h"
#include "Formats/Text/TextBlocks.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "Support/Workers.h"

#include <arrow/api.h>
#include <arrow/io/interfaces.h>

using namespace segfold;

using llvm::ArrayRef;

static std::string describeTypes(const CsvOptions &options) {
  std::string text;
  for (const auto &[name, type] : options.types)
    text += llvm::formatv(" '{0}'={1}", name, parseCsvType(type).str());
  return text;
}

TextSource::TextSource(const Location &file,
                       arrow::Compression::type compression,
                       const CsvOptions &options, const std::string &format)
    : FileSource(file, format + describeTypes(options)), options(options),
      compression(compression) {}

std::shared_ptr<arrow::io::InputStream>
TextSource::openStream(arrow::MemoryPool *pool, uint64_t first,
                       std::optional<uint64_t> end) const {
  auto from = static_cast<int64_t>(first),
       to = static_cast<int64_t>(end.value_or(countBytes()));
  return decompress(
      check(arrow::io::RandomAccessFile::GetStream(
          readAhead(openFile(pool), from, to, Reading::PerhapsOnlyStart), from,
          to - from)),
      compression, pool);
}

void TextSource::confirmGuess() {
  if (survey)
    survey->isFinal = true;
}

std::vector<std::string> TextSource::getDeclaredColumns() const {
  std::vector<std::string> names;
  for (const auto &[name, type] : options.types)
    names.push_back(name);
  return names;
}

std::vector<std::string> TextSource::findOpen(TextNotes &notes) const {
  if (!notes.empty() && !notes.back().isWanted) {
    std::vector<std::string> names;
    for (const ColumnNotes &column : notes)
      names.push_back(column.name);
    for (auto [column, declared] :
         llvm::zip_equal(notes, getDeclaredTypes(names, options))) {
      if (column.isWanted)
        continue;
      column.isWanted = !findName(survey->names, column.name).empty();
      if (*column.isWanted && !declared)
        column.inference.emplace();
    }
  }
  std::vector<std::string> open;
  for (const ColumnNotes &column : notes)
    if (column.inference && !column.inference->isSettled() &&
        column.obstacle.empty())
      open.push_back(column.name);
  return open;
}

void TextSource::infer(TextNotes &notes, const TextColumn &values,
                       const arrow::DataType *plainType) const {
  for (ColumnNotes &column : notes)
    if (column.name == values.name && column.inference &&
        !column.inference->isSettled() &&
        !(plainType && column.inference->hasType(*plainType)))
      column.inference->add(values, options);
}

void TextSource::inferBlock(const TextFile &file, const TextBlock &block,
                            TextNotes &notes) const {
  for (auto rows = file.split(block, notes); rows->next();)
    if (std::vector<std::string> open = findOpen(notes); !open.empty())
      for (const TextColumn &column : rows->getColumns(open))
        infer(notes, column);
}

void TextSource::takeSurvey(const SchemaRequest &request) {
  TextNotes &notes = survey.emplace(request.names).notes;
  std::unique_ptr<TextFile> file =
      openText(request.names, arrow::default_memory_pool());
  for (const std::string &name : file->getHeader())
    notes.push_back({name});
  auto isSettled = [&] { return findOpen(notes).empty() && !mayOmitColumns(); };
  if (survey->isFinal = isSettled(); survey->isFinal)
    return;

  std::mutex mutex;
  auto copyNotes = [&] {
    std::lock_guard lock(mutex);
    return notes;
  };
  TextBlocks blocks(*file);
  // Few blocks change anything. One that does waits for those before it, so the
  // outcome is that of reading the file in order.
  auto inferInTurn = [&](const TextBlock &block, size_t number) {
    TextNotes before = copyNotes(), after = before;
    inferBlock(*file, block, after);
    if (after != before) {
      blocks.waitForTurn(number);
      if (TextNotes latest = copyNotes(); latest != before)
        inferBlock(*file, block, after = latest);
      std::lock_guard lock(mutex);
      notes = after;
    }
    std::lock_guard lock(mutex);
    return !isSettled();
  };
  auto poll = [&] {
    if (request.poll)
      request.poll();
  };
  // A file of one block needs no thread, and no guess.
  blocks.forEach([&](const TextBlock &block, size_t number) {
    poll();
    return (!number || !request.mayGuess) && inferInTurn(block, number) &&
           !number;
  });
  if (!blocks.isComplete() && !isSettled()) {
    if (request.mayGuess)
      return;
    auto work = [&](unsigned worker) {
      blocks.forEach([&](const TextBlock &block, size_t number) {
        if (!worker)
          poll();
        return inferInTurn(block, number);
      });
    };
    if (const RunOptions *run = request.options)
      runWorkers(countAllowedThreads(*run), *run, work, poll, [] {});
    else
      work(0);
  }
  survey->isFinal = true;
}

std::shared_ptr<arrow::Schema>
TextSource::getSchema(const SchemaRequest &request) {
  if (!survey || !survey->isFinal || ArrayRef(survey->names) != request.names)
    takeSurvey(request);
  std::vector<std::string> names;
  for (const ColumnNotes &column : survey->notes)
    names.push_back(column.name);
  arrow::FieldVector fields;
  for (const auto &[column, declared] :
       llvm::zip_equal(survey->notes, getDeclaredTypes(names, options)))
    if (!column.obstacle.empty())
      fields.push_back(arrow::field(
          column.name, arrow::struct_({}), /*nullable=*/true,
          arrow::key_value_metadata({kWhyType}, {column.obstacle})));
    else if (declared)
      fields.push_back(arrow::field(column.name, getArrowType(*declared)));
    else
      fields.push_back(column.inference
                           ? column.inference->getField(column.name)
                           : arrow::field(column.name, arrow::utf8()));
  return arrow::schema(fields);
}
