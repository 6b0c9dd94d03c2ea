// Defines the grid suite: one filtered, grouped sum over three 32-bit columns.

#include "Fixture.h"

#include <benchmark/benchmark.h>

using namespace segfold;
using namespace segfold::bench;

static Job prepare(const Options &options, uint32_t groups, int32_t percent) {
  auto data = std::make_shared<Fixture>(
      getUniform(options.rows, groups, /*seed=*/1), percent, groups);
  auto read = [data, loops = getBaselines(options.engine.cpu)] {
    benchmark::DoNotOptimize(loops.read(data->getRows()));
  };
  Job job = makeSumJob(options, data);
  job.systems.push_back({"read", read});
  return job;
}

std::vector<Cell> bench::getGridSuite(const Options &options) {
  std::vector<Cell> cells;
  for (uint32_t groups : {4, 100, 10'000, 1'000'000})
    for (int32_t percent : {1, 50, 100})
      cells.push_back(
          {"K=" + std::to_string(groups) + ", " + std::to_string(percent) + "%",
           [=] { return prepare(options, groups, percent); }});
  return cells;
}
