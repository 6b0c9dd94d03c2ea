// Tests table plans from many threads, on a host's executor, and cancelled.

#include "segfold/Plan.h"

#include <gtest/gtest.h>

#include <arrow/api.h>
#include <arrow/io/file.h>
#include <parquet/arrow/writer.h>

#include <fstream>
#include <numeric>
#include <ranges>
#include <thread>

using namespace segfold;

constexpr int64_t kTableRows = 1 << 20;

/// `v` is the row's number, and `k` its last three digits, as text.
static std::shared_ptr<arrow::Table> makeNumbered() {
  std::vector<int64_t> numbers(kTableRows);
  std::iota(numbers.begin(), numbers.end(), 0);
  arrow::StringBuilder keys;
  for (int64_t number : numbers)
    EXPECT_TRUE(keys.Append(std::to_string(number % 1000)).ok());
  auto values = std::make_shared<arrow::Int64Array>(
      kTableRows, arrow::Buffer::FromVector(numbers));
  auto schema = arrow::schema({{"k", arrow::utf8()}, {"v", arrow::int64()}});
  return arrow::Table::Make(schema, {*keys.Finish(), values});
}

static Tables makeTables() { return {{"t", Table(makeNumbered())}}; }

/// As a divisor, each `end` has a kernel of its own.
static Plan sumBelow(int64_t end, const Tables &tables) {
  return Plan::fromSql("SELECT sum(v)::BIGINT, k FROM t WHERE v // " +
                           std::to_string(end) + " = 0 GROUP BY k",
                       tables);
}

static void expectSumBelow(int64_t end, const arrow::Table &result) {
  const auto *sums = result.column(0)->chunk(0)->data()->GetValues<int64_t>(1);
  EXPECT_EQ(result.num_rows(), 1000);
  EXPECT_EQ(std::reduce(sums, sums + result.num_rows()), end * (end - 1) / 2);
}

TEST(ThreadTest, EightThreadsCompileAndRunTheSameAndDifferentPlans) {
  Tables tables = makeTables();
  Plan shared = sumBelow(kTableRows, tables);
  State half = shared.fold(tables, {}, Extent{0, 70});
  std::vector<std::jthread> threads(8);
  for (int64_t i = 0; i < 8; ++i)
    threads[i] = std::jthread([&, i] {
      expectSumBelow(kTableRows, *shared.run(tables, {.threads = 2}));
      for (int64_t end : {int64_t{5000}, 6000 + i})
        expectSumBelow(end, *sumBelow(end, tables).run(tables));
      State fresh = shared.refresh(half, tables);
      expectSumBelow(kTableRows,
                     *State::deserialize(fresh.serialize()).finalize());
    });
}

TEST(ThreadTest, ThreadsShareOneTextFileAndOneJoinedFile) {
  std::filesystem::path folder =
      testing::TempDir() + "segfold-threads-" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  std::ofstream text(folder / "t.csv");
  text << "id\n";
  for (int64_t row = kTableRows; row--;)
    text << row << '\n';
  text.close();
  auto file = *arrow::io::FileOutputStream::Open(folder / "d.parquet");
  ASSERT_TRUE(parquet::arrow::WriteTable(*makeNumbered(),
                                         arrow::default_memory_pool(), file,
                                         /*chunk_size=*/kTableRows / 9)
                  .ok());
  ASSERT_TRUE(file->Close().ok());

  Tables tables = {{"t", Table(std::vector{folder / "t.csv"})},
                   {"d", Table(std::vector{folder / "d.parquet"})}};
  for (std::string from : {"d", "t JOIN d ON id = v"})
    expectSumBelow(kTableRows, *runSql("SELECT sum(v)::BIGINT, k FROM " + from +
                                           " GROUP BY k",
                                       tables, {.threads = 4}));
  std::filesystem::remove_all(folder);
}

