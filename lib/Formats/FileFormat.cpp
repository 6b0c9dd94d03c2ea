// Tells what a file is, from its name and its first bytes.

#include "Formats/FileFormat.h"

#include "Columns/ArrowErrors.h"
#include "Formats/Csv/CsvSource.h"
#include "Formats/Json/JsonSource.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

using namespace segfold;

namespace fs = std::filesystem;
using arrow::Compression;
using llvm::StringRef;

namespace {
enum class Format { Unknown, Parquet, Ipc, Csv, JsonLines, Json };

/// What a file's extensions say.
struct FileName {
  explicit FileName(const fs::path &path)
      : compression(
            llvm::StringSwitch<Compression::type>(getExtension(path))
                // Hadoop's `.deflate` is zlib, which the same codec reads.
                .Cases(".gz", ".gzip", ".deflate", Compression::GZIP)
                .Cases(".zst", ".zstd", Compression::ZSTD)
                .Cases(".br", ".brotli", Compression::BROTLI)
                .Case(".bz2", Compression::BZ2)
                .Case(".lz4", Compression::LZ4_FRAME)
                .Default(Compression::UNCOMPRESSED)),
        format(llvm::StringSwitch<Format>(
                   getExtension(isCompressed() ? path.stem() : path))
                   .Cases(".csv", ".tsv", Format::Csv)
                   .Cases(".parquet", ".parq", ".pq", Format::Parquet)
                   .Cases(".arrow", ".arrows", ".feather", ".ipc", Format::Ipc)
                   .Cases(".jsonl", ".ndjson", Format::JsonLines)
                   .Case(".json", Format::Json)
                   .Default(Format::Unknown)) {}

  static std::string getExtension(const fs::path &path) {
    return StringRef(path.extension().string()).lower();
  }
  bool isCompressed() const { return compression != Compression::UNCOMPRESSED; }
  bool isBinary() const {
    return format == Format::Parquet || format == Format::Ipc;
  }
  bool tellsFormat() const {
    return format == Format::JsonLines || format == Format::Json ||
           (isBinary() && !isCompressed());
  }
  /// Hive writes no extension, and Spark a counter such as `.c000`. Any other
  /// marks a backup or a download as often as not.
  static bool isBare(const fs::path &path) {
    std::string extension = getExtension(path);
    StringRef counter = extension;
    return counter.empty() || (counter.consume_front(".c") &&
                               llvm::all_of(counter, llvm::isDigit));
  }

  Compression::type compression;
  Format format;
};
} // namespace

/// Returns nothing if they cannot be read. The source then says why. But a
/// request may fail only once, and must not make an object look like another
/// kind of file.
static std::string readFirstBytes(const Location &file,
                                  Compression::type compression) try {
  // It must be a regular file, since reading a pipe would take its bytes.
  file.volume->identify(file.path);
  arrow::MemoryPool *pool = arrow::default_memory_pool();
  FilePtr opened = file.volume->open(file.path, file.getName(), pool);
  auto stream = check(arrow::io::RandomAccessFile::GetStream(
      opened, 0, check(opened->GetSize())));
  return check(decompress(stream, compression, pool)->Read(1024),
               "cannot read " + file.getName(), ErrorCode::Corrupt)
      ->ToString();
} catch (const Error &error) {
  if (file.volume->isRemote() && error.code() != ErrorCode::Corrupt)
    throw;
  return "";
}

static Format findSignature(const Location &file) {
  return llvm::StringSwitch<Format>(
             readFirstBytes(file, Compression::UNCOMPRESSED))
      .StartsWith("PAR1", Format::Parquet)
      .StartsWith("ARROW1", Format::Ipc)
      .StartsWith("\xFF\xFF\xFF\xFF", Format::Ipc)
      .Default(Format::Unknown);
}

/// Whether text starts with an object, or with a list of them.
static bool looksLikeJson(StringRef text) {
  auto take = [&](StringRef token) {
    return (text = text.ltrim()).consume_front(token);
  };
  take("\uFEFF");
  take("[");
  return take("{") && (take("\"") || (take("}") && take("{")));
}

static Format findFormat(const Location &file, const FileName &name,
                         const CsvOptions &csv) {
  if (name.tellsFormat())
    return name.format;
  // pandas names Parquet files after their pages' codec, as `.parquet.gzip`.
  if (name.format != Format::Csv)
    if (Format marked = findSignature(file); marked != Format::Unknown)
      return marked;
  if (name.isBinary() && file.exists())
    fail(ErrorCode::Unsupported,
         "{0} is a Parquet or Arrow file that was compressed as a whole; "
         "decompress it first",
         file.getName());
  bool isNamedCsv = name.format == Format::Csv && (csv.delimiter || csv.header);
  return !isNamedCsv && looksLikeJson(readFirstBytes(file, name.compression))
             ? Format::JsonLines
             : Format::Csv;
}

FolderRank segfold::rankInFolder(const Location &file) {
  FileName name(file.path);
  // Spark's parts have `.json`, but so do manifests and settings.
  if (name.format == Format::JsonLines ||
      (name.format == Format::Json &&
       file.path.filename().string().starts_with("part-")))
    return FolderRank::JsonLines;
  if (name.format == Format::Csv || (name.isBinary() && !name.isCompressed()))
    return FolderRank::Data;
  return (FileName::isBare(file.path) || name.isBinary()) &&
                 findSignature(file) == Format::Parquet
             ? FolderRank::Data
             : FolderRank::None;
}

bool segfold::hasUncompressedTwin(const Location &file) {
  return FileName(file.path).isCompressed() &&
         file.volume->getKind(file.path.parent_path() / file.path.stem()) ==
             Volume::Kind::File;
}

void segfold::expectToRank(const Location &file) {
  if (file.volume->isRemote() && FileName::isBare(file.path))
    file.volume->expect(file.path, Volume::Need::FirstBytes);
}

void segfold::expectToMakeSource(const Location &file) {
  if (file.volume->isRemote())
    file.volume->expect(file.path, FileName(file.path).tellsFormat()
                                       ? Volume::Need::Status
                                       : Volume::Need::FirstBytes);
}

SourcePtr segfold::makeFileSource(const Location &file, const CsvOptions &csv) {
  FileName name(file.path);
  switch (findFormat(file, name, csv)) {
  case Format::Parquet:
    return makeParquetSource(file);
  case Format::Ipc:
    return makeIpcSource(file);
  case Format::Csv:
    return makeCsvSource(file, name.compression, csv);
  default:
    return makeJsonSource(file, name.compression, csv);
  }
}
