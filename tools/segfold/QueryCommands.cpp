// The commands that run a plan on tables.

#include "API/Calls.h"
#include "API/Sql.h"
#include "Commands.h"
#include "JIT/DiskCache.h"
#include "JIT/RawCompiler.h"
#include "Output.h"
#include "RawRun.h"
#include "State/StateImpl.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "TableFlags.h"
#include "Tables/Paths.h"
#include "TextFormats.h"
#include "llvm/Support/MemoryBuffer.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>

using namespace segfold;
using namespace segfold::cli;

using llvm::StringRef;

namespace {
struct QueryOptions {
  void addTo(CLI::App &command);
  /// Returns the state of `--refresh`, if there is one.
  const std::optional<State> &getOldState();
  Tables prepareTables();
  std::optional<Extent> getExtent() const;
  void protectInputs(llvm::ArrayRef<std::string> tableNames) const;
  void printStage(const Plan &plan) const;
  void printExplanation(const HeldTable &lines) const;
  void prepare();
  /// Sets `result` or `state`, and writes nothing.
  void compute(const Plan &plan, const Tables &named);
  void write();
  void runRaw(PlanText plan);

  std::string source;
  TableFlags flags;
  std::string extent;
  std::string emit;
  std::string save, refresh, missing;
  bool showsTiming = false;
  RunOptions run{.cacheFolder = DiskCache::getUsersFolder()};
  OutputOptions output;

  /// All steps of the command share one budget.
  std::unique_ptr<Workspace> workspace;
  std::optional<HeldTable> result;
  std::optional<State> old, state;
};
} // namespace

static const std::map<std::string, EmitStage> &getStages() {
  static const std::map<std::string, EmitStage> stages = {
      {"plan", EmitStage::Plan},
      {"vector", EmitStage::Vector},
      {"llvm", EmitStage::LLVM},
      {"asm", EmitStage::Assembly}};
  return stages;
}

void QueryOptions::addTo(CLI::App &command) {
  flags.addTables(command, run);
  command
      .add_option("--extent", extent,
                  "Fold only these rows of the fact table, from 0")
      ->type_name("LO:HI");
  addResourceFlags(command, run);
  command
      .add_option("--cpu", run.cpu, "Compile for this CPU, such as x86-64-v3")
      ->type_name("NAME");
  command
      .add_option("--group-memory", run.groupMemory,
                  "Fail if one thread's table of groups needs more than this")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->type_name("SIZE");
  output.addTo(command);
  command
      .add_option("--emit", emit, "Print this stage of compilation, and stop")
      ->check(CLI::IsMember(getStages()))
      ->excludes("-o", "--format");
  command.add_option("--save", save, "Write the raw state instead of a result")
      ->type_name("STATE")
      ->excludes("-o", "--format", "--emit");
  command
      .add_option("--refresh", refresh,
                  "Create or update this state, and print the result")
      ->type_name("STATE")
      ->excludes("--save", "--extent", "--emit");
  command
      .add_option("--missing", missing,
                  "What becomes of a vanished source's rows in that state")
      ->transform(CLI::IsMember({"keep", "forget"}, CLI::ignore_case))
      ->needs("--refresh");
  command.add_flag(
      "--timing", showsTiming,
      "Print the time of each phase, and the rows skipped, on stderr");
}

std::optional<Extent> QueryOptions::getExtent() const {
  if (extent.empty())
    return std::nullopt;
  Extent rows;
  auto [lo, hi] = StringRef(extent).split(':');
  if (lo.getAsInteger(10, rows.lo) || hi.getAsInteger(10, rows.hi))
    throw CLI::ValidationError("--extent",
                               "expected LO:HI, got '" + extent + "'");
  return rows;
}

/// Refuses to write over a file that the plan reads.
void QueryOptions::protectInputs(llvm::ArrayRef<std::string> tableNames) const {
  Location target = locate(save.empty() ? output.file : save);
  if (target.volume->getKind(target.path) != Volume::Kind::File)
    return;
  std::vector<std::filesystem::path> paths;
  for (StringRef table : flags.tables)
    paths.emplace_back(table.split('=').second.str());
  for (const std::string &name : tableNames)
    if (isPathName(name))
      paths.emplace_back(name);
  for (const Location &part : findParts(paths))
    if (target.volume->isSameFile(target.path, part.path))
      fail(ErrorCode::InvalidArgument,
           "{0} is one of the inputs; write to another file", target.getName());
}

void QueryOptions::printStage(const Plan &plan) const {
  print(plan.emit(getStages().at(emit), run.cpu));
}

void QueryOptions::printExplanation(const HeldTable &lines) const {
  if (!output.file.empty() || !save.empty() || !refresh.empty() ||
      !extent.empty())
    throw CLI::ValidationError("EXPLAIN or DESCRIBE",
                               "expected no -o, --save, --refresh or --extent");
  if (!output.format.empty() || lines.getSchema()->num_fields() > 1)
    return writeResult(lines, output);
  lines.forEachBatch([](const arrow::RecordBatch &batch) {
    for (std::optional<std::string_view> line :
         arrow::StringArray(batch.column_data(0)))
      print(escapeForTerminal(line.value_or("")) + "\n");
  });
}

