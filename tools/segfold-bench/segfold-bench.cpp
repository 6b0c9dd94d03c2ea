// Times each suite's cells, checks their results, and prints a table of them.

#include "Suite.h"

#include <CLI/CLI.hpp>
#include <benchmark/benchmark.h>

#include <cmath>
#include <format>
#include <iostream>
#include <map>
#include <regex>

using namespace segfold::bench;

namespace {
/// Keeps the best time of each system.
struct BestTimes : benchmark::BenchmarkReporter {
  bool ReportContext(const Context &) override { return true; }
  void ReportRuns(const std::vector<Run> &runs) override {
    for (const Run &run : runs) {
      double time = run.GetAdjustedRealTime();
      double &best = nanoseconds.try_emplace(run.run_name.function_name, time)
                         .first->second;
      best = std::min(best, time);
    }
  }

  std::map<std::string, double> nanoseconds;
};
} // namespace

/// Returns each system's best time per row. They take turns, so that a spell of
/// noise on the machine falls on all of them.
static std::vector<double> measure(const Job &job, unsigned rounds) {
  benchmark::ClearRegisteredBenchmarks();
  for (unsigned round = 0; round < rounds; ++round)
    for (const System &system : job.systems)
      benchmark::RegisterBenchmark(system.name, [&](benchmark::State &state) {
        while (state.KeepRunning())
          system.run();
      })->Iterations(1);
  BestTimes best;
  benchmark::RunSpecifiedBenchmarks(&best, "all");

  std::vector<double> times;
  times.reserve(job.systems.size());
  for (const System &system : job.systems)
    times.push_back(best.nanoseconds.at(system.name) /
                    static_cast<double>(job.rows));
  return times;
}

static void printHeader(const std::string &suite, const Job &job) {
  std::cout << std::format("\n| {:<17} |", suite + ", ns/row");
  for (const System &system : job.systems)
    std::cout << std::format(" {:>7} |", system.name);
  std::cout << " speed over walk |";
  if (job.systems.size() > 2)
    std::cout << " speed over read | time over read |";
  std::cout << "\n| --- |";
  for (size_t column = 0; column < 3 * (job.systems.size() - 1); ++column)
    std::cout << " ---: |";
  std::cout << '\n';
}

/// A speed above 1 means that segfold is faster.
static void printLine(const std::string &name, std::span<const double> times) {
  std::cout << std::format("| {:<17} |", name);
  for (double time : times)
    std::cout << std::format(" {:7.2f} |", time);
  for (double time : times.subspan(1))
    std::cout << std::format(" {:15.2f} |", time / times[0]);
  if (times.size() > 2)
    std::cout << std::format(" {:14.2f} |", times[0] / times[2]);
  std::cout << '\n' << std::flush;
}

static void runSuite(const std::string &suite, const std::vector<Cell> &cells,
                     unsigned rounds) {
  std::vector<double> means;
  for (const Cell &cell : cells) {
    Job job = cell.prepare();
    std::vector<double> times = measure(job, rounds);
    if (!job.check())
      throw std::runtime_error("the results differ in " + cell.name);
    if (means.empty()) {
      printHeader(suite, job);
      means.assign(times.size(), 1);
    }
    printLine(cell.name, times);
    for (size_t i = 0; i < times.size(); ++i)
      means[i] *= std::pow(times[i], 1 / static_cast<double>(cells.size()));
  }
  printLine("geometric mean", means);
}

int main(int argc, char **argv) try {
  const std::map<std::string, decltype(&getGridSuite)> suites = {
      {"grid", getGridSuite}, {"shapes", getShapesSuite}};

  Options options;
  std::vector<std::string> chosen;
  std::string filter;
  unsigned rounds = 7;
  CLI::App app("Times segfold beside its baselines, on one thread.");
  app.option_defaults()->always_capture_default();
  app.add_option("suite", chosen, "The suites to run; default all")
      ->check(CLI::IsMember(suites));
  app.add_option("--cell", filter, "Only cells that this regex finds");
  app.add_option("--rows", options.rows, "Rows in a table")
      ->check(CLI::PositiveNumber);
  app.add_option("--rounds", rounds, "Runs of each system; the best counts")
      ->check(CLI::PositiveNumber);
  app.add_option("--cpu", options.engine.cpu,
                 "x86-64-v3 or x86-64-v4, for all systems; default this CPU");
  app.add_option("--strategy", options.engine.strategy,
                 "sparse, dense, table or registers; default the compiler's");
  app.add_option("--tile-rows", options.engine.tileRows, "Rows in a tile");
  CLI11_PARSE(app, argc, argv);
  int noFlags = 1;
  benchmark::Initialize(&noFlags, argv);

  const std::regex pattern(filter);
  bool ran = false;
  for (const auto &[name, getCells] : suites) {
    if (!chosen.empty() && std::ranges::count(chosen, name) == 0)
      continue;
    std::vector<Cell> cells = getCells(options);
    std::erase_if(cells, [&](const Cell &cell) {
      return !std::regex_search(cell.name, pattern);
    });
    if (cells.empty())
      continue;
    runSuite(name, cells, rounds);
    ran = true;
  }
  if (!ran)
    throw std::runtime_error("no cell's name matches '" + filter + "'");
  return 0;
} catch (const std::exception &error) {
  std::cerr << "segfold-bench: " << error.what() << '\n';
  return 1;
}
