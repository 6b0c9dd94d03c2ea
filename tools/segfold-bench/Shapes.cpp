// Defines the shapes suite: the grid's query, changed in one way in each cell.

#include "Fixture.h"

#include <algorithm>
#include <cmath>
#include <random>

using namespace segfold;
using namespace segfold::bench;
using Kind = PlanBuilder::Kind;

constexpr uint32_t kFew = 100, kMany = 10'000;
constexpr int32_t kPercent = 50;

static std::shared_ptr<Fixture> generate(uint64_t rows, uint32_t keys,
                                         size_t slots) {
  return std::make_shared<Fixture>(getUniform(rows, keys, /*seed=*/1), kPercent,
                                   slots);
}

/// Lets both systems read the same memory.
template <typename T>
static std::shared_ptr<const T> share(T column) {
  return std::make_shared<const T>(std::move(column));
}

static Job prepareVia(const Options &options, Baselines loops) {
  FilteredPlan plan;
  auto zone = plan.key(plan.lane<uint32_t>("z"), kFew);
  plan.fold(Kind::Sum, plan.via(plan.k, zone), plan.v);
  Kernel kernel = Engine(options.engine).compile(plan.text());

  auto data = generate(options.rows, kMany, kFew);
  auto z = share(getUniform(kMany, kFew, /*seed=*/2));
  auto fold = [=] {
    kernel.run({data->a, data->k, data->v, data->t, data->getExtent(), *z},
               {data->folded});
  };
  return makeJob(data, fold,
                 [=] { loops.sumVia(data->getRows(), *z, data->walked); });
}

static Job preparePair(const Options &options, Baselines loops) {
  constexpr uint32_t kStride = 10;
  FilteredPlan plan;
  auto minor = plan.key(plan.lane<uint32_t>("j"), kStride);
  plan.fold(Kind::Sum, plan.pair(plan.key(plan.k, kFew), minor), plan.v);
  Kernel kernel = Engine(options.engine).compile(plan.text());

  auto data = generate(options.rows, kFew, kFew * kStride);
  auto j = share(getUniform(options.rows, kStride, /*seed=*/2));
  auto fold = [=] {
    kernel.run({data->a, data->k, data->v, data->t, data->getExtent(), *j},
               {data->folded});
  };
  return makeJob(data, fold, [=] {
    loops.sumPair(data->getRows(), j->data(), kStride, data->walked);
  });
}

/// One key in ten dangles, on each side.
template <auto Baseline>
static Job prepareTwoVias(const Options &options, Baselines loops) {
  constexpr uint32_t kStride = 10, kForeign = kMany - kMany / 10;
  FilteredPlan plan;
  auto j = plan.lane<uint32_t>("j");
  auto hi = plan.via(plan.k, plan.key(plan.lane<uint32_t>("y"), kFew));
  auto lo = plan.via(j, plan.key(plan.lane<uint32_t>("z"), kStride));
  plan.fold(Kind::Sum, plan.pair(hi, lo), plan.v);
  Kernel kernel = Engine(options.engine).compile(plan.text());

  auto data = generate(options.rows, kMany, kFew * kStride);
  auto second = share(getUniform(options.rows, kMany, /*seed=*/2));
  auto y = share(getUniform(kForeign, kFew, /*seed=*/3));
  auto z = share(getUniform(kForeign, kStride, /*seed=*/4));
  auto fold = [=] {
    kernel.run({data->a, data->k, data->v, data->t, data->getExtent(), *second,
                *y, *z},
               {data->folded});
  };
  return makeJob(data, fold, [=] {
    (loops.*Baseline)(data->getRows(), {second->data(), *y, *z, kStride},
                      data->walked);
  });
}

