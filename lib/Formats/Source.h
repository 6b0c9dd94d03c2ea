// The parts that a table is made of: files, segments, or memory.

#ifndef SEGFOLD_FORMATS_SOURCE_H
#define SEGFOLD_FORMATS_SOURCE_H

#include "Columns/Column.h"
#include "Formats/ScanRequest.h"
#include "Support/SegmentSpan.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace segfold {

class KeptColumns;
struct Location;
struct OpenStore;
struct RunOptions;

/// The most rows in a batch. Its columns then stay in the cache from being
/// measured to being folded.
constexpr int64_t kBatchRows = 1 << 16;

/// The key of a field's metadata that says which value decided its type.
constexpr const char *kWhyType = "segfold.why_type";
/// The key of a field's metadata that marks timestamps beyond the range of
/// nanoseconds.
constexpr const char *kBeyondNanoseconds = "segfold.beyond_nanoseconds";
/// The key of a field's metadata that marks a column from a folder's name.
constexpr const char *kFromFolder = "segfold.from_folder";

bool isFromFolder(const arrow::Field &field);

struct Batch {
  int64_t rows = 0;
  /// One for each request.
  std::vector<Column> columns = {};
  /// Rows that are skipped come in their turn too, but with no columns.
  Skip skip = Skip::None;
  /// If the table keeps what is derived from its batches: where, and under
  /// which number.
  KeptColumns *kept = nullptr;
  size_t number = 0;
};

/// An open source. Its pieces are consecutive runs of rows, which any number of
/// threads may read at once.
class Reader {
public:
  virtual ~Reader() = default;

  virtual size_t countPieces() const = 0;
  virtual Piece describe(size_t piece) const { return {}; }
  /// `column` is a place in the request.
  virtual ColumnForecast forecast(size_t piece, size_t column) const {
    return {};
  }
  /// Returns how many rows `read` will skip by the page index.
  virtual uint64_t countExcludedRows(size_t piece) const { return 0; }
  virtual void read(size_t piece, llvm::function_ref<void(Batch)> consume) = 0;
  /// Reads the piece, unless `describe` says how long it is.
  virtual uint64_t countRows(size_t piece);
};

/// What a state records of a source.
struct SourceIdentity {
  /// `Store` is for all the whole segments of one that a state has.
  enum class Kind { File, Memory, Segment, Partition, Store };

  Kind kind;
  std::string id = {};
  /// Differs whenever the rows under `id` do.
  std::string version = {};
  /// How messages refer to it.
  std::string name;
  /// For a part of a store: its segments, sorted, and the store's path as it
  /// was given.
  SegmentSpans segments = {};
  std::string store = {};

  std::string describeStore() const { return "the store '" + store + "'"; }
};

/// Recognizes a file whose version has changed, though its bytes have not.
struct Fingerprint {
  bool operator==(const Fingerprint &) const = default;

  uint64_t bytes = 0;
  /// Empty if there is none.
  std::string digest = {};
};

class Source {
public:
  explicit Source(SourceIdentity identity) : identity(std::move(identity)) {}
  virtual ~Source() = default;

  /// Is called now and then during a pass over the rows, and may throw.
  using Poll = llvm::function_ref<void()>;

  struct SchemaRequest {
    /// Those that the caller may look for. A format with no fixed header needs
    /// them to find its own, and only their types need be right.
    llvm::ArrayRef<std::string> names = {};
    Poll poll = nullptr;
    /// Says which threads a pass over the rows may use. Null means only this.
    const RunOptions *options = nullptr;
    /// Allows types that only the first rows of a text file have shown. Asking
    /// again without it costs nothing if a scan has since confirmed them.
    bool mayGuess = false;
  };

  virtual std::shared_ptr<arrow::Schema>
  getSchema(const SchemaRequest &request) = 0;
  /// Returns the names in that schema, without working out any type.
  virtual std::vector<std::string> getColumns(llvm::ArrayRef<std::string> names,
                                              Poll poll);
  /// As `getColumns`, but it may stop once it has found all of `names`.
  virtual std::vector<std::string>
  findColumns(llvm::ArrayRef<std::string> names, Poll poll) {
    return getColumns(names, poll);
  }
  /// Returns those of `getColumns` that only its folders' names give it.
  virtual std::vector<std::string>
  getFolderColumns(llvm::ArrayRef<std::string> names, Poll poll) {
    return {};
  }
  /// Returns the columns to which the user gave types, whether it has them or
  /// not.
  virtual std::vector<std::string> getDeclaredColumns() const { return {}; }