void QueryOptions::prepare() {
  output.getFormat();
  run.log = tell;
  workspace = std::make_unique<Workspace>(run);
  if (!showsTiming)
    return;
  run.timing = [](std::string_view phase, double seconds) {
    std::cerr
        << llvm::formatv("{0,-18}{1,10:F1} ms\n", phase, 1000 * seconds).str();
  };
  run.skipped = [](uint64_t rows, std::string_view cause) {
    std::cerr << llvm::formatv("{0,-18}{1,10} rows, by {2}\n", "skipped", rows,
                               cause)
                     .str();
  };
}

const std::optional<State> &QueryOptions::getOldState() {
  // A state that cannot be looked at must not pass for none, and be replaced.
  if (Location file = locate(refresh);
      !old && file.volume->getKind(file.path) != Volume::Kind::Missing)
    old = loadState(refresh, *workspace);
  return old;
}

/// A query is translated from the files that are left.
Tables QueryOptions::prepareTables() {
  Tables tables = flags.getTables(run);
  return !missing.empty() && getOldState()
             ? allowForVanishedSources(*old, tables, run)
             : tables;
}

void QueryOptions::compute(const Plan &plan, const Tables &named) {
  protectInputs(plan.getTableNames());
  result.reset();
  state.reset();
  if (!save.empty())
    state = foldPlan(plan, named, *workspace, getExtent());
  else if (refresh.empty())
    result = runPlan(plan, named, *workspace, getExtent());
  else
    state = refreshPlan(plan, getOldState(), named, *workspace,
                        {missing.empty()     ? Missing::Refuse
                         : missing == "keep" ? Missing::Keep
                                             : Missing::Forget});
}

void QueryOptions::write() {
  if (!state)
    return writeResult(*result, output);
  if (!save.empty())
    return saveState(*state, save, *workspace);
  saveState(*state, refresh, *workspace);
  for (const std::string &reason : state->getRefolded())
    tell("read every row again: " + reason);
  tell(llvm::formatv("read {0} of {1} rows", state->getRowsScanned(),
                     state->getRows())
           .str());
  writeResult(finalizeState(*state, *workspace), output);
}

void QueryOptions::runRaw(PlanText plan) {
  if (!save.empty() || !refresh.empty() || showsTiming)
    throw CLI::ValidationError("a raw plan",
                               "expected no --save, --refresh or --timing");
  RawCompiler compiler({.cpu = run.cpu, .log = tell});
  if (!emit.empty())
    return print(compiler.emit(plan, getStages().at(emit)));
  prepare();
  protectInputs({});
  Kernel kernel = compiler.compile(plan);
  RawArguments arguments(kernel, flags.getTables(run), flags.getParameters(),
                         getExtent(), *workspace);
  writeResult(runKernel(kernel, arguments, *workspace), output);
}

std::string cli::readText(const std::string &path) {
  auto text = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!text)
    fail(text.getError() == std::errc::no_such_file_or_directory
             ? ErrorCode::NotFound
             : ErrorCode::Io,
         "cannot read '{0}': {1}", path, text.getError().message());
  return (*text)->getBuffer().str();
}

void cli::addQueryCommands(CLI::App &app) {
  auto options = std::make_shared<QueryOptions>();
  CLI::App *sql = app.add_subcommand("sql", "Run a query");
  sql->add_option("query", options->source, "The query, or - for stdin")
      ->type_name("QUERY")
      ->required();
  options->flags.addParameters(*sql);
  options->addTo(*sql);
  sql->callback([options] {
    Parameters parameters = options->flags.getParameters();
    std::string query =
        options->source == "-" ? readText("-") : options->source;
    if (!options->emit.empty())
      return options->printStage(
          Plan::fromSql(query, options->flags.getTables(options->run),
                        options->run, parameters));
    options->prepare();
    Tables tables = options->prepareTables();
    auto compute = [&](const Plan &plan, const Tables &own) {
      options->compute(plan, own);
    };
    Purpose purpose = options->save.empty() && options->refresh.empty() &&
                              options->extent.empty()
                          ? Purpose::Result
                          : Purpose::State;
    if (auto lines =
            useSql(query, tables, options->run, parameters, purpose, compute))
      return options->printExplanation(*lines);
    options->write();
  });

  CLI::App *run = app.add_subcommand("run", "Run a table plan or a raw plan");
  run->add_option("plan", options->source, "The plan's file, or - for stdin")
      ->type_name("PLAN.mlir")
      ->required();
  options->flags.addParameters(
      *run, "A raw plan's number, or the column for one of its lanes");
  options->addTo(*run);
  run->callback([options] {
    std::string text = readText(options->source);
    if (PlanText given{text, options->source}; given.isRaw())
      return options->runRaw(given);
    if (!options->flags.parameters.empty())
      throw CLI::ValidationError("--param", "a table plan has no parameters");
    Plan plan(text, options->source);
    if (!options->emit.empty())
      return options->printStage(plan);
    options->prepare();
    options->compute(plan, options->prepareTables());
    options->write();
  });
}
