// Chooses where a result goes, and in which format.

#include "Output.h"

#include "Columns/ArrowErrors.h"
#include "Columns/OutputAdapter.h"
#include "Formats/Storage/Volume.h"
#include "Support/Uri.h"
#include "TextFormats.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

#include <CLI/CLI.hpp>
#include <arrow/api.h>
#include <arrow/ipc/writer.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>
#include <unistd.h>

using namespace segfold;
using namespace segfold::cli;

void OutputOptions::addTo(CLI::App &command) {
  command
      .add_option("-o,--output", file,
                  "Write the result to a .parquet, .arrow, .csv or .json file")
      ->type_name("FILE");
  command
      .add_option("--format", format,
                  "How to print the result: by default a table on a terminal, "
                  "and CSV in a pipe")
      ->check(CLI::IsMember({"table", "csv", "json"}, CLI::ignore_case));
}

std::string OutputOptions::getFormat() const {
  std::optional<Uri> uri = Uri::parse(file);
  std::string extension =
      std::filesystem::path(uri ? uri->path.str() : file).extension();
  std::string named = llvm::StringSwitch<std::string>(extension)
                          .CasesLower(".parquet", ".parq", ".pq", "parquet")
                          .CasesLower(".arrow", ".feather", ".ipc", "arrow")
                          .CaseLower(".csv", "csv")
                          .CaseLower(".json", "json")
                          .Default("");
  std::string asked = llvm::StringRef(format).lower();
  if (!named.empty() && !asked.empty() && named != asked)
    throw CLI::ValidationError(
        "--format", "'" + asked + "' contradicts the name '" + file + "'");
  if (!named.empty() || !asked.empty())
    return named.empty() ? asked : named;
  if (!file.empty())
    throw CLI::ValidationError(
        "-o", "expected a name that ends in .parquet, .arrow, .csv or "
              ".json, or --format; got '" +
                  file + "'");
  return isatty(STDOUT_FILENO) ? "table" : "csv";
}

static void writeParquet(const HeldTable &table, llvm::raw_ostream &stream) {
  // The writer keeps a row group in memory until it is complete.
  constexpr int64_t kRowGroupBytes = 32 << 20;
  auto writer = check(parquet::arrow::FileWriter::Open(
      *table.getSchema(), arrow::default_memory_pool(),
      std::make_shared<OutputAdapter>(stream),
      parquet::default_writer_properties(),
      parquet::ArrowWriterProperties::Builder().store_schema()->build()));
  int64_t buffered = 0;
  table.forEachBatch([&](const arrow::RecordBatch &batch) {
    if (buffered >= kRowGroupBytes) {
      check(writer->NewBufferedRowGroup());
      buffered = 0;
    }
    check(writer->WriteRecordBatch(batch));
    buffered += arrow::util::TotalBufferSize(batch);
  });
  check(writer->Close());
}

static void writeArrow(const HeldTable &table, llvm::raw_ostream &stream) {
  OutputAdapter output(stream);
  auto writer = check(arrow::ipc::MakeFileWriter(&output, table.getSchema()));
  table.forEachBatch([&](const arrow::RecordBatch &batch) {
    check(writer->WriteRecordBatch(batch));
  });
  check(writer->Close());
}

static void print(WriteContents write) {
  if (std::error_code error = writeTo(STDOUT_FILENO, write))
    fail(ErrorCode::Io, "cannot write the output: {0}", error.message());
}

void cli::print(std::string_view text) {
  ::print([&](llvm::raw_ostream &stream) { stream << text; });
}

void cli::writeFile(const std::string &path, WriteContents write) {
  auto require = [&](std::error_code error) {
    if (error)
      fail(ErrorCode::Io, "cannot write '{0}': {1}", path, error.message());
  };
  // A device or a pipe cannot be replaced by a finished file.
  if (std::error_code absent; std::filesystem::is_other(path, absent)) {
    int descriptor = -1;
    require(llvm::sys::fs::openFileForWrite(path, descriptor));
    auto close = llvm::make_scope_exit([&] { ::close(descriptor); });
    return require(writeTo(descriptor, write));
  }
  Location file = locate(path);
  file.volume->replace(file.path, write);
}

void cli::writeResult(const HeldTable &table, const OutputOptions &options) {
  std::string format = options.getFormat();
  bool isTerminal = options.file.empty() && isatty(STDOUT_FILENO);
  auto write = [&](llvm::raw_ostream &stream) {
    if (format == "table")
      printAligned(table, stream);
    else if (format == "csv")
      printCsv(table, stream, isTerminal);
    else if (format == "json")
      printJson(table, stream);
    else if (format == "parquet")
      writeParquet(table, stream);
    else
      writeArrow(table, stream);
  };
  if (options.file.empty())
    return ::print(write);
  writeFile(options.file, write);
}
