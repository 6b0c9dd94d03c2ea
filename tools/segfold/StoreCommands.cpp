// The commands that write stores.

#include "Commands.h"
#include "JIT/DiskCache.h"
#include "Output.h"
#include "TextFormats.h"
#include "segfold/Store.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <indicators/progress_bar.hpp>
#include <unistd.h>

using namespace segfold;
using namespace segfold::cli;

using Method = CompactOptions::Method;

constexpr int kSkippedSegments = 3;

static std::string describeSegments(llvm::ArrayRef<Segment> segments) {
  uint64_t rows = 0, bytes = 0;
  for (const Segment &segment : segments) {
    rows += segment.rows;
    bytes += segment.bytes;
  }
  return llvm::formatv("{0} segment{1}, {2} rows, {3} bytes", segments.size(),
                       segments.size() == 1 ? "" : "s", rows, bytes);
}

std::string cli::describeStore(const std::string &path) {
  StoreSummary store = Store(path).inspect({.log = tell});
  std::vector<std::string> lines = {"columns:"};
  for (const auto &[name, type] : store.columns)
    llvm::append_values(lines, llvm::formatv("  {0}: {1}", name, type));
  if (!store.views.empty())
    lines.emplace_back("views:");
  for (const auto &[name, query] : store.views) {
    llvm::SmallVector<llvm::StringRef> rows;
    llvm::SplitString(query, rows, "\r\n");
    lines.push_back(llvm::formatv(
        "  {0}: {1}", name,
        llvm::join(llvm::map_range(
                       rows, [](llvm::StringRef row) { return row.trim(); }),
                   " ")));
  }
  lines.push_back(llvm::formatv("partition: {0} rows{1}{2}",
                                store.partitionRows,
                                store.partedBy.empty() ? "" : ", parted by ",
                                llvm::join(store.partedBy, ", ")));
  lines.push_back("pending: " + describeSegments(store.pending));
  for (const Segment &segment : store.pending)
    lines.push_back(
        llvm::formatv("  {0}: {1} rows, {2} bytes",
                      segment.path.lexically_relative(path).string(),
                      segment.rows, segment.bytes));
  return llvm::join(llvm::map_range(lines, escapeForTerminal), "\n") + "\n";
}

static void addAppend(CLI::App &app) {
  struct Options {
    std::string store;
    std::vector<std::filesystem::path> files;
    AppendOptions append;
    TableOptions table;
  };
  auto options = std::make_shared<Options>();
  CLI::App *command =
      app.add_subcommand("append", "Add rows to a store, or create it");
  command->add_option("store", options->store, "The store's folder")
      ->type_name("STORE")
      ->required();
  command
      ->add_option("files", options->files,
                   "Files, folders or globs, appended all at once")
      ->type_name("FILE")
      ->required();
  command->add_option("--id", options->append.id,
                      "Repeating an append with this id does nothing");
  command
      ->add_option("--split-by", options->append.splitByColumns,
                   "Write a segment for each combination of values")
      ->type_name("COL,COL")
      ->allow_extra_args(false);
  command
      ->add_option("--split-by-first-char", options->append.splitByFirstChar,
                   "Write a segment for each first character")
      ->type_name("COLUMN")
      ->excludes("--split-by");
  command->add_flag(
      "--add-columns", options->append.addsColumns,
      "Add the columns that the store lacks, as null in older rows");
  command->add_flag("--union-by-name", options->table.unionByName,
                    "Read a column that a file lacks as null there");
  addCsvFlags(*command, options->table.csv);
  command->callback([options] {
    Table rows(options->files, options->table);
    tell("appended " +
         describeSegments(Store(options->store)
                              .append(rows, options->append, {.log = tell})));
  });
}

static void printBatches(const CompactReport &report) {
  // Paths sort in append order.
  std::map<std::filesystem::path, std::string> steps;
  for (const std::vector<Segment> &batch : report.batches)
    steps[batch.front().path] = "by part:   " + describeSegments(batch);
  for (const Segment &segment : report.byColumn)
    steps[segment.path] = "by column: " + describeSegments(segment);
  for (const auto &[path, step] : steps)
    print(step + "\n");
}

