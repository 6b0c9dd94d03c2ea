// Fuzzes what segfold parses or checks itself. SEGFOLD_FUZZ names the target.
// Each may throw `Error`, and anything else is a finding.

#include "Columns/Digest.h"
#include "Columns/Expander.h"
#include "Columns/Runs.h"
#include "Columns/Types.h"
#include "Formats/FileSource.h"
#include "Functions/Functions.h"
#include "JIT/Compiler.h"
#include "JIT/Signature.h"
#include "Planning/PlanModule.h"
#include "Planning/StoredPlan.h"
#include "SQL/Translate.h"
#include "Store/Metadata.h"
#include "Support/Json.h"
#include "segfold/Plan.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileUtilities.h"

#include <arrow/api.h>
#include <arrow/io/api.h>
#include <arrow/ipc/api.h>

#include <random>

using namespace segfold;

using llvm::StringRef;

/// What the verifier accepts must lower, or fail with a diagnostic.
static void lowerPlan(PlanModule &plan) {
  static auto *compiler = new Compiler({});
  if (!plan.getPlan().isTablePlan())
    Signature{plan.getPlan()};
  else
    storePlan(*AnalyzedPlan::parse(plan.print(), "plan"));
  compiler->emit(plan, EmitStage::LLVM, Tier::Quick);
}

static void fuzzPlan(StringRef text) {
  PlanModule plan(text);
  lowerPlan(plan);
}

/// Each table has the columns `a`, `b` and so on, of every type.
static void fuzzSql(StringRef text) {
  sql::Schema schema;
  for (const char *type :
       {"int32", "int64", "uint8", "uint64", "float32", "float64", "bool",
        "text", "binary", "decimal(15,2)", "decimal(38,10)", "date", "time(us)",
        "timestamp(s)", "timestamp(ns,Asia/Tokyo)", "list", "duration(ms)"}) {
    schema.names.emplace_back(1, 'a' + schema.names.size());
    schema.types.push_back({ColumnType::parse(type), type});
  }
  sql::Query query(text);
  sql::Catalog catalog{
      .getOffset = [](const std::string &, int64_t) { return 9 * 3600; },
      .check =
          [](const FunctionCall &call) {
            bindFunction(call, arrow::default_memory_pool());
          },
      .evaluate = evaluateConstant,
      .ask =
          [&](const sql::Question &question) {
            return (question.table + text.size()) % 3 == 0;
          }};
  for (const sql::StoredTable &table : query.getStoredTables())
    catalog.schemas[table.reference->number] = schema;
  std::string translated = sql::translate(query, catalog);
  try {
    fuzzPlan(translated);
  } catch (const Error &error) {
    if (error.code() != ErrorCode::Limit)
      llvm::report_fatal_error(llvm::Twine("a query's plan is invalid: ") +
                               error.what());
  }
}

/// Gives the input a valid checksum, so that it reaches the code behind that.
static std::string sealInput(StringRef text) {
  llvm::Expected<llvm::json::Value> contents = llvm::json::parse(text);
  if (contents)
    return seal(1, std::move(*contents));
  llvm::consumeError(contents.takeError());
  return text.str();
}

/// The input replaces the metadata of the golden state.
static void fuzzState(StringRef text) {
  static std::shared_ptr<arrow::RecordBatch> golden =
      *(*arrow::ipc::RecordBatchFileReader::Open(
            *arrow::io::ReadableFile::Open(GOLDEN_STATE)))
           ->ReadRecordBatch(0);
  auto batch = golden->ReplaceSchemaMetadata(
      arrow::key_value_metadata({"segfold"}, {sealInput(text)}));
  auto stream = *arrow::io::BufferOutputStream::Create();
  auto writer = *arrow::ipc::MakeFileWriter(stream, batch->schema());
  ARROW_UNUSED(writer->WriteRecordBatch(*batch) & writer->Close());

  State state = State::deserialize((*stream->Finish())->ToString());
  state.describe();
  state.finalize();
  State::merge(std::array{state, State::deserialize(state.serialize())});
}

static void fuzzStore(StringRef text) {
  std::string sealed = sealInput(text);
  if (!text.contains("columns")) {
    Footer::parse(Footer::parse(sealed, "footer").str(), "footer");
    return;
  }
  StoreSchema schema = StoreSchema::parse(sealed, "schema");
  schema.getStored()->ToString();
  schema.getLogical()->ToString();
  schema.str();
}

/// Returns the sum of a result's first column, unless the file is refused.
static std::optional<int64_t> countRows(const char *query,
                                        const Tables &tables) {
  // A damaged header may ask for gigabytes.
  static auto *pool =
      new arrow::CappedMemoryPool(arrow::default_memory_pool(), 64 << 20);
  RunOptions options{.threads = 1, .pool = pool};
  try {
    auto result = Plan::fromSql(query, tables).run(tables, options);
    int64_t rows = 0;
    for (std::optional<int64_t> count :
         arrow::Int64Array(result->column(0)->chunk(0)->data()))
      rows += *count;
    return rows;
  } catch (const Error &) {
    return std::nullopt;
  }
}

