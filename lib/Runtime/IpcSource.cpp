// Reads Arrow's IPC format: a file by its record batches, a stream as a whole.

#include "Runtime/FileSource.h"
#include "Store/ArrowErrors.h"

#include <arrow/api.h>
#include <arrow/io/api.h>
#include <arrow/ipc/reader.h>

using namespace segfold;

namespace ipc = arrow::ipc;
using FilePtr = std::shared_ptr<arrow::io::RandomAccessFile>;

namespace {
/// One of the two readers, as the file's first bytes say.
struct IpcFile {
  IpcFile(const FilePtr &input, const std::string &name,
          llvm::ArrayRef<int> fields, arrow::MemoryPool *pool)
      : subject("cannot read " + name) {
    ipc::IpcReadOptions options;
    options.memory_pool = pool;
    options.use_threads = false;
    options.included_fields = fields;
    options.ensure_alignment = ipc::Alignment::kDataTypeSpecificAlignment;
    if (take(input->ReadAt(0, 6))->ToString() == "ARROW1")
      file = take(ipc::RecordBatchFileReader::Open(input, options));
    else
      stream = take(ipc::RecordBatchStreamReader::Open(
          take(arrow::io::RandomAccessFile::GetStream(input, 0,
                                                      take(input->GetSize()))),
          options));
  }

  template <typename T>
  T take(arrow::Result<T> result) const {
    return check(std::move(result), subject, ErrorCode::Corrupt);
  }

  std::shared_ptr<arrow::Schema> getSchema() const {
    return file ? file->schema() : stream->schema();
  }

  std::string subject;
  std::shared_ptr<ipc::RecordBatchFileReader> file;
  std::shared_ptr<ipc::RecordBatchStreamReader> stream;
};

class IpcReader : public Reader {
public:
  IpcReader(FilePtr input, const std::string &name,
            llvm::ArrayRef<ColumnRequest> requests, arrow::MemoryPool *pool)
      : input(std::move(input)), name(name), pool(pool),
        schema(IpcFile(this->input, name, {}, pool).getSchema()),
        loader(*schema, requests, name, pool), shared(open()) {}

  size_t countPieces() const override {
    return shared.file ? shared.file->num_record_batches() : 1;
  }

  void read(size_t piece, llvm::function_ref<void(Batch)> consume) override {
    auto load = [&](const arrow::RecordBatch &batch) {
      check(batch.ValidateFull(), shared.subject, ErrorCode::Corrupt);
      loader.load(batch, consume);
    };
    if (shared.file) {
      std::unique_lock lock(mutex);
      auto batch =
          shared.take(shared.file->ReadRecordBatch(static_cast<int>(piece)));
      lock.unlock();
      return load(*batch);
    }
    IpcFile own = open();
    while (auto batch = own.take(own.stream->Next()))
      load(*batch);
  }

private:
  /// To Arrow no fields means all, so a plan that needs none reads the first.
  IpcFile open() const {
    bool takesFirst = loader.getFields().empty() && schema->num_fields();
    return {input, name,
            takesFirst ? llvm::ArrayRef<int>({0}) : loader.getFields(), pool};
  }

  FilePtr input;
  std::string name;
  arrow::MemoryPool *pool;
  std::shared_ptr<arrow::Schema> schema;
  ColumnLoader loader;
  IpcFile shared;
  std::mutex mutex;
};

class IpcSource : public FileSource {
public:
  using FileSource::FileSource;

  std::shared_ptr<arrow::Schema>
  getSchema(llvm::ArrayRef<std::string>) override {
    arrow::MemoryPool *pool = arrow::default_memory_pool();
    return IpcFile(openFile(pool), identity.name, {}, pool).getSchema();
  }

  std::unique_ptr<Reader> open(llvm::ArrayRef<ColumnRequest> requests,
                               arrow::MemoryPool *pool) override {
    return std::make_unique<IpcReader>(openFile(pool), identity.name, requests,
                                       pool);
  }
};
} // namespace

SourcePtr segfold::makeIpcSource(const std::filesystem::path &path) {
  return std::make_shared<IpcSource>(path);
}
