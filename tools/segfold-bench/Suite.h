// What a benchmark suite gives to the driver that times it.

#ifndef SEGFOLD_BENCH_SUITE_H
#define SEGFOLD_BENCH_SUITE_H

#include "segfold/Engine.h"

#include <functional>
#include <string>
#include <vector>

namespace segfold::bench {

struct Options {
  EngineOptions engine;
  uint64_t rows = 32'000'000;
};

/// One way to do a cell's job. All of `run` is timed.
struct System {
  std::string name;
  std::function<void()> run;
};

/// One job, ready to run. It owns its data.
struct Job {
  uint64_t rows;
  /// segfold, the walk and, in all of a suite's jobs or none, the read.
  std::vector<System> systems;
  /// Whether the results of the systems' last runs agree.
  std::function<bool()> check;
};

/// A line of a suite's table. Its data is made only if it is to run.
struct Cell {
  std::string name;
  std::function<Job()> prepare;
};

/// `sum(v) GROUP BY k WHERE a < t`, for several K and shares of selected rows.
std::vector<Cell> getGridSuite(const Options &options);

/// That query with other addresses, folds, keys and extents, and a sink merge.
std::vector<Cell> getShapesSuite(const Options &options);

} // namespace segfold::bench

#endif // SEGFOLD_BENCH_SUITE_H
