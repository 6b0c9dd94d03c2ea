// Generates the raw suites' tables, and pairs a kernel with its walk.

#include "Fixture.h"

#include <algorithm>
#include <random>

using namespace segfold;
using namespace segfold::bench;

std::string bench::getSumPlan(uint32_t groups) {
  FilteredPlan plan;
  plan.fold(PlanBuilder::Kind::Sum, plan.key(plan.k, groups), plan.v);
  return plan.text();
}

std::vector<uint32_t> bench::getUniform(uint64_t count, uint32_t end,
                                        uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<uint32_t> numbers(count);
  std::ranges::generate(numbers, [&] { return (random() >> 32) * end >> 32; });
  return numbers;
}

Fixture::Fixture(std::vector<uint32_t> keys, int32_t percent, size_t slots)
    : k(std::move(keys)), a(k.size()), v(k.size()), t(percent), folded(slots),
      walked(slots) {
  std::mt19937_64 random;
  for (size_t row = 0; row < k.size(); ++row) {
    uint64_t bits = random();
    a[row] = static_cast<int32_t>((bits >> 32) * 100 >> 32);
    v[row] = static_cast<int32_t>(bits);
  }
}

Job bench::makeJob(const std::shared_ptr<Fixture> &data,
                   std::function<void()> fold, std::function<void()> walk) {
  auto seedAndWalk = [data, walk = std::move(walk)] {
    std::ranges::fill(data->walked, 0);
    walk();
  };
  return {data->k.size(),
          {{"segfold", std::move(fold)}, {"walk", seedAndWalk}},
          [=] { return data->folded == data->walked; }};
}

Job bench::makeSumJob(const Options &options,
                      const std::shared_ptr<Fixture> &data) {
  Baselines loops = getBaselines(options.engine.cpu);
  Kernel kernel =
      Engine(options.engine).compile(getSumPlan(data->folded.size()));
  auto fold = [=] {
    kernel.run({data->a, data->k, data->v, data->t, data->getExtent()},
               {data->folded});
  };
  return makeJob(data, fold, [=] { loops.sum(data->getRows(), data->walked); });
}
