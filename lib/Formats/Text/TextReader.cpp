// Converts a text file's blocks to batches, on any number of threads.

#include "Columns/Types.h"
#include "Formats/Text/TextBlocks.h"
#include "Formats/Text/TextSource.h"
#include "Support/Names.h"

#include <arrow/api.h>

using namespace segfold;

using llvm::ArrayRef;

namespace segfold {
class TextReader : public Reader {
public:
  TextReader(TextSource &source, const ScanRequest &scan,
             arrow::MemoryPool *pool);

  size_t countPieces() const override { return 1; }
  Piece describe(size_t) const override { return {.isShared = true}; }
  uint64_t countRows(size_t) override;
  void read(size_t, llvm::function_ref<void(Batch)> consume) override;

private:
  /// Without `converts` the batches are marked as skipped.
  void readBlock(const TextBlock &block, bool converts,
                 llvm::function_ref<void(Batch)> consume);
  Batch convert(TextRows &rows, bool converts, TextNotes *notes);

  TextSource &source;
  ArrayRef<ColumnRequest> requests;
  bool isExcluded;
  arrow::MemoryPool *pool;
  /// For each request: its name, that name as the file spells it, and any type
  /// that the options give it.
  std::vector<std::string> asked, names;
  std::vector<std::optional<ColumnType>> declared;
  std::unique_ptr<TextFile> file;
  TextBlocks blocks;
  std::optional<ColumnLoader> loader;
  /// Set for as long as the blocks agree with the source's guess.
  std::atomic<bool> confirmsGuess = false;
};
} // namespace segfold

/// Whether the columns that a query may use have the same types in both.
static bool agree(const TextNotes &before, const TextNotes &after) {
  auto isWanted = [](const ColumnNotes &column) {
    return column.isWanted == true;
  };
  return llvm::all_of_zip(llvm::make_filter_range(before, isWanted),
                          llvm::make_filter_range(after, isWanted),
                          [](const ColumnNotes &a, const ColumnNotes &b) {
                            return a.inference == b.inference &&
                                   a.obstacle == b.obstacle;
                          });
}

TextReader::TextReader(TextSource &source, const ScanRequest &scan,
                       arrow::MemoryPool *pool)
    : source(source), requests(scan.columns), isExcluded(scan.filter.is(false)),
      pool(pool), asked(scan.getNames()), file(source.openText(asked, pool)),
      blocks(*file) {
  if (scan.start.byte)
    file->jump(source.openStream(pool, scan.start.byte), scan.start.line);
  std::vector<std::string> columns = file->getHeader();
  if (source.survey && !source.survey->isFinal)
    // Other names could lead to another header.
    confirmsGuess = source.mayOmitColumns() ||
                    std::ranges::equal(columns, source.survey->notes, {}, {},
                                       &ColumnNotes::name);
  if (source.mayOmitColumns()) {
    columns = source.findColumns(asked, nullptr);
    for (const std::string &name : asked)
      if (findName(columns, name).empty())
        columns.push_back(name);
  }
  arrow::FieldVector fields;
  for (const std::string &name : columns)
    fields.push_back(arrow::field(name, arrow::null()));
  // A missing column is an error even if no row is read.
  loader.emplace(arrow::Schema(fields), requests, source.identity.name, pool);
  auto types = getDeclaredTypes(columns, source.options);
  for (size_t request = 0; request < requests.size(); ++request) {
    names.push_back(columns[loader->getField(request)]);
    declared.push_back(types[loader->getField(request)]);
  }
}

/// With `notes`, it also infers the types that are open there.
Batch TextReader::convert(TextRows &rows, bool converts, TextNotes *notes) {
  Batch batch{.rows = rows.countRows(),
              .skip = converts ? Skip::None : Skip::Values};
  if (!converts && !notes)
    return batch;
  std::vector<std::string> all = converts ? names : std::vector<std::string>();
  std::vector<size_t> open;
  if (notes)
    for (const std::string &name : source.findOpen(*notes))
      if (open.emplace_back(llvm::find(all, name) - all.begin()) == all.size())
        all.push_back(name);
  std::vector<TextColumn> columns = rows.getColumns(all);

  std::vector<std::shared_ptr<arrow::DataType>> plainTypes(all.size());
  for (size_t i = 0; converts && i < requests.size(); ++i) {
    bool isPlain = false;
    std::shared_ptr<arrow::Array> values = columns[i].convert(
        declared[i].value_or(requests[i].type),
        requests[i].isForStore && !declared[i], source.options, pool, &isPlain);
    plainTypes[i] = isPlain ? values->type() : nullptr;
    batch.columns.push_back(loader->load(i, values));
  }
  for (size_t place : open)
    source.infer(*notes, columns[place], plainTypes[place].get());
  return batch;
}

void TextReader::readBlock(const TextBlock &block, bool converts,
                           llvm::function_ref<void(Batch)> consume) {
  bool checks = confirmsGuess && !source.survey->isFinal;
  TextNotes notes = checks ? source.survey->notes : TextNotes();
  for (auto rows = file->split(block, notes); rows->next();)
    if (Batch batch = convert(*rows, converts, checks ? &notes : nullptr);
        batch.rows)
      consume(std::move(batch));
  if (checks && !agree(source.survey->notes, notes))
    confirmsGuess = false;
}

uint64_t TextReader::countRows(size_t) {
  uint64_t count = 0;
  std::unique_ptr<TextFile> again = source.openText(asked, pool);
  while (std::optional<TextBlock> block = again->cut())
    readBlock(*block, /*converts=*/false,
              [&](const Batch &batch) { count += batch.rows; });
  if (confirmsGuess)
    source.survey->isFinal = true;
  return count;
}

void TextReader::read(size_t, llvm::function_ref<void(Batch)> consume) {
  blocks.forEach([&](const TextBlock &block, size_t) {
    readBlock(block, /*converts=*/!isExcluded, consume);
    return true;
  });
  if (blocks.isComplete() && confirmsGuess)
    source.survey->isFinal = true;
}

std::unique_ptr<Reader> TextSource::open(const ScanRequest &scan,
                                         arrow::MemoryPool *pool) {
  return std::make_unique<TextReader>(*this, scan, pool);
}
