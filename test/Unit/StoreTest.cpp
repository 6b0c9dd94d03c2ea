// Tests a store's batches, and what it holds after a failure or a power cut.

#include "StoreDisk.h"

#include "Store/Append.h"
#include "Store/Batching.h"
#include "Store/Compact.h"

#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_binary.h>

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <set>

using namespace segfold;
using namespace segfold::test;

using Method = CompactOptions::Method;
using Numbers = std::vector<int64_t>;

//===----------------------------------------------------------------------===//
// A store whose column `v` numbers the rows, and whose key `k` is `v % 3`
//===----------------------------------------------------------------------===//

static Directory getStore(Disk &disk) {
  // Neither a failure nor a power cut may look like a deleted segment.
  static const RunOptions options{.log = [](std::string_view notice) {
    EXPECT_EQ(notice.find("missing"), notice.npos) << notice;
  }};
  return {disk, disk.root / "day" / "store", options};
}

static void append(Disk &disk, int64_t first, int64_t end,
                   const AppendOptions &options = {}) {
  ColumnType integer{ColumnType::Kind::Int, 64};
  StoreSchema schema{{"k", "v"}, {integer, integer}};
  Numbers keys, values;
  for (int64_t value = first; value < end; ++value) {
    keys.push_back(value % 3);
    values.push_back(value);
  }
  auto wrap = [](const Numbers &column) -> std::shared_ptr<arrow::Array> {
    return std::make_shared<arrow::Int64Array>(column.size(),
                                               arrow::Buffer::Wrap(column));
  };
  auto batch = arrow::RecordBatch::Make(schema.getStored(), end - first,
                                        {wrap(keys), wrap(values)});
  EXPECT_TRUE(appendRows(
      getStore(disk), schema, [&](auto consume) { consume(batch); }, options));
}

static CompactReport compact(Disk &disk, CompactOptions options = {}) {
  options.partedBy = {"k"};
  return compactStore(getStore(disk), options);
}

static Numbers readValues(const Directory &store, const Contents &contents) {
  Numbers values;
  auto add = [&](const ParquetFile &file) {
    for (int group = 0; group < file.getMetadata().num_row_groups(); ++group)
      for (auto next = file.read(group, 1, {}); auto batch = next();) {
        const auto *data = batch->column_data(0)->GetValues<int64_t>(1);
        values.insert(values.end(), data, data + batch->num_rows());
      }
  };
  if (contents.partition)
    add(contents.partition->parquet);
  for (const SegmentName &name : contents.pending)
    add(store.openSegment(name, contents.schema).parquet);
  return values;
}

static Numbers readValues(Disk &disk) {
  Directory store = getStore(disk);
  return store.readSchema() ? readValues(store, store.read()) : Numbers();
}

static Numbers readValues(const Image &image) {
  Disk disk(image);
  return readValues(disk);
}

static Numbers sorted(Numbers values) {
  std::ranges::sort(values);
  return values;
}

