// Tests when groups leave their table, and that all of them come back.

#include "CountedGroups.h"
#include "Grouping/Combine.h"
#include "Grouping/Gather.h"
#include "Grouping/RollUp.h"
#include "Support/Fail.h"

using namespace segfold;

constexpr int64_t kScatter = 1'000'000'007;

namespace {
/// Counts what is spilled, and refuses more than `room`.
class SmallDisk : public FileSystem {
public:
  std::unique_ptr<TemporaryFile> createTemporary(const Path &folder) override {
    return std::make_unique<File>(*this, FileSystem::createTemporary(folder));
  }

  uint64_t room = UINT64_MAX;
  std::atomic<uint64_t> written = 0;
  std::atomic<int> openFiles = 0;

private:
  struct File : TemporaryFile {
    File(SmallDisk &disk, std::unique_ptr<TemporaryFile> real)
        : disk(disk), real(std::move(real)) {
      ++disk.openFiles;
    }
    ~File() override { --disk.openFiles; }

    uint64_t append(std::string_view bytes) override {
      if ((disk.written += bytes.size()) > disk.room)
        fail(ErrorCode::Io, "the disk is full");
      return real->append(bytes);
    }
    void read(uint64_t offset, std::span<char> into) override {
      real->read(offset, into);
    }

    SmallDisk &disk;
    std::unique_ptr<TemporaryFile> real;
  };
};

/// Gives rows to the collectors of some threads, as a scan would.
struct Collecting {
  explicit Collecting(RunOptions given, size_t keys = 1)
      : options(std::move(given)), workspace(options, disk) {
    while (collectors.size() < options.threads)
      collectors.push_back(std::make_unique<Collector>(
          getIntegerKeys(keys), getCountRecord(), workspace));
  }

  void add(size_t thread, int64_t rows, const GetRow &getRow,
           double ahead = 0) {
    Collector &collector = *collectors[thread];
    Groups batch = makeRows(rows, getRow, expected);
    collector.startBatch(batch.labels, ahead);
    for (uint32_t group : collector.getNumbers(
             collector.findOrCreateGroups(batch.labels, nullptr)))
      ++static_cast<uint64_t *>(collector.getRecords())[group];
    collector.finishBatch();
  }

  GroupParts gather() {
    return gatherGroups(std::move(collectors), getCountRecord(), workspace);
  }

  void expectAllRows() {
    EXPECT_EQ(readCounts(GroupParts::view(holdGroups(gather(), 8, workspace),
                                          arrow::default_memory_pool())),
              expected);
  }

  SmallDisk disk;
  RunOptions options;
  Workspace workspace;
  std::vector<std::unique_ptr<Collector>> collectors;
  Counts expected;
};
} // namespace

