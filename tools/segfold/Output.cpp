// Chooses where a result goes, and in which format.

#include "Output.h"

#include "Columns/ArrowErrors.h"
#include "Support/FileSystem.h"
#include "TextFormats.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

#include <CLI/CLI.hpp>
#include <arrow/api.h>
#include <arrow/io/api.h>
#include <arrow/ipc/writer.h>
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
  std::string extension = std::filesystem::path(file).extension();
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

static std::shared_ptr<arrow::Buffer> serialize(const arrow::Table &table,
                                                const std::string &format) {
  auto stream = check(arrow::io::BufferOutputStream::Create());
  if (format == "parquet") {
    check(parquet::arrow::WriteTable(
        table, arrow::default_memory_pool(), stream, 1 << 20,
        parquet::default_writer_properties(),
        parquet::ArrowWriterProperties::Builder().store_schema()->build()));
  } else {
    auto writer = check(arrow::ipc::MakeFileWriter(stream, table.schema()));
    check(writer->WriteTable(table));
    check(writer->Close());
  }
  return check(stream->Finish());
}

using Writer = llvm::function_ref<void(llvm::raw_ostream &)>;

/// A stream aborts the process if it is destroyed with an error unread.
static std::error_code writeTo(int descriptor, Writer write) {
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/false);
  auto forget = llvm::make_scope_exit([&] { stream.clear_error(); });
  write(stream);
  stream.flush();
  return stream.error();
}

static void print(Writer write) {
  if (std::error_code error = writeTo(STDOUT_FILENO, write))
    fail(ErrorCode::Io, "cannot write the output: {0}", error.message());
}

void cli::print(std::string_view text) {
  ::print([&](llvm::raw_ostream &stream) { stream << text; });
}

static void writeFile(const std::string &path, Writer write) {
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
  std::string text;
  llvm::raw_string_ostream stream(text);
  write(stream);
  FileSystem::getReal().replace(path, text);
}

void cli::writeResult(const arrow::Table &table, const OutputOptions &options) {
  std::string format = options.getFormat();
  bool isTerminal = options.file.empty() && isatty(STDOUT_FILENO);
  auto write = [&](llvm::raw_ostream &stream) {
    if (format == "table")
      printAligned(table, stream);
    else if (format == "csv")
      printCsv(table, stream, isTerminal);
    else if (format == "json")
      printJson(table, stream);
    else
      stream << std::string_view(*serialize(table, format));
  };
  if (options.file.empty())
    return ::print(write);
  writeFile(options.file, write);
}