static Numbers countTo(int64_t end) {
  Numbers values(end);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

static std::optional<ErrorCode> getFailure(const std::function<void()> &call) {
  try {
    call();
    return std::nullopt;
  } catch (const Error &error) {
    return error.code();
  }
}

//===----------------------------------------------------------------------===//
// Failures and power cuts
//===----------------------------------------------------------------------===//

namespace {
enum class Job { FirstAppend, SplitAppend, CompactByPart, CompactByColumn };

class StoreFaults : public testing::TestWithParam<Job> {
protected:
  void SetUp() override {
    Disk disk;
    if (GetParam() != Job::FirstAppend) {
      append(disk, 0, 5);
      compact(disk);
      append(disk, 5, 9, {.id = "earlier", .splitBy = "k"});
      append(disk, 9, 14);
    }
    start = disk.keepUnsynced();
    before = readValues(disk);
    run(disk);
    after = readValues(disk);
    ASSERT_NE(before, after);
    ASSERT_EQ(sorted(after), countTo(isCompaction() ? 14 : before.size() + 7));
  }

  static bool isCompaction() { return GetParam() >= Job::CompactByPart; }

  /// Returns whether it skipped no segment.
  bool run(Disk &disk) const {
    auto first = static_cast<int64_t>(before.size());
    if (GetParam() == Job::FirstAppend)
      append(disk, 0, 7, {.id = "first"});
    else if (GetParam() == Job::SplitAppend)
      append(disk, first, first + 7, {.id = "later", .splitBy = "k"});
    else
      return compact(disk, {.method = GetParam() == Job::CompactByPart
                                          ? Method::Part
                                          : Method::Column,
                            .batchSegments = 3})
          .skipped.empty();
    return true;
  }

  void expectOldOrNew(const Numbers &values) const {
    EXPECT_TRUE(values == before || values == after)
        << testing::PrintToString(values);
  }

  void expectRerunFinishes(Disk &disk, const Numbers &want) const {
    EXPECT_TRUE(run(disk));
    EXPECT_EQ(sorted(readValues(disk)), sorted(want));
    EXPECT_EQ(readValues(disk.loseUnsynced()), readValues(disk));
    Directory store = getStore(disk);
    EXPECT_TRUE(disk.list(store.getWorkPath()).empty());
    EXPECT_EQ(disk.list(store.getSegmentsPath()).empty(), isCompaction());
  }

  Image start;
  Numbers before, after;
};
} // namespace

TEST_P(StoreFaults, EachCallFails) {
  for (int failing = 0; !HasFailure(); ++failing) {
    SCOPED_TRACE("call " + std::to_string(failing));
    Disk disk(start);
    int calls = 0;
    disk.beforeCall = [&] {
      if (calls++ == failing)
        throw Error(ErrorCode::Io, "the disk failed");
    };
    bool isWhole = true;
    std::optional<ErrorCode> failure = getFailure([&] { isWhole = run(disk); });
    disk.beforeCall = [] {};
    if (failure) {
      EXPECT_EQ(failure, ErrorCode::Io);
      expectOldOrNew(readValues(disk));
      expectOldOrNew(readValues(disk.loseUnsynced()));
    } else if (isWhole) {
      EXPECT_EQ(readValues(disk.loseUnsynced()), after);
    } else {
      // A skipped segment stays pending, so only the order differs.
      EXPECT_EQ(sorted(readValues(disk.loseUnsynced())), sorted(after));
    }
    expectRerunFinishes(disk, after);
    if (calls <= failing) {
      EXPECT_GT(calls, 20);
      break;
    }
  }
}

TEST_P(StoreFaults, PowerIsCutAfterEachCall) {
  Disk disk(start);
  std::mt19937 random(1);
  std::set<Image> images;
  auto cut = [&] {
    images.insert(disk.loseUnsynced());
    images.insert(disk.keepUnsynced());
    for (unsigned odds : {2, 2, 4, 8})
      images.insert(disk.cutPower([&] { return random() % odds != 0; }));
  };
  disk.beforeCall = cut;
  run(disk);
  cut();
  for (int attempt = 0; attempt < 10; ++attempt)
    EXPECT_EQ(readValues(disk.cutPower([&] { return random() % 2; })), after);
  EXPECT_EQ(readValues(disk.loseUnsynced()), after);

  std::set<Numbers> seen;
  for (const Image &image : images) {
    Disk restarted(image);
    seen.insert(readValues(restarted));
    expectRerunFinishes(restarted, after);
    EXPECT_EQ(readValues(restarted), after);
  }
  EXPECT_EQ(seen, (std::set{before, after}));
}

INSTANTIATE_TEST_SUITE_P(Jobs, StoreFaults,
                         testing::Values(Job::FirstAppend, Job::SplitAppend,
                                         Job::CompactByPart,
                                         Job::CompactByColumn));

TEST(Store, AFullDiskLosesNothing) {
  // So many rows that writes also fail inside Parquet, and inside a merge.
  constexpr int64_t kRows = 60'000;
  Disk disk;
  append(disk, 0, kRows);
  auto retryWithMoreRoom = [&](const std::function<void()> &call) {
    Numbers old = readValues(disk);
    int failures = 0;
    for (disk.freeBytes = 0; auto failure = getFailure(call);
         disk.freeBytes = ++failures * size_t{200'000}) {
      ASSERT_EQ(failure, ErrorCode::Io);
      ASSERT_EQ(readValues(disk), old);
      ASSERT_TRUE(disk.list(getStore(disk).getWorkPath()).empty());
    }
    EXPECT_GT(failures, 1);
  };
  retryWithMoreRoom([&] { append(disk, kRows, 2 * kRows); });
  retryWithMoreRoom([&] { compact(disk, {.memory = 1 << 20}); });
  EXPECT_EQ(sorted(readValues(disk)), countTo(2 * kRows));
}

TEST(Store, AFlippedBitIsNeverMerged) {
  Disk disk;
  append(disk, 0, 6);
  Directory store = getStore(disk);
  FileSystem::Path path = store.read().pending.at(0).path;
  const std::string good = *disk.keepUnsynced()[relative(path, disk.root)];
  for (size_t byte = 0; byte < good.size() && !HasFailure(); ++byte) {
    SCOPED_TRACE("byte " + std::to_string(byte));
    std::string bad = good;
    bad[byte] = static_cast<char>(bad[byte] ^ 1 << byte % 8);
    std::filesystem::remove(path);
    FileSystem::getReal().create(path)->append(bad);
    EXPECT_EQ(getFailure([&] { compact(disk, {.method = Method::Column}); }),
              ErrorCode::Corrupt);
    EXPECT_EQ(compact(disk, {.method = Method::Part}).skipped.size(), 1U);
    EXPECT_FALSE(exists(store.getPartitionPath()));
  }
}

TEST(Store, TextKeysStayWithinTheMemory) {
  constexpr int64_t kMemory = 8 << 20, kRows = 20'000;
  StoreSchema schema{{"k"}, {ColumnType{ColumnType::Kind::Text}}};
  std::mt19937 random(1);
  for (unsigned labels : {10, 1'000, 10'000, 100'000'000}) {
    Disk disk;
    for (int segment = 0; segment < 10; ++segment) {
      arrow::StringBuilder keys;
      for (int64_t row = 0; row < kRows; ++row)
        ASSERT_TRUE(keys.Append(std::to_string(random() % labels)).ok());
      auto batch =
          arrow::RecordBatch::Make(schema.getStored(), kRows, {*keys.Finish()});
      appendRows(getStore(disk), schema, [&](auto consume) { consume(batch); },
                 {});
    }
    arrow::ProxyMemoryPool pool(arrow::default_memory_pool());
    RunOptions run;
    run.pool = &pool;
    compactStore({disk, getStore(disk).root, run},
                 {.partedBy = {{"k"}}, .memory = kMemory});
    EXPECT_LE(pool.max_memory(), kMemory) << labels << " labels";
  }
}

TEST(Store, ACancelledCompactionStopsSoonAndLosesNothing) {
  // A partition, a segment that goes by column, and so many that go by part
  // that the merge takes two passes.
  Disk filled;
  int64_t rows = 0;
  auto grow = [&](int64_t more) {
    append(filled, rows, rows + more);
    rows += more;
  };
  grow(20'000);
  compact(filled);
  grow(60'000);
  for (int segment = 0; segment < 12; ++segment)
    grow(5'000);
  Image start = filled.keepUnsynced();
  Numbers before = readValues(filled);
  const CompactOptions options{.memory = 1 << 20};
  int total = 0, commit = 0;
  auto partition = getStore(filled).getPartitionPath();
  filled.beforeCall = [&, oldSize = file_size(partition)] {
    if (file_size(partition) == oldSize)
      commit = total;
    ++total;
  };
  compact(filled, options);
  filled.beforeCall = [] {};
  Numbers after = readValues(filled);

  // Calls to the file system stand in for time.
  int cancelled = 0;
  for (int at = 0; at < total && !HasFailure(); at += total / 40) {
    SCOPED_TRACE("call " + std::to_string(at));
    Disk disk(start);
    std::stop_source stop;
    RunOptions run;
    run.cancellation = stop.get_token();
    Directory store(disk, getStore(disk).root, run);
    int calls = 0;
    disk.beforeCall = [&] {
      if (calls++ == at)
        stop.request_stop();
    };
    auto failure = getFailure([&] { compactStore(store, options); });
    disk.beforeCall = [] {};
    // Past the commit there is nothing left to stop.
    if (failure)
      EXPECT_LT(calls - at, total / 10);
    else
      EXPECT_GE(at, commit);
    EXPECT_EQ(failure.value_or(ErrorCode::Cancelled), ErrorCode::Cancelled);
    EXPECT_EQ(readValues(disk), failure ? before : after);
    EXPECT_TRUE(disk.list(store.getWorkPath()).empty());
    if (failure && ++cancelled % 10 == 0) {
      compact(disk, options);
      EXPECT_EQ(readValues(disk), after);
    }
  }
  EXPECT_GT(cancelled, 30);
}

//===----------------------------------------------------------------------===//
// Locks
//===----------------------------------------------------------------------===//

TEST(Store, AReaderPutsOffDeletion) {
  Disk disk;
  append(disk, 0, 6);
  Directory store = getStore(disk);
  {
    Contents reader = store.read();
    compact(disk);
    EXPECT_EQ(readValues(store, reader), countTo(6));
    EXPECT_EQ(readValues(disk), (Numbers{0, 3, 1, 4, 2, 5}));
  }
  compact(disk);
  EXPECT_TRUE(disk.list(store.getSegmentsPath()).empty());
}

TEST(Store, AnAppendDuringACompactionStaysPending) {
  Disk disk;
  append(disk, 0, 6);
  RunOptions options;
  options.progress = [&](uint64_t) {
    EXPECT_EQ(getFailure([&] { compact(disk); }), ErrorCode::Busy);
    append(disk, 6, 9, {.id = "once"});
  };
  compactStore({disk, getStore(disk).root, options}, {.partedBy = {{"k"}}});
  EXPECT_EQ(readValues(disk), (Numbers{0, 3, 1, 4, 2, 5, 6, 7, 8}));
}

TEST(Store, AWaitForALockIsCancelled) {
  Disk disk;
  append(disk, 0, 6);
  Directory holder = getStore(disk);
  auto held = holder.lock(holder.getWorkPath(), FileSystem::Locking::Exclusive);
  std::stop_source stop;
  RunOptions run;
  run.cancellation = stop.get_token();
  run.progress = [&](uint64_t) { stop.request_stop(); };
  EXPECT_EQ(getFailure([&] { Directory(disk, holder.root, run).read(); }),
            ErrorCode::Cancelled);
}

//===----------------------------------------------------------------------===//
// What is committed
//===----------------------------------------------------------------------===//

/// Returns the finished Parquet files of calls that are under way.
static std::vector<FileSystem::Path> findScratchFiles(Disk &disk) {
  std::vector<FileSystem::Path> files;
  for (const auto &entry : std::filesystem::recursive_directory_iterator(
           getStore(disk).getWorkPath()))
    if (entry.path().extension() == ".parquet")
      files.push_back(entry);
  return files;
}

TEST(Store, AnAppendWhoseScratchIsDeletedCommitsNothing) {
  Disk first;
  append(first, 0, 3);
  int refusals = 0;
  for (int at = 0, calls = 1; at < calls && !HasFailure(); ++at) {
    SCOPED_TRACE("call " + std::to_string(at));
    Disk disk(first.keepUnsynced());
    calls = 0;
    // Another host takes the folder for abandoned.
    disk.beforeCall = [&] {
      if (auto files = findScratchFiles(disk); calls++ == at && !files.empty())
        std::filesystem::remove(files[0]);
    };
    auto failure = getFailure([&] { append(disk, 3, 9, {.splitBy = "k"}); });
    disk.beforeCall = [] {};
    EXPECT_EQ(failure.value_or(ErrorCode::Io), ErrorCode::Io);
    EXPECT_EQ(sorted(readValues(disk)), countTo(failure ? 3 : 9));
    refusals += failure.has_value();
  }
  EXPECT_GT(refusals, 10);
}

TEST(Store, AFileThatDoesNotReadBackIsNotCommitted) {
  struct SpoilingDisk : Disk {
    std::unique_ptr<ReadableFile> open(const Path &path) override {
      if (spoils && path.filename() == *spoils)
        std::filesystem::resize_file(path, file_size(path) - 1);
      return Disk::open(path);
    }
    std::optional<Path> spoils;
  } disk;
  append(disk, 0, 6);
  disk.spoils = "0.parquet";
  EXPECT_EQ(getFailure([&] { append(disk, 6, 9); }), ErrorCode::Io);
  disk.spoils = "partition";
  EXPECT_EQ(getFailure([&] { compact(disk); }), ErrorCode::Io);
  EXPECT_FALSE(exists(getStore(disk).getPartitionPath()));
  EXPECT_EQ(readValues(disk), countTo(6));
}

TEST(Store, ACompactionDoesNotUndoAnotherHosts) {
  struct UnlockedDisk : Disk {
    std::unique_ptr<Lock> lock(const Path &directory, Locking,
                               const std::function<void()> &poll) override {
      // The scratch folders of both stay locked.
      return Disk::lock(directory,
                        directory.parent_path().filename() == ".work"
                            ? Locking::ExclusiveIfFree
                            : Locking::Shared,
                        poll);
    }
  } disk;
  append(disk, 0, 6);
  RunOptions options;
  options.progress = [&, isDone = false](uint64_t rows) mutable {
    if (rows && !std::exchange(isDone, true)) {
      append(disk, 6, 9);
      compact(disk);
    }
  };
  EXPECT_EQ(getFailure([&] {
              compactStore({disk, getStore(disk).root, options}, {});
            }),
            ErrorCode::Busy);
  EXPECT_EQ(sorted(readValues(disk)), countTo(9));
}

//===----------------------------------------------------------------------===//
// Sizes and batches
//===----------------------------------------------------------------------===//

/// Gives each batch's sizes, and those that go by column as negative.
static std::vector<Numbers> getBatches(const Numbers &sizes,
                                       const CompactOptions &options) {
  Batcher batcher(options);
  std::vector<Numbers> batches;
  for (int64_t size : sizes) {
    auto rows = static_cast<uint64_t>(size);
    auto [startsBatch, isByColumn] = batcher.place({"", rows, 8 * rows});
    if (startsBatch)
      batches.emplace_back();
    batches.back().push_back(isByColumn ? -size : size);
  }
  return batches;
}

TEST(StoreBatches, AreGreedyInAppendOrder) {
  using Batches = std::vector<Numbers>;
  EXPECT_EQ(getBatches({}, {}), Batches());
  EXPECT_EQ(getBatches({100, 100, 100}, {.limitRows = 200}),
            (Batches{{100, 100}, {100}}));
  EXPECT_EQ(getBatches({100, 100, 100}, {.limitBytes = 1600}),
            (Batches{{100, 100}, {100}}));
  EXPECT_EQ(
      getBatches({50, 300, 50, 50}, {.method = Method::Part, .limitRows = 250}),
      (Batches{{50}, {300}, {50, 50}}));
  EXPECT_EQ(getBatches({50, 251, 250, 1}, {.limitRows = 250}),
            (Batches{{50}, {-251}, {250}, {1}}));
  EXPECT_EQ(getBatches({1, 2}, {.method = Method::Column}),
            (Batches{{-1}, {-2}}));
  EXPECT_EQ(getBatches({1, 2, 3}, {.batchSegments = 2}),
            (Batches{{1, 2}, {3}}));
  EXPECT_EQ(getBatches({16384, 16385}, {.memory = 1 << 20}),
            (Batches{{16384}, {-16385}}));
}

TEST(StoreBatches, RefuseBadLimits) {
  for (const CompactOptions &options :
       {CompactOptions{.limitRows = 1, .limitBytes = 1},
        CompactOptions{.batchSegments = 0}, CompactOptions{.memory = 1000}})
    EXPECT_EQ(getFailure([&] { checkOptions(options); }),
              ErrorCode::InvalidArgument);
}

TEST(StoreSizes, CostNoSecondOpening) {
  struct CountingDisk : Disk {
    std::unique_ptr<ReadableFile> open(const Path &path) override {
      ++openings[path];
      return Disk::open(path);
    }
    std::map<Path, int> openings;
  } disk;
  append(disk, 0, 2);
  append(disk, 2, 9);
  std::vector<SegmentName> pending = getStore(disk).read().pending;
  EXPECT_EQ(compact(disk, {.limitRows = 5}).byColumn.size(), 1U);
  for (const SegmentName &name : pending)
    EXPECT_EQ(disk.openings[name.path], 1);
}

TEST(StoreSizes, AreTrackedSyncedAndCleared) {
  SegmentSizes mine, theirs;
  mine.track({"here/a", 1, 10});
  mine.track({"here/a", 2, 20});
  mine.track({"here/b", 5, 50});
  EXPECT_EQ(mine.find("here/a").value().rows, 3U);
  EXPECT_EQ(mine.find("here/a").value().bytes, 30U);
  theirs.track({"there/a", 7, 70});
  mine.sync(theirs);
  EXPECT_EQ(mine.find("here/a").value().rows, 7U);
  EXPECT_EQ(mine.find("here/b").value().rows, 5U);
  mine.clear();
  EXPECT_FALSE(mine.find("here/a"));
}

TEST(StoreSizes, DecideTheBatchesButNotTheRows) {
  Disk disk;
  for (int64_t first : {0, 2, 4})
    append(disk, first, first + 2);
  CompactOptions options{.limitRows = 100};
  options.sizes.track({getStore(disk).read().pending.at(0).path, 101, 0});
  CompactReport report = compact(disk, options);
  EXPECT_EQ(report.byColumn.size(), 1U);
  ASSERT_EQ(report.batches.size(), 1U);
  EXPECT_EQ(report.batches[0].at(1).rows, 2U);
  EXPECT_EQ(readValues(disk), (Numbers{0, 3, 1, 4, 2, 5}));
}