TEST(CollectorTest, RowsThatRepeatStayInTheTable) {
  Collecting job({.threads = 1});
  job.add(0, 40'000, [](int64_t row) { return Labels{row % 900 * kScatter}; });
  EXPECT_TRUE(job.collectors[0]->getWholeTable());
  job.expectAllRows();
  EXPECT_EQ(job.disk.written, 0U);
}

TEST(CollectorTest, RowsPassThroughUntilTheyTurnOutToRepeat) {
  Collecting job({.threads = 1});
  auto addCycle = [&] {
    job.add(0, 20'000, [](int64_t row) { return Labels{row * kScatter}; });
  };
  addCycle();
  addCycle();
  Collector &collector = *job.collectors[0];
  EXPECT_EQ(collector.getCapacity(), 1U);
  for (int cycle = 0; cycle < 14; ++cycle)
    addCycle();
  EXPECT_GE(collector.getCapacity(), 20'000U);
  job.expectAllRows();
}

TEST(CollectorTest, AnArrayIsOnlyForRowsThatRepayIt) {
  for (double ahead : {0, 100}) {
    Collecting job({.threads = 1});
    job.add(0, 40'000, [](int64_t row) { return Labels{row * 12}; }, ahead);
    EXPECT_EQ(job.collectors[0]->hashesRows(), ahead == 0);
    job.expectAllRows();
  }
}

TEST(CollectorTest, ASortedKeyLeavesItsGroupsBehind) {
  Collecting job({.threads = 1});
  for (int64_t batch = 0; batch < 3; ++batch)
    job.add(0, 10'000,
            [=](int64_t row) { return Labels{batch * 49'995 + row * 5}; });
  EXPECT_LT(job.collectors[0]->getCapacity(), 50'000U);
  job.expectAllRows();
}

TEST(CollectorTest, ThreadsMergeWhateverTheirLayouts) {
  for (int64_t rows : {50, 20'000})
    for (int64_t step : {int64_t{3}, kScatter})
      for (size_t keys : {1, 2}) {
        Collecting job({.threads = 2}, keys);
        auto getRow = [=](int64_t label) {
          return keys == 1 ? Labels{label} : Labels{label, label & 1};
        };
        job.add(0, rows, [&](int64_t row) { return getRow(row * 3 + 3); });
        job.add(1, rows, [&](int64_t row) {
          return getRow(row % 99 ? row * step : -1);
        });
        job.expectAllRows();
      }
}

static void addDistinctRows(Collecting &job) {
  for (size_t thread = 0; thread < job.collectors.size(); ++thread)
    job.add(thread, 30'000, [=](int64_t row) {
      return Labels{(row + 9'000 * static_cast<int64_t>(thread)) * kScatter};
    });
}

TEST(CollectorTest, GroupsPastTheBudgetGoToDiskAndBack) {
  Collecting job({.threads = 3, .memory = 100'000});
  addDistinctRows(job);
  job.expectAllRows();
  EXPECT_GT(job.disk.written, 90'000U * 16);
  EXPECT_EQ(job.disk.openFiles, 0);
}

TEST(CollectorTest, AFullDiskStopsAllThreads) {
  Collecting job({.threads = 3, .memory = 100'000});
  addDistinctRows(job);
  job.disk.room = job.disk.written + 300'000;
  try {
    job.expectAllRows();
    ADD_FAILURE();
  } catch (const Error &error) {
    EXPECT_EQ(error.code(), ErrorCode::Io);
  }
  EXPECT_EQ(job.disk.openFiles, 0);
}

TEST(CollectorTest, APartitionThatIsTooLargeIsDividedAgain) {
  RunOptions options{.threads = 1, .memory = 1};
  Workspace workspace(options);
  arrow::MemoryPool *pool = arrow::default_memory_pool();
  Counts expected;
  std::vector<Partitions> all(1, Partitions(workspace));
  for (int64_t run = 0; run < 4; ++run) {
    Groups groups = makeRows(
        15'000, [=](int64_t row) { return Labels{run * 9'000 + row}; },
        expected);
    all[0].add(groups.getColumns(8, pool),
               listRows(groups.count, nullptr, pool),
               std::vector<uint8_t>(groups.count));
  }
  GroupParts parts =
      mergePartitions(std::move(all), getCountRecord(), workspace);
  ASSERT_EQ(parts.count, 1U);
  Counts counts;
  parts.read(0, [&](const Groups &groups) {
    EXPECT_LE(static_cast<uint64_t>(groups.count) * 16,
              getWorkingBytes(workspace));
    readCounts(groups, counts);
  });
  EXPECT_EQ(counts, expected);
}

TEST(CollectorTest, LabelsThatShareAHashStayApart) {
  arrow::MemoryPool *pool = arrow::default_memory_pool();
  Counts expected;
  Groups groups = makeRows(
      100, [](int64_t row) { return Labels{row % 2, row % 5 - 1}; }, expected);
  EXPECT_EQ(readCounts(combineGroups(groups.copy(8, pool),
                                     std::vector<uint64_t>(100, 7),
                                     getCountRecord(), pool)),
            expected);
}

TEST(CollectorTest, ALimitOnGroupsRefusesThem) {
  Collecting job({.threads = 1, .groupMemory = 10'000});
  EXPECT_THROW(job.add(0, 2'000, [](int64_t row) { return Labels{row}; }),
               Error);
}

TEST(CollectorTest, RollingUpMergesRawSlots) {
  Collecting job({.threads = 1}, 2);
  job.add(0, 5, [](int64_t row) { return Labels{row % 2, 7 + row / 4}; });
  std::vector<std::vector<unsigned>> sets = {{}, {1}, {0}};
  EXPECT_EQ(readCounts(rollUp(job.gather(), getIntegerKeys(2), sets,
                              getCountRecord(), job.workspace)),
            (Counts{{{-1, -1, 0}, 5},
                    {{-1, 7, 1}, 4},
                    {{-1, 8, 1}, 1},
                    {{0, -1, 2}, 3},
                    {{1, -1, 2}, 2}}));
}