static void compact(const Store &store, const CompactOptions &options) {
  RunOptions run{.log = tell, .cacheFolder = DiskCache::getUsersFolder()};
  std::optional<indicators::ProgressBar> bar;
  if (isatty(STDERR_FILENO) && !options.dryRun) {
    StoreSummary summary = store.inspect();
    uint64_t rows = summary.partitionRows;
    for (const Segment &segment : summary.pending)
      rows += segment.rows;
    bar.emplace(indicators::option::BarWidth(40),
                indicators::option::ShowPercentage(true),
                indicators::option::Stream(std::cerr));
    run.progress = [&bar, rows](uint64_t done) {
      if (size_t percent = std::min<uint64_t>(99, 50 * done / (rows + 1));
          percent > bar->current())
        bar->set_progress(percent);
    };
  }
  CompactReport report = store.compact(options, run);
  if (bar)
    bar->set_progress(100);

  std::vector<Segment> merged = report.byColumn;
  for (const std::vector<Segment> &batch : report.batches)
    llvm::append_range(merged, batch);
  if (options.dryRun)
    printBatches(report);
  tell((options.dryRun ? "would merge " : "merged ") +
       describeSegments(merged));
  if (!report.skipped.empty())
    throw CLI::RuntimeError(kSkippedSegments);
}

static void addCompact(CLI::App &app) {
  auto path = std::make_shared<std::string>();
  auto options = std::make_shared<CompactOptions>();
  auto size = CLI::AsSizeValue(/*kb_is_1000=*/true).description("");
  auto positive = CLI::Range(int64_t{1}, INT64_MAX).description("");
  std::map<std::string, Method> methods = {{"hybrid", Method::Hybrid},
                                           {"part", Method::Part},
                                           {"column", Method::Column}};
  CLI::App *command = app.add_subcommand(
      "compact", "Merge a store's segments into its partition");
  command->add_option("store", *path, "The store's folder")
      ->type_name("STORE")
      ->required();
  command
      ->add_option_function<std::vector<std::string>>(
          "--parted-by",
          [options](const auto &names) { options->partedBy = names; },
          "The columns to sort by; by default those of the last compaction")
      ->type_name("COL,COL")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      ->add_option_function<std::string>(
          "--method",
          [options, methods](const auto &name) {
            options->method = methods.at(name);
          },
          "Sort batches of whole segments (part), a column at a time (column), "
          "or by "
          "default each as its size allows")
      ->transform(CLI::IsMember(methods, CLI::ignore_case));
  command
      ->add_option("--limit-rows", options->limitRows,
                   "The most rows in a batch")
      ->type_name("N")
      ->check(positive);
  command
      ->add_option(
          "--limit-bytes", options->limitBytes,
          "The most bytes in a batch; by default an eighth of the memory")
      ->type_name("SIZE")
      ->transform(size)
      ->check(positive)
      ->excludes("--limit-rows");
  command
      ->add_option("--batch-segments", options->batchSegments,
                   "The most segments in a batch; by default 1000")
      ->type_name("N")
      ->check(positive);
  command
      ->add_option("--memory", options->memory,
                   "The memory to work in; by default 512MiB")
      ->type_name("SIZE")
      ->transform(size);
  command->add_flag("--dry-run", options->dryRun,
                    "Show the batches and methods, and change nothing");
  command->callback([path, options] { compact(Store(*path), *options); });
}

static void addViewCommands(CLI::App &app) {
  struct Options {
    std::string store, name, query;
    RunOptions run{.log = tell, .cacheFolder = DiskCache::getUsersFolder()};
  };
  auto options = std::make_shared<Options>();
  CLI::App *view = app.add_subcommand("view", "Add or drop a view of a store");
  view->require_subcommand(1);
  CLI::App *add = view->add_subcommand(
      "add",
      "Keep a query's state in the store, for the queries that it serves");
  CLI::App *drop = view->add_subcommand("drop", "Delete a view");
  for (CLI::App *command : {add, drop}) {
    command->add_option("store", options->store, "The store's folder")
        ->type_name("STORE")
        ->required();
    command->add_option("name", options->name, "The view's name")
        ->type_name("NAME")
        ->required();
  }
  add->add_option(
         "query", options->query,
         "A query with no joins, whose one table is the store, or - for "
         "stdin")
      ->type_name("QUERY")
      ->required();
  addResourceFlags(*add, options->run);
  add->callback([options] {
    Store(options->store)
        .addView(options->name,
                 options->query == "-" ? readText("-") : options->query,
                 options->run);
  });
  drop->callback([options] {
    Store(options->store).dropView(options->name, options->run);
  });
}

void cli::addStoreCommands(CLI::App &app) {
  addAppend(app);
  addCompact(app);
  addViewCommands(app);
}
