// Defines the grid suite: one filtered, grouped sum over three 32-bit columns.

#include "Baselines.h"
#include "Suite.h"
#include "segfold/PlanBuilder.h"

#include <benchmark/benchmark.h>

#include <random>

using namespace segfold;
using namespace segfold::bench;

namespace {
struct Data {
  std::vector<int32_t> test;
  std::vector<uint32_t> key;
  std::vector<int32_t> value;
  std::vector<int64_t> sums;
  std::vector<int64_t> walkedSums;
};
} // namespace

/// Tests are uniform below 100, so a limit is the percentage that it selects.
static std::shared_ptr<Data> generate(uint64_t rows, uint32_t groups) {
  auto data = std::make_shared<Data>(
      std::vector<int32_t>(rows), std::vector<uint32_t>(rows),
      std::vector<int32_t>(rows), std::vector<int64_t>(groups),
      std::vector<int64_t>(groups));
  std::mt19937_64 random(groups);
  for (uint64_t row = 0; row < rows; ++row) {
    uint64_t bits = random();
    data->test[row] = static_cast<int32_t>((bits & UINT32_MAX) * 100 >> 32);
    data->key[row] = (bits >> 32) * groups >> 32;
    data->value[row] = static_cast<int32_t>(random());
  }
  return data;
}

static std::string getPlan(uint32_t groups) {
  PlanBuilder plan("grid");
  auto test = plan.lane<int32_t>("a");
  auto by = plan.key(plan.lane<uint32_t>("k"), groups);
  auto value = plan.lane<int32_t>("v");
  auto where = plan.compare(PlanBuilder::Predicate::Lt, test,
                            plan.splat<int32_t>(plan.number("t")));
  plan.output(plan.group(PlanBuilder::Kind::Sum,
                         {by, where, plan.extent("rows")}, value));
  return plan.text();
}

static Job prepare(const Options &options, uint32_t groups, int32_t percent) {
  Baselines baselines = getBaselines(options.engine.cpu);
  Kernel kernel = Engine(options.engine).compile(getPlan(groups));
  std::shared_ptr<Data> data = generate(options.rows, groups);
  Columns columns = {data->test, data->key, data->value};
  auto fold = [=] {
    kernel.run({data->test, data->key, data->value, percent,
                Extent{0, data->test.size()}},
               {data->sums});
  };
  auto walk = [=] { baselines.walk(columns, percent, data->walkedSums); };
  auto read = [=] { benchmark::DoNotOptimize(baselines.read(columns)); };
  return {options.rows,
          {{"segfold", fold}, {"walk", walk}, {"read", read}},
          [=] { return data->sums == data->walkedSums; }};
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
