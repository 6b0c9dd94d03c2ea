// Folds the host's own arrays on its own threads, and merges the partial sinks.

#include <segfold/Engine.h>
#include <segfold/PlanBuilder.h>

#include <iostream>
#include <thread>
#include <vector>

using segfold::PlanBuilder;

constexpr uint64_t kShops = 3, kSales = 1'000'000, kThreads = 4;

/// sum(amount) where amount >= least, for each shop.
static std::string buildPlan() {
  PlanBuilder plan;
  auto shop = plan.lane<uint32_t>("shop");
  auto amount = plan.lane<int32_t>("amount");
  auto least = plan.splat<int32_t>(plan.number("least"));
  auto rows = plan.extent("rows");
  auto isLarge = plan.compare(PlanBuilder::Predicate::Ge, amount, least);
  plan.output(plan.group(
      PlanBuilder::Kind::Sum,
      {.by = plan.key(shop, kShops), .where = isLarge, .over = rows}, amount));
  return plan.text();
}

static void sumOnThreads() {
  std::vector<uint32_t> shops;
  std::vector<int32_t> amounts;
  for (uint64_t sale = 0; sale < kSales; ++sale) {
    shops.push_back(sale % kShops);
    amounts.push_back(static_cast<int32_t>(sale % 100));
  }

  segfold::Engine engine;
  segfold::Kernel kernel = engine.compile(buildPlan());
  std::vector parts(kThreads, std::vector<int64_t>(kShops));
  {
    std::vector<std::jthread> threads(kThreads);
    for (uint64_t i = 0; i < kThreads; ++i)
      threads[i] = std::jthread([&, i] {
        segfold::Extent rows{i * kSales / kThreads,
                             (i + 1) * kSales / kThreads};
        kernel.run({shops, amounts, 50, rows}, {parts[i]});
      });
  }
  for (uint64_t i = 1; i < kThreads; ++i)
    kernel.merge(0, parts[0], parts[i]);
  for (uint64_t shop = 0; shop < kShops; ++shop)
    std::cout << "shop " << shop << ": " << parts[0][shop] << '\n';
}

int main() try { sumOnThreads(); } catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
