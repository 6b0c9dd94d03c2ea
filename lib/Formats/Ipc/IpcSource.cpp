// Reads Arrow's IPC format: a file by its record batches, a stream as a whole.

#include "Columns/ArrowErrors.h"
#include "Formats/FileSource.h"
#include "Formats/Storage/ObjectFile.h"

#include <arrow/api.h>
#include <arrow/io/api.h>
#include <arrow/ipc/api.h>

#include <numeric>

using namespace segfold;

namespace ipc = arrow::ipc;

namespace {
/// Reads one of the two forms, as the file's first bytes say.
class IpcFile {
public:
  /// No `fields` mean all.
  IpcFile(FilePtr opened, const std::string &name, llvm::ArrayRef<int> fields,
          arrow::MemoryPool *pool)
      : subject("cannot read " + name), input(std::move(opened)),
        size(take(input->GetSize())) {
    options.memory_pool = pool;
    options.use_threads = false;
    options.included_fields = fields;
    options.ensure_alignment = ipc::Alignment::kDataTypeSpecificAlignment;
    if (readBytes(0, 6) == "ARROW1")
      file = take(ipc::RecordBatchFileReader::Open(input, options));
    else
      openStream(0);
  }

  std::shared_ptr<arrow::Schema> getSchema() const {
    return file ? file->schema() : stream->schema();
  }

  /// Returns a stream's next batch, or null after the last.
  std::shared_ptr<arrow::RecordBatch> next();

  template <typename T>
  T take(arrow::Result<T> result) const {
    if (!result.ok())
      check(findFailedRequest(input), subject);
    return check(std::move(result), subject, ErrorCode::Corrupt);
  }

  const std::string subject;
  /// Null for a stream.
  std::shared_ptr<ipc::RecordBatchFileReader> file;

private:
  std::string readBytes(int64_t offset, int64_t count) const {
    return take(input->ReadAt(offset, count))->ToString();
  }
  int64_t getPosition() const { return start + take(bytes->Tell()); }
  void openStream(int64_t offset);

  FilePtr input;
  int64_t size;
  ipc::IpcReadOptions options;
  /// The stream in hand, and where in the file it starts.
  int64_t start = 0;
  std::shared_ptr<arrow::io::InputStream> bytes;
  std::shared_ptr<ipc::RecordBatchStreamReader> stream;
};
} // namespace

void IpcFile::openStream(int64_t offset) {
  start = offset;
  bytes = take(arrow::io::RandomAccessFile::GetStream(
      readAhead(input, start, size, Reading::PerhapsOnlyStart), start,
      size - start));
  stream = take(ipc::RecordBatchStreamReader::Open(bytes, options));
}

/// Arrow stops at the first four zeros, or end mark, whatever follows them.
std::shared_ptr<arrow::RecordBatch> IpcFile::next() {
  constexpr std::string_view kContinuation = "\xFF\xFF\xFF\xFF";
  while (true) {
    int64_t before = getPosition();
    if (auto batch = take(stream->Next()))
      return batch;
    int64_t end = getPosition();
    // Before Arrow 0.15 four zeros were the end mark, and no message began with
    // the continuation.
    bool isZeroed = end - before == 4 && readBytes(start, 4) == kContinuation;
    if (isZeroed || (end < size && readBytes(end, 4) == std::string(4, '\0')))
      fail(ErrorCode::Corrupt,
           "{0}: expected a message or the file's end at byte {1}, got zeros",
           subject, isZeroed ? before : end);
    if (end == size)
      return nullptr;
    // A program that appends to the file starts a new stream each time.
    std::shared_ptr<arrow::Schema> first = stream->schema();
    openStream(end);
    if (!stream->schema()->Equals(*first))
      fail(ErrorCode::SchemaMismatch,
           "{0}: a second stream starts at byte {1}, and has other columns",
           subject, end);
  }
}

/// In the older metadata these layouts have one more buffer. Arrow misses that
/// when it picks the bytes of some fields, and gives zeros for later ones. Only
/// each message says which metadata it has.
static bool upsetsSubsets(const arrow::DataType &type) {
  if (const auto *named = dynamic_cast<const arrow::ExtensionType *>(&type))
    return upsetsSubsets(*named->storage_type());
  return arrow::is_union(type.id()) ||
         type.id() == arrow::Type::RUN_END_ENCODED ||
         llvm::any_of(type.fields(), [](const auto &field) {
           return upsetsSubsets(*field->type());
         });
}

namespace {
class IpcReader : public Reader {
public:
  IpcReader(FilePtr input, const std::string &name,
            llvm::ArrayRef<ColumnRequest> requests, arrow::MemoryPool *pool)
      : IpcReader(input, IpcFile(input, name, {}, pool), name, requests, pool) {
  }

  size_t countPieces() const override {
    return shared.file ? shared.file->num_record_batches() : 1;
  }

  void read(size_t piece, llvm::function_ref<void(Batch)> consume) override {
    if (shared.file) {
      std::unique_lock lock(mutex);
      auto batch =
          shared.take(shared.file->ReadRecordBatch(static_cast<int>(piece)));
      lock.unlock();
      return load(*batch, consume);
    }
    IpcFile own(input, name, fields, pool);
    while (auto batch = own.next())
      load(*batch, consume);
  }

private:
  IpcReader(FilePtr input, const IpcFile &whole, const std::string &name,
            llvm::ArrayRef<ColumnRequest> requests, arrow::MemoryPool *pool)
      : input(std::move(input)), name(name), pool(pool),
        loader(*whole.getSchema(), requests, name, pool),
        fields(chooseFields(whole)), shared(this->input, name, fields, pool) {}

  std::vector<int> chooseFields(const IpcFile &whole) const {
    const arrow::Schema &schema = *whole.getSchema();
    if (whole.file && upsetsSubsets(arrow::StructType(schema.fields())))
      return {};
    // To Arrow no fields means all, so a plan that needs none reads the first.
    if (loader.getFields().empty() && schema.num_fields())
      return {0};
    return loader.getFields();
  }

  /// Checks only the columns that are used.
  void load(const arrow::RecordBatch &batch,
            llvm::function_ref<void(Batch)> consume) {
    std::vector<int> used = loader.getFields();
    if (!fields.empty())
      std::iota(used.begin(), used.end(), 0);
    auto selected = shared.take(batch.SelectColumns(used));
    check(selected->ValidateFull(), shared.subject, ErrorCode::Corrupt);
    loader.load(*selected, consume);
  }

  FilePtr input;
  std::string name;
  arrow::MemoryPool *pool;
  ColumnLoader loader;
  /// The fields that are read, as for `IpcFile`.
  std::vector<int> fields;
  IpcFile shared;
  std::mutex mutex;
};

class IpcSource : public FileSource {
public:
  using FileSource::FileSource;

  std::shared_ptr<arrow::Schema> getSchema(const SchemaRequest &) override {
    arrow::MemoryPool *pool = arrow::default_memory_pool();
    return IpcFile(openFile(pool), identity.name, {}, pool).getSchema();
  }

  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override {
    return std::make_unique<IpcReader>(openFile(pool), identity.name,
                                       scan.columns, pool);
  }
};
} // namespace

SourcePtr segfold::makeIpcSource(const Location &file) {
  return std::make_shared<IpcSource>(file);
}
