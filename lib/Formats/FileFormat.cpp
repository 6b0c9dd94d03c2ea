// Tells what a file is, from its name and its first bytes.

#include "Formats/FileFormat.h"

#include "Formats/Csv/CsvSource.h"
#include "Formats/Json/JsonSource.h"
#include "Support/Fail.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <arrow/buffer.h>
#include <arrow/io/file.h>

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

  Compression::type compression;
  Format format;
};
} // namespace

/// Returns nothing if they cannot be read. The source then says why.
static std::string readFirstBytes(const fs::path &path,
                                  Compression::type compression) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored))
    return "";
  auto file = arrow::io::ReadableFile::Open(path.string());
  if (!file.ok())
    return "";
  auto bytes =
      decompress(*file, compression, arrow::default_memory_pool())->Read(1024);
  return bytes.ok() ? (*bytes)->ToString() : "";
}

static Format findSignature(const fs::path &path) {
  return llvm::StringSwitch<Format>(
             readFirstBytes(path, Compression::UNCOMPRESSED))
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

static Format findFormat(const fs::path &path, const FileName &name,
                         const CsvOptions &csv) {
  if (name.format == Format::JsonLines || name.format == Format::Json ||
      (name.isBinary() && !name.isCompressed()))
    return name.format;
  // pandas names Parquet files after their pages' codec, as `.parquet.gzip`.
  if (name.format != Format::Csv)
    if (Format marked = findSignature(path); marked != Format::Unknown)
      return marked;
  if (std::error_code ignored; name.isBinary() && fs::exists(path, ignored))
    fail(ErrorCode::Unsupported,
         "'{0}' is a Parquet or Arrow file that was compressed as a whole; "
         "decompress it first",
         path.string());
  bool isNamedCsv = name.format == Format::Csv && (csv.delimiter || csv.header);
  return !isNamedCsv && looksLikeJson(readFirstBytes(path, name.compression))
             ? Format::JsonLines
             : Format::Csv;
}

FolderRank segfold::rankInFolder(const fs::path &file) {
  FileName name(file);
  // Spark's parts have `.json`, but so do manifests and settings.
  if (name.format == Format::JsonLines ||
      (name.format == Format::Json &&
       file.filename().string().starts_with("part-")))
    return FolderRank::JsonLines;
  if (name.format == Format::Csv || (name.isBinary() && !name.isCompressed()))
    return FolderRank::Data;
  // Hive writes no extension, and Spark a counter such as `.c000`. Any other
  // marks a backup or a download as often as not.
  std::string extension = FileName::getExtension(file);
  StringRef counter = extension;
  bool isBare = counter.empty() || (counter.consume_front(".c") &&
                                    llvm::all_of(counter, llvm::isDigit));
  return (isBare || name.isBinary()) && findSignature(file) == Format::Parquet
             ? FolderRank::Data
             : FolderRank::None;
}

bool segfold::hasUncompressedTwin(const fs::path &file) {
  std::error_code ignored;
  return FileName(file).isCompressed() &&
         fs::is_regular_file(file.parent_path() / file.stem(), ignored);
}

SourcePtr segfold::makeFileSource(const fs::path &file, const CsvOptions &csv) {
  FileName name(file);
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
