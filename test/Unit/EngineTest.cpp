// Tests the engine's cache, lifetimes, threads, options and diagnostics.

#include "Allocations.h"
#include "Support.h"

#include <latch>
#include <regex>
#include <thread>

using namespace segfold;
using namespace segfold::test;

/// Returns a plan that differs for each `addend`.
static std::string getPlan(int32_t addend) {
  PlanBuilder plan;
  plan.output(plan.group(Kind::Sum, {.over = plan.extent("rows")},
                         plan.constant(addend)));
  return plan.text();
}

static int64_t sum(const Kernel &kernel, uint64_t rows) {
  return runSinks(kernel, {Extent{0, rows}}, {1})[0][0];
}

/// Compiling allocates thousands of times, and finding a kernel hardly at all.
static bool isCached(const Engine &engine, int32_t addend) {
  std::string plan = getPlan(addend);
  return countAllocations([&] { engine.compile(plan); }) < 100;
}

TEST(EngineTest, CopiesShareTheCache) {
  Engine engine;
  std::optional<Engine> copy = engine;
  EXPECT_FALSE(isCached(engine, 1));
  EXPECT_TRUE(isCached(engine, 1));
  EXPECT_TRUE(isCached(*copy, 1));
}

TEST(EngineTest, TheCacheDropsTheLeastRecentlyUsed) {
  Engine engine({.cacheSize = 2});
  for (int32_t addend : {1, 2, 1, 3})
    engine.compile(getPlan(addend));
  EXPECT_TRUE(isCached(engine, 1));
  EXPECT_TRUE(isCached(engine, 3));
  EXPECT_FALSE(isCached(engine, 2));
}

TEST(EngineTest, AnEmptyCacheKeepsNothing) {
  Engine engine({.cacheSize = 0});
  EXPECT_EQ(sum(engine.compile(getPlan(2)), 10), 20);
  EXPECT_FALSE(isCached(engine, 2));
}

TEST(EngineTest, KernelsOutliveTheCacheAndTheEngine) {
  std::vector<Kernel> kernels;
  {
    Engine engine({.cacheSize = 1});
    for (int32_t addend : {1, 2, 3})
      kernels.push_back(engine.compile(getPlan(addend)));
    EXPECT_EQ(sum(kernels[0], 10), 10);
  }
  kernels.erase(kernels.begin());
  EXPECT_EQ(sum(kernels[0], 10), 20);
  EXPECT_EQ(sum(kernels[1], 10), 30);
}

static void runOnThreads(int count, const std::function<void(int)> &body) {
  std::latch start(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread)
    threads.emplace_back([&, thread] {
      start.arrive_and_wait();
      body(thread);
    });
}

TEST(EngineTest, ThreadsCompileRunAndEvictAtOnce) {
  Engine engine({.cacheSize = 2});
  runOnThreads(8, [&](int thread) {
    for (int round = 0; round < 4; ++round) {
      int32_t addend = (thread + round) % 5;
      EXPECT_EQ(sum(engine.compile(getPlan(addend)), 1'000), addend * 1'000);
      // Each thread must get its own plan's diagnostic.
      std::string name = "fold.thread" + std::to_string(thread);
      EXPECT_TRUE(
          refuses(ErrorCode::InvalidPlan, [&] { engine.compile(name); }, name));
    }
  });
}

TEST(EngineTest, ThreadsShareOneKernel) {
  PlanBuilder plan;
  auto by = plan.key(plan.lane<uint8_t>("key"), 4);
  plan.output(plan.group(Kind::Count, {.by = by, .over = plan.extent("rows")}));
  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    runOnThreads(8, [&](int thread) {
      std::vector<uint8_t> keys(50'000 + thread, thread % 4);
      Slots expected(4);
      expected[thread % 4] = std::ssize(keys);
      for (int round = 0; round < 50; ++round)
        ASSERT_EQ(runSinks(kernel, {keys, Extent{0, keys.size()}}, {4})[0],
                  expected);
    });
  });
}

TEST(EngineTest, MalformedPlansGetALineAndColumn) {
  auto withBody = [](const std::string &line) {
    return "fold.plan @p(%v: !fold.lane<si32>, %rows: !fold.extent) {\n" +
           line + "\n  fold.return %s : !fold.state<count>\n}";
  };
  for (auto [line, place] : {
           std::pair{"  %s = fold.frobnicate", "2:8"},
           {"  %s = fold.group median over %rows", "2:19"},
           {"  %s = fold.group count over %missing", "2:30"},
           {"  %s = fold.group count", "2:8"},
           {"  %s = fold.group count where %v over %rows", "2:31"},
       })
    EXPECT_TRUE(refuses(
        ErrorCode::InvalidPlan, [&] { getEngine().compile(withBody(line)); },
        place))
        << line;
}

TEST(EngineTest, EveryTruncatedPlanIsRefused) {
  std::string plan = getPlan(1);
  for (size_t length = 0; length < plan.rfind('}'); ++length)
    EXPECT_TRUE(refuses(ErrorCode::InvalidPlan, [&] {
      getEngine().compile(std::string_view(plan).substr(0, length));
    })) << length;
}

TEST(EngineTest, OnlyOneRawPlanIsAccepted) {
  std::string other =
      std::regex_replace(getPlan(2), std::regex("\"plan\""), "b");
  const char *table = R"(fold.plan @rows(%t: !fold.table) {
    %n = fold.group count
    %rows = fold.finalize %n : !fold.state<count> -> !fold.lane<si64>
    fold.result "rows" = %rows : !fold.lane<si64>
  })";
  for (const std::string &text :
       {getPlan(1) + other, std::string("module {}"), std::string(table)})
    EXPECT_TRUE(refuses(ErrorCode::InvalidPlan, [&] {
      getEngine().compile(text);
    })) << text;
}

TEST(EngineTest, BadOptionsAreRefused) {
  for (const EngineOptions &options : std::vector<EngineOptions>{
           {.cpu = "abacus"},
           {.tileRows = 0},
           {.tileRows = 100},
           {.tileRows = 32'768 + 64},
           {.strategy = "hope"},
       })
    EXPECT_TRUE(refuses(ErrorCode::InvalidArgument, [&] {
      Engine(options).compile(getPlan(1));
    })) << describe(options);
}

TEST(EngineTest, EmitsEachStage) {
  for (auto [stage, text] : {std::pair{EmitStage::Plan, "fold.group sum"},
                             {EmitStage::Vector, "scf."},
                             {EmitStage::LLVM, "define "},
                             {EmitStage::Assembly, ".globl"}})
    EXPECT_NE(getEngine().emit(getPlan(1), stage).find(text), std::string::npos)
        << text;
}

#ifdef __x86_64__
TEST(EngineTest, EmitsForACpuThatItWillNotRun) {
  // No CPU has both this one's XOP and AVX-512.
  Engine engine(
      {.cpu = __builtin_cpu_supports("xop") ? "x86-64-v4" : "bdver2"});
  EXPECT_FALSE(engine.emit(getPlan(1), EmitStage::Assembly).empty());
  EXPECT_TRUE(
      refuses(ErrorCode::Unsupported, [&] { engine.compile(getPlan(1)); }));
}
#endif