template <size_t Bytes, auto Baseline>
static Job prepareRecords(const Options &options, Baselines loops) {
  using Row = Record<Bytes>;
  PlanBuilder plan;
  auto a = plan.field<int32_t>("a", Bytes);
  auto by = plan.key(plan.field<uint32_t>("k", Bytes), kFew);
  auto v = plan.field<int32_t>("v", Bytes);
  auto where = plan.compare(PlanBuilder::Predicate::Lt, a,
                            plan.splat<int32_t>(plan.number("t")));
  plan.output(plan.group(Kind::Sum, {by, where, plan.extent("rows")}, v));
  Kernel kernel = Engine(options.engine).compile(plan.text());

  auto data = generate(options.rows, kFew, kFew);
  std::vector<Row> all(options.rows);
  for (size_t row = 0; row < all.size(); ++row)
    all[row] = {data->a[row], data->k[row], data->v[row]};
  auto rows = share(std::move(all));
  auto fold = [=] {
    kernel.run(
        {Argument::field(*rows, &Row::test), Argument::field(*rows, &Row::key),
         Argument::field(*rows, &Row::value), data->t, data->getExtent()},
        {data->folded});
  };
  return makeJob(data, fold,
                 [=] { (loops.*Baseline)(*rows, data->t, data->walked); });
}

static Job prepareScatter(const Options &options, Baselines loops) {
  constexpr uint32_t kTargets = 1 << 22;
  FilteredPlan plan;
  plan.fold(Kind::Scatter, plan.key(plan.k, kTargets));
  Kernel kernel = Engine(options.engine).compile(plan.text());

  auto data = generate(options.rows, kTargets, kTargets / 64);
  auto fold = [=] {
    kernel.run({data->a, data->k, data->v, data->t, data->getExtent()},
               {{ValueType::Mask, data->folded.data(), kTargets}});
  };
  return makeJob(data, fold,
                 [=] { loops.scatter(data->getRows(), data->walked); });
}

/// A run has about four rows.
static Job prepareRuns(const Options &options, Baselines loops) {
  FilteredPlan plan;
  plan.output(
      plan.group(Kind::Runs, {.where = plan.where, .over = plan.rows}, plan.k));
  Kernel kernel = Engine(options.engine).compile(plan.text());

  auto data = generate(options.rows, 4, /*slots=*/1);
  for (uint32_t key = 0; uint32_t &die : data->k)
    die = key += !die;
  auto fold = [=] {
    std::array<int64_t, 3> slot;
    kernel.run({data->a, data->k, data->v, data->t, data->getExtent()}, {slot});
    kernel.finalize(0, slot, data->folded);
  };
  return makeJob(data, fold,
                 [=] { data->walked[0] = loops.countRuns(data->getRows()); });
}

static Job prepareFourFolds(const Options &options, Baselines loops) {
  FilteredPlan plan;
  auto by = plan.key(plan.k, kFew);
  plan.fold(Kind::Count, by);
  for (Kind kind : {Kind::Sum, Kind::Min, Kind::Max})
    plan.fold(kind, by, plan.v);
  Kernel kernel = Engine(options.engine).compile(plan.text());

  auto data = generate(options.rows, kFew, 4 * kFew);
  auto folded = [=](size_t i) { return Sink(&data->folded[i * kFew], kFew); };
  auto walked = [=](size_t i) { return Sink(&data->walked[i * kFew], kFew); };
  auto fold = [=] {
    kernel.run({data->a, data->k, data->v, data->t, data->getExtent()},
               {folded(0), folded(1), folded(2), folded(3)});
  };
  return makeJob(data, fold, [=] {
    std::ranges::fill(walked(2), INT64_MAX);
    std::ranges::fill(walked(3), INT64_MIN);
    loops.count(data->getRows(), walked(0));
    loops.sum(data->getRows(), walked(1));
    loops.min(data->getRows(), walked(2));
    loops.max(data->getRows(), walked(3));
  });
}

static Job prepareNulls(const Options &options, Baselines loops) {
  FilteredPlan plan;
  auto value = plan.nullIf(plan.v, plan.bitNot(plan.mask("valid")));
  plan.fold(Kind::Sum, plan.key(plan.k, kFew), value);
  Kernel kernel = Engine(options.engine).compile(plan.text());

  auto data = generate(options.rows, kFew, kFew);
  std::vector<uint64_t> words((options.rows + 63) / 64);
  for (size_t row = 0; uint32_t die : getUniform(options.rows, 20, 2)) {
    words[row / 64] |= uint64_t{die != 0} << row % 64;
    ++row;
  }
  auto valid = share(std::move(words));
  auto fold = [=] {
    kernel.run({data->a, data->k, data->v, data->t, data->getExtent(),
                Argument::mask(valid->data(), data->k.size())},
               {data->folded});
  };
  return makeJob(data, fold, [=] {
    loops.sumValid(data->getRows(), valid->data(), data->walked);
  });
}

