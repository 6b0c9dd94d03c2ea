// A source over Arrow batches in memory.

#include "Tables/MemorySource.h"

#include "Columns/ArrowErrors.h"
#include "Tables/Concatenate.h"
#include "Tables/ShareLabels.h"

#include <arrow/api.h>

using namespace segfold;

MemorySource::MemorySource(arrow::RecordBatchReader &stream,
                           SourceIdentity identity, bool keepsColumns)
    : Source(std::move(identity)), schema(stream.schema()),
      kept(keepsColumns ? std::make_unique<KeptColumns>() : nullptr) {
  while (auto batch =
             check(stream.Next(), "cannot read the stream", ErrorCode::Io)) {
    for (int64_t first = 0; first < batch->num_rows(); first += kBatchRows)
      pieces.push_back(
          {batch, first, std::min(kBatchRows, batch->num_rows() - first)});
    rows += batch->num_rows();
  }
}

std::shared_ptr<arrow::Table> MemorySource::getTable() const {
  arrow::RecordBatchVector batches;
  for (const Slice &piece : pieces)
    if (!piece.first)
      batches.push_back(piece.batch);
  return check(arrow::Table::FromRecordBatches(schema, batches));
}

namespace segfold {
class MemoryReader : public Reader {
public:
  MemoryReader(const MemorySource &source, const ScanRequest &scan,
               arrow::MemoryPool *pool)
      // What is kept outlives the call that brought the pool.
      : source(source), workspace(scan.workspace),
        pool(source.kept ? arrow::default_memory_pool() : pool),
        loader(*source.schema, scan.columns, source.identity.name, this->pool) {
    if (source.kept)
      for (auto [index, request] : llvm::enumerate(scan.columns))
        kept.push_back(getKept(index, request));
    columns = scan.columns.size();
  }

  size_t countPieces() const override { return source.pieces.size(); }
  Piece describe(size_t piece) const override {
    return {source.pieces[piece].rows};
  }
  ColumnForecast forecast(size_t piece, size_t column) const override {
    const arrow::RecordBatch &batch = *source.pieces[piece].batch;
    return {batch.column_data()[loader.getField(column)]->GetNullCount() > 0};
  }

  void read(size_t piece, llvm::function_ref<void(Batch)> consume) override {
    Batch batch{.rows = source.pieces[piece].rows,
                .kept = source.kept.get(),
                .number = piece};
    batch.columns.reserve(columns);
    for (size_t i = 0; i < columns; ++i)
      batch.columns.push_back(kept.empty() ? load(i, piece)
                                           : (*kept[i])[piece]);
    consume(std::move(batch));
  }

private:
  Column load(size_t request, size_t piece) {
    const auto &[batch, first, rows] = source.pieces[piece];
    int field = loader.getField(request);
    Column column =
        loader.load(request, batch->column(field)->Slice(first, rows));
    // Arrow's own Parquet reader hands on the codes of a damaged file.
    for (auto [index, codes] : llvm::enumerate(column.codes)) {
      int64_t labels = index + 1 < column.codes.size()
                           ? column.codes[index + 1]->getLength()
                           : column.values->getLength();
      if (Range range = codes->getRange();
          !range.isEmpty() && (range.lo < 0 || range.hi >= labels))
        fail(ErrorCode::Corrupt,
             "column '{0}' of {1}: expected dictionary codes below {2}",
             batch->column_name(field), source.identity.name, labels);
    }
    return column;
  }

  using Batches = std::vector<Column>;

  std::shared_ptr<const Batches> getKept(size_t index,
                                         const ColumnRequest &request) {
    bool codesText = request.wantsCodes && request.type.isBytes();
    auto get = [&](bool isCoded, llvm::function_ref<Batches()> make) {
      return source.kept->get<Batches>(
          llvm::formatv("batches {0} {1} {2}", isCoded, request.type.str(),
                        request.name),
          KeptColumns::kWhole, make);
    };
    auto loaded =
        get(codesText, [&] { return loadAll(index, request.type, codesText); });
    if (!request.isOnlyKey || !isSparse(*loaded, request.type))
      return loaded;
    return get(/*isCoded=*/true, [&] {
      return shareLabels(*loaded, request.type, *workspace, pool);
    });
  }

  /// Whether these are numbers with more room between them than rows.
  bool isSparse(const Batches &batches, const ColumnType &type) const {
    if (batches.empty() || !batches[0].codes.empty() || type.isBytes() ||
        type.getStorage().kind == Storage::Kind::Float)
      return false;
    const std::optional<Range> &range = batches[0].values->knownRange;
    return !type.isCountable() ||
           (range &&
            range->getSpan() > std::max<uint64_t>(source.rows, 1 << 17));
  }

  /// Text that has one dictionary needs no new codes.
  Batches loadAll(size_t index, const ColumnType &type, bool wantsCodes) {
    Batches batches;
    for (size_t piece = 0; piece < countPieces(); ++piece)
      batches.push_back(load(index, piece));
    bool isCoded = llvm::all_of(batches, [&](const Column &batch) {
      return !batch.codes.empty() && batch.values == batches[0].values;
    });
    if (wantsCodes && !isCoded)
      return shareLabels(batches, type, *workspace, pool);
    shareRange(batches);
    return batches;
  }

  const MemorySource &source;
  Workspace *workspace;
  arrow::MemoryPool *pool;
  ColumnLoader loader;
  size_t columns;
  std::vector<std::shared_ptr<const Batches>> kept;
};
} // namespace segfold

std::unique_ptr<Reader> MemorySource::open(const ScanRequest &scan,
                                           arrow::MemoryPool *pool) {
  return std::make_unique<MemoryReader>(*this, scan, pool);
}