  /// Returns null unless it is a file, and no part of a store.
  virtual const Location *getLocation() const { return nullptr; }
  /// Returns its size as it is stored, or 0 if that is not known.
  virtual uint64_t countBytes() const { return 0; }
  /// Whether its types are guesses from text, which yield to stored ones.
  virtual bool infersTypes() const { return false; }
  /// Whether a column that it lacks reads as null, and is no error.
  virtual bool mayOmitColumns() const { return false; }

  /// Reads only the requested columns. The source and the request outlive the
  /// reader.
  virtual std::unique_ptr<Reader> open(const ScanRequest &scan,
                                       arrow::MemoryPool *pool) = 0;

  /// Throws `VersionMismatch` if the source is no longer the identified one.
  virtual void checkUnchanged() const {}
  /// It is read once, and is `VersionMismatch` if the file has changed by then.
  /// From then on a text file may grow, and keeps these rows.
  virtual Fingerprint takeFingerprint(Poll poll) { return {}; }
  /// If it has the rows that it had with that fingerprint and then more,
  /// returns where those start. `names` are the columns that will be read.
  virtual std::optional<TextPosition>
  findGrowth(const Fingerprint &earlier, llvm::ArrayRef<std::string> names,
             Poll poll) {
    return std::nullopt;
  }
  /// Takes any guess of its types as final, since its rows were read in them.
  virtual void confirmGuess() {}

  /// Returns the store that it is a part of, if it is one.
  virtual std::shared_ptr<const OpenStore> getStore() const { return nullptr; }
  /// Returns the value of a column that all its rows have from their folders'
  /// names, and null for any other column.
  virtual ValuesPtr getFolderValue(const ColumnRequest &column,
                                   arrow::MemoryPool *pool) {
    return nullptr;
  }

  const SourceIdentity identity;
};

using SourcePtr = std::shared_ptr<Source>;

/// Says that the sources from `index` on are about to be opened, in order.
void expectToOpen(llvm::ArrayRef<SourcePtr> sources, size_t index);
/// Calls `checkUnchanged` on each.
void checkAllUnchanged(llvm::ArrayRef<SourcePtr> sources);

/// Turns a source's arrays into the requested columns. It is thread-safe.
class ColumnLoader {
public:
  /// Throws if `schema` lacks a column. Messages call the source `name`.
  ColumnLoader(const arrow::Schema &schema,
               llvm::ArrayRef<ColumnRequest> requests, std::string name,
               arrow::MemoryPool *pool);

  /// The distinct fields to read, in ascending order.
  llvm::ArrayRef<int> getFields() const { return fields; }

  /// Loads a record batch of those fields, in batches of at most `kBatchRows`.
  void load(const arrow::RecordBatch &stored,
            llvm::function_ref<void(Batch)> consume);
  /// Loads one request's column from the array of its field, which may be a
  /// struct that has it.
  Column load(size_t request, const std::shared_ptr<arrow::Array> &stored);
  int getField(size_t request) const { return fields[positions[request]]; }

private:
  Column loadArray(size_t request, const std::shared_ptr<arrow::Array> &stored);
  ValuesPtr convert(size_t request, std::shared_ptr<arrow::Array> stored);
  Column loadLabels(size_t request, const Data &dictionary);
  Column loadRuns(size_t request, const arrow::RunEndEncodedArray &runs);

  llvm::ArrayRef<ColumnRequest> requests;
  std::string name;
  arrow::MemoryPool *pool;
  std::vector<int> fields;
  /// For each request, its place in `fields`.
  std::vector<size_t> positions;
  /// For each request, the places of the struct fields that lead to it.
  std::vector<std::vector<int>> paths;
  std::recursive_mutex mutex;
  /// For each request, the last dictionary as it was stored and as loaded.
  std::vector<std::pair<Data, Column>> dictionaries;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_SOURCE_H