static Job prepareZipf(const Options &options, Baselines) {
  std::discrete_distribution<uint32_t> zipf(
      kMany, 0.5, kMany + 0.5,
      [](double rank) { return std::pow(rank, -1.2); });
  std::mt19937_64 random(1);
  std::vector<uint32_t> keys(options.rows);
  std::ranges::generate(keys, [&] { return zipf(random); });
  return makeSumJob(
      options, std::make_shared<Fixture>(std::move(keys), kPercent, kMany));
}

static Job prepareSorted(const Options &options, Baselines) {
  std::vector<uint32_t> keys(options.rows);
  for (uint64_t row = 0; row < keys.size(); ++row)
    keys[row] = row * kMany / keys.size();
  return makeSumJob(
      options, std::make_shared<Fixture>(std::move(keys), kPercent, kMany));
}

/// Each system seeds one sink, and makes a call for each extent of the table.
static Job prepareExtents(const Options &options, Baselines loops) {
  Kernel kernel = Engine(options.engine).compile(getSumPlan(kFew));
  auto data = generate(options.rows, kFew, kFew);
  auto forEachExtent = [rows = options.rows](auto call) {
    for (uint64_t row = 0; row < rows; row += 200)
      call(Extent{row, std::min(row + 200, rows)});
  };
  auto fold = [=] {
    kernel.seed(0, data->folded);
    forEachExtent([&](Extent extent) {
      kernel.accumulate({data->a, data->k, data->v, data->t, extent},
                        {data->folded});
    });
  };
  return makeJob(data, fold, [=] {
    forEachExtent([&](Extent extent) {
      loops.sum(data->getRows().slice(extent.lo, extent.hi - extent.lo),
                data->walked);
    });
  });
}

/// A slot counts as a row, and the baseline is a plain vectorized loop.
static Job prepareMerge(const Options &options, Baselines loops) {
  Kernel kernel = Engine(options.engine).compile(getSumPlan(kMany));
  auto data = generate(kMany, kMany, kMany);
  auto part = share(std::vector<int64_t>(data->v.begin(), data->v.end()));
  uint64_t merges = (options.rows + kMany - 1) / kMany;
  auto merge = [=] {
    kernel.seed(0, data->folded);
    for (uint64_t i = 0; i < merges; ++i)
      kernel.merge(0, data->folded, *part);
  };
  Job job = makeJob(data, merge, [=] {
    for (uint64_t i = 0; i < merges; ++i)
      loops.merge(data->walked, *part);
  });
  job.rows = merges * kMany;
  return job;
}

std::vector<Cell> bench::getShapesSuite(const Options &options) {
  auto cell = [&](const char *name,
                  Job (*prepare)(const Options &, Baselines)) {
    return Cell{name, [=] {
                  return prepare(options, getBaselines(options.engine.cpu));
                }};
  };
  return {
      cell("via", prepareVia),
      cell("pair", preparePair),
      cell("two vias", prepareTwoVias<&Baselines::sumTwoVias>),
      cell("two vias, gathers", prepareTwoVias<&Baselines::gatherTwoVias>),
      cell("16-byte records", prepareRecords<16, &Baselines::sumShortRecords>),
      cell("44-byte records", prepareRecords<44, &Baselines::sumLongRecords>),
      cell("scatter", prepareScatter),
      cell("runs", prepareRuns),
      cell("four folds", prepareFourFolds),
      cell("5% nulls", prepareNulls),
      cell("zipf keys", prepareZipf),
      cell("sorted keys", prepareSorted),
      cell("200-row extents", prepareExtents),
      cell("sink merge", prepareMerge)};
}