TEST(ThreadTest, ThreadsListSelectSummarizeAndLinkStatistics) {
  Tables tables = makeTables();
  // Each group's third value is 2 above its first.
  for (std::string rows : {"4", "262144"})
    for (uint64_t memory : {0, 8 << 20}) {
      std::string query =
          "SELECT max(third - lowest), max(n) FROM ("
          "SELECT min(v) AS lowest, count(DISTINCT v % 4) AS n, "
          "quantile_disc(v, 3 / " +
          rows +
          ") AS third "
          "FROM t GROUP BY v // " +
          rows + ")";
      auto result = runSql(query, tables, {.threads = 5, .memory = memory});
      for (auto [column, want] : {std::pair(0, 2), std::pair(1, 4)})
        EXPECT_EQ(
            *result->column(column)->chunk(0)->data()->GetValues<int64_t>(1),
            want);
    }
}

TEST(ThreadTest, ThreadsCodeJoinMergeSortAndSpillManyGroups) {
  for (uint64_t memory : {0, 8 << 20}) {
    RunOptions options{.threads = 5, .memory = memory};
    Tables tables = makeTables();
    tables.emplace(
        "u", Table(runSql("SELECT v * 1000003 AS id, v FROM t GROUP BY ALL",
                          tables, options)));
    Plan plan = Plan::fromSql(
        "SELECT sum(u.v)::BIGINT, u.id FROM u JOIN u AS d ON u.id = d.id "
        "WHERE d.v < 300000 GROUP BY ROLLUP (u.id) ORDER BY 1 DESC",
        tables);
    std::array halves = {
        plan.fold(tables, options, Extent{0, 70'000}),
        plan.fold(tables, options, Extent{70'000, kTableRows})};
    auto result =
        *State::merge(halves, options).finalize(options)->CombineChunks();
    const auto *sums =
        result->column(0)->chunk(0)->data()->GetValues<int64_t>(1);
    ASSERT_EQ(result->num_rows(), 300'001);
    EXPECT_EQ(sums[0], int64_t{300'000} * 299'999 / 2);
    EXPECT_TRUE(
        std::ranges::equal(std::span(sums + 1, 300'000),
                           std::views::iota(0, 300'000) | std::views::reverse));
    auto labels =
        runSql("SELECT k, v FROM t GROUP BY ALL", tables, options)->column(0);
    EXPECT_EQ(labels->length(), kTableRows);
    EXPECT_TRUE(labels->ValidateFull().ok() &&
                labels->type()->Equals(arrow::utf8()));
    EXPECT_EQ(labels->num_chunks() == 1, !memory);
  }
}

TEST(ThreadTest, AnExecutorMayRunItsTasksAtOnceOrTooLate) {
  Tables tables = makeTables();
  Plan plan = sumBelow(kTableRows, tables);
  // The first run also makes the table's codes, with tasks of its own.
  plan.run(tables);
  std::vector<std::function<void()>> late;
  std::vector<std::jthread> prompt;
  RunOptions options{.threads = 4};
  options.executor = [&](std::function<void()> task) {
    if (late.empty())
      late.push_back(std::move(task));
    else
      prompt.emplace_back(std::move(task));
  };
  expectSumBelow(kTableRows, *plan.run(tables, options));
  ASSERT_EQ(late.size() + prompt.size(), 3U);
  late[0]();
}

TEST(ThreadTest, ACancelledFoldStopsAtOnceAndLosesNothing) {
  Tables tables = makeTables();
  Plan plan = sumBelow(kTableRows, tables);
  State old = plan.fold(tables, {}, Extent{0, 70});
  std::stop_source source;
  int callsAfter = 0;
  RunOptions options{.threads = 1, .cancellation = source.get_token()};
  options.progress = [&](uint64_t rows) {
    callsAfter += source.stop_requested();
    if (rows)
      source.request_stop();
  };
  try {
    plan.refresh(old, tables, options);
    ADD_FAILURE() << "it ran to the end";
  } catch (const Error &error) {
    EXPECT_EQ(error.code(), ErrorCode::Cancelled);
  }
  EXPECT_EQ(callsAfter, 0);
  expectSumBelow(kTableRows, *plan.refresh(old, tables).finalize());
}