/// The input is a file, whose columns reach kernels as keys, filters and
/// values. No row may get lost on the way.
static void fuzzParquet(StringRef bytes) {
  llvm::SmallString<64> path;
  int descriptor = -1;
  if (llvm::sys::fs::createTemporaryFile("fuzz", "parquet", descriptor, path))
    llvm::report_fatal_error("cannot create a file");
  llvm::FileRemover remover(path);
  llvm::raw_fd_ostream(descriptor, /*shouldClose=*/true) << bytes;

  Tables tables = {
      {"t", Table(std::vector<std::filesystem::path>{path.c_str()})}};
  std::optional<int64_t> agreed;
  for (const char *query :
       {"SELECT count(*), k FROM t GROUP BY k",
        "SELECT count(*), sum(v) FILTER (k LIKE '%1'), avg(d) FROM t GROUP BY "
        "b",
        "SELECT count(*), max(year(ts)) FROM t GROUP BY v, ts"}) {
    std::optional<int64_t> rows = countRows(query, tables);
    if (rows && agreed && rows != agreed)
      llvm::report_fatal_error("two queries count different rows");
    agreed = rows ? rows : agreed;
  }
}

/// Returns a digest of the rows that a scan gives, or its error.
static std::string digestScan(const ParquetFile &file, const ScanRequest &scan,
                              arrow::MemoryPool *pool) {
  Digest digest;
  std::vector expanders(scan.columns.size(), Expander(scan.level, pool));
  try {
    std::unique_ptr<Reader> reader = openParquet(file, "file", scan, pool);
    int batches = 0;
    for (size_t piece = 0; piece < reader->countPieces(); ++piece)
      if (reader->describe(piece).skip == Skip::None)
        reader->read(piece, [&](const Batch &batch) {
          // A few bytes can spell any number of rows.
          if (++batches > 32)
            throw Error(ErrorCode::Limit, "enough");
          for (auto [expand, column] : llvm::zip(expanders, batch.columns))
            if (Column rows = expand(column); !KeyRuns::find(rows))
              digest.add(*makePlain(rows, pool));
        });
  } catch (const Error &error) {
    return digest.finish() + error.what();
  }
  return digest.finish();
}

/// The input is a Parquet file. This reads it with no kernel, which is far
/// faster, and each level of vectors must give the same.
static void fuzzPages(StringRef bytes) {
  static auto *pool =
      new arrow::CappedMemoryPool(arrow::default_memory_pool(), 64 << 20);
  initializeArrow();
  ParquetFile file(
      std::make_shared<arrow::io::BufferReader>(
          std::make_shared<arrow::Buffer>(std::string_view(bytes))),
      "file", pool);
  ScanRequest scan{.isFolded = bytes.size() % 4 != 0};
  for (const std::shared_ptr<arrow::Field> &field : file.getSchema()->fields())
    if (std::optional<ColumnType> type = getColumnType(*field->type()))
      scan.columns.push_back({field->name(), *type});
  if (size_t column = bytes.size() / 4 % 8; column < scan.columns.size())
    scan.filter =
        RowFilter({column, ValueSet::atLeast(scan.columns[column].type.isBytes()
                                                 ? SortKey("label 7")
                                                 : SortKey(70))});
  std::string best = digestScan(file, scan, pool);
  scan.level = getVectorLevel(bytes.size() % 3 ? 256 : 128);
  if (digestScan(file, scan, pool) != best)
    llvm::report_fatal_error("two levels of vectors read different rows");
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *name = std::getenv("SEGFOLD_FUZZ");
  auto *target = llvm::StringSwitch<void (*)(StringRef)>(name ? name : "")
                     .Case("sql", fuzzSql)
                     .Case("plan", fuzzPlan)
                     .Case("state", fuzzState)
                     .Case("store", fuzzStore)
                     .Case("parquet", fuzzParquet)
                     .Case("pages", fuzzPages)
                     .Default(nullptr);
  if (!target)
    llvm::report_fatal_error("expected SEGFOLD_FUZZ to be sql, plan, state, "
                             "store, parquet or pages");
  try {
    target(StringRef(reinterpret_cast<const char *>(data), size));
  } catch (const Error &) {
    return 0;
  }
  return 0;
}

static std::vector<StringRef> splitWords(const uint8_t *data, size_t size) {
  auto isLetter = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '%';
  };
  std::vector<StringRef> words;
  StringRef rest(reinterpret_cast<const char *>(data), size);
  while (!(rest = rest.drop_until(isLetter)).empty()) {
    words.push_back(rest.take_while(isLetter));
    rest = rest.drop_front(words.back().size());
  }
  return words;
}

/// Changing bytes rarely leaves text that parses. This replaces a word by one
/// that follows the same character in this input or in the other.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t *first,
                                            size_t firstSize,
                                            const uint8_t *second,
                                            size_t secondSize, uint8_t *out,
                                            size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<StringRef> words = splitWords(first, firstSize);
  std::vector<StringRef> others =
      random() % 2 ? words : splitWords(second, secondSize);
  if (words.size() < 2 || others.empty())
    return 0;
  StringRef old = words[1 + random() % (words.size() - 1)];
  others.erase(others.begin());
  llvm::erase_if(others, [&](StringRef word) {
    return word.data()[-1] != old.data()[-1] ||
           (word[0] == '%') != (old[0] == '%') ||
           llvm::isDigit(word[0]) != llvm::isDigit(old[0]);
  });
  if (others.empty())
    return 0;
  std::string text(first, first + firstSize);
  text.replace(old.bytes_begin() - first, old.size(),
               others[random() % others.size()]);
  return text.copy(reinterpret_cast<char *>(out), room);
}
