// Tests what a store with views, and one of format 1, holds and answers after a
// failure or a power cut.

#include "StoreDisk.h"

#include "API/Views.h"
#include "State/StateImpl.h"
#include "Store/Append.h"
#include "Tables/StoreSource.h"

#include <arrow/api.h>

#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <set>
#include <thread>

using namespace segfold;
using namespace segfold::test;

namespace fs = std::filesystem;

constexpr const char *kView =
    "SELECT sym, count(*), sum(size), count(DISTINCT ts) FROM t GROUP BY sym";

static Image readGoldenStore() {
  fs::path golden = fs::path(SEGFOLD_GOLDEN) / "store-1";
  Image image = {{"store", std::nullopt}};
  for (const auto &entry : fs::recursive_directory_iterator(golden)) {
    auto &bytes = image["store" / entry.path().lexically_relative(golden)];
    if (std::ifstream file(entry.path()); entry.is_regular_file())
      bytes.emplace(std::istreambuf_iterator(file),
                    std::istreambuf_iterator<char>());
  }
  return image;
}

namespace {
/// All that a user sees of a store.
struct Seen {
  auto operator<=>(const Seen &) const = default;

  /// The count of the rows, and the sum of their sizes.
  std::string answer;
  size_t columns, views;
};

enum class Job { AddView, Append, AppendColumn, Compact, CompactWithViews };

/// Each job starts from a store of format 1, but for the last.
class ViewFaults : public testing::TestWithParam<Job> {
protected:
  void SetUp() override {
    Disk disk(readGoldenStore());
    if (GetParam() == Job::CompactWithViews) {
      addView(getStore(disk), "by symbol", kView);
      addView(getStore(disk), "rows", "SELECT count(*) FROM t");
      append(disk, "earlier", /*addsColumn=*/false);
    }
    start = disk.keepUnsynced();
    before = look(disk);
    run(disk);
    after = look(disk);
    // Each append has one row, whose size is 10.
    bool hasGrown = GetParam() != Job::AddView && GetParam() != Job::Compact;
    ASSERT_EQ(after.answer, hasGrown ? "7 19" : "6 9");
  }

  Directory getStore(Disk &disk) {
    return {disk, disk.root / "store", options};
  }

  void append(Disk &disk, const std::string &id, bool addsColumn) {
    StoreSchema schema = getStore(disk).requireSchema();
    if (addsColumn && !std::exchange(schema.added, 1)) {
      schema.names.emplace_back("fee");
      schema.types.push_back({ColumnType::Kind::Int, 32});
    }
    arrow::ArrayVector columns;
    std::shared_ptr<arrow::Schema> stored = schema.getStored();
    for (const auto &field : stored->fields())
      columns.push_back(
          field->type()->id() == arrow::Type::INT32
              ? *arrow::MakeArrayFromScalar(arrow::Int32Scalar(10), 1)
              : *arrow::MakeArrayOfNull(field->type(), 1));
    auto batch = arrow::RecordBatch::Make(stored, 1, columns);
    EXPECT_TRUE(appendRows(getStore(disk), schema,
                           [&](auto consume) { consume(batch); }, {.id = id}));
  }

  void run(Disk &disk) {
    if (GetParam() == Job::AddView)
      addView(getStore(disk), "by symbol", kView);
    else if (GetParam() < Job::Compact)
      append(disk, "later", GetParam() == Job::AppendColumn);
    else
      compactStore(getStore(disk), {}, updateViews);
  }

  /// Also sets `scanned`, and leaves only its own notices.
  Seen look(Disk &disk) {
    notices.clear();
    auto store = std::make_shared<const OpenStore>(getStore(disk));
    Tables tables = {{"t", Table::Impl::pin(store)}};
    State state = Plan::fromSql("SELECT count(*), sum(size) FROM t", tables)
                      .fold(tables, options);
    scanned = state.getRowsScanned();
    std::shared_ptr<arrow::Table> result = state.finalize(options);
    auto get = [&](int column) {
      return (*result->column(column)->GetScalar(0))->ToString();
    };
    const StoreSchema &schema = store->contents.schema;
    return {get(0) + " " + get(1), schema.names.size(), schema.views.size()};
  }

  void expectOldOrNew(Disk &disk) {
    Seen seen = look(disk);
    // A new column comes before the rows that have it.
    Seen between = before;
    between.columns = after.columns;
    EXPECT_TRUE(seen == before || seen == after || seen == between)
        << seen.answer << ", " << seen.columns << ", " << seen.views;
  }

  void expectRerunFinishes(Disk &disk) {
    run(disk);
    Disk restarted(disk.loseUnsynced());
    EXPECT_EQ(look(restarted), after);
    EXPECT_EQ(notices, std::vector<std::string>());
    EXPECT_EQ(scanned == 0, after.views > 0);
    EXPECT_EQ(getStore(restarted).requireSchema().format, kStoreFormat);
    EXPECT_EQ(disk.list(getStore(disk).getViewsPath()).size(), after.views);
    EXPECT_TRUE(disk.list(getStore(disk).getWorkPath()).empty());
  }

  std::vector<std::string> notices;
  /// A `Disk` serves one thread.
  const RunOptions options{
      .threads = 1,
      .log = [this](std::string_view notice) { notices.emplace_back(notice); }};
  uint64_t scanned = 0;
  Image start;
  Seen before, after;
};
} // namespace

TEST_P(ViewFaults, EachCallFails) {
  for (int failing = 0, calls = 1; failing < calls && !HasFailure();
       ++failing) {
    SCOPED_TRACE("call " + std::to_string(failing));
    Disk disk(start);
    calls = 0;
    disk.beforeCall = [&] {
      if (calls++ == failing)
        throw Error(ErrorCode::Io, "the disk failed");
    };
    try {
      run(disk);
    } catch (const Error &error) {
      EXPECT_EQ(error.code(), ErrorCode::Io) << error.what();
      calls = INT_MAX;
    }
    disk.beforeCall = [] {};
    expectOldOrNew(disk);
    Disk restarted(disk.loseUnsynced());
    expectOldOrNew(restarted);
    expectRerunFinishes(disk);
  }
}

TEST_P(ViewFaults, PowerIsCutAfterEachCall) {
  Disk disk(start);
  std::mt19937 random(1);
  std::set<Image> images;
  auto cut = [&] {
    images.insert(disk.loseUnsynced());
    images.insert(disk.keepUnsynced());
    for (unsigned odds : {2, 4})
      images.insert(disk.cutPower([&] { return random() % odds != 0; }));
  };
  disk.beforeCall = cut;
  run(disk);
  cut();
  EXPECT_GT(images.size(), 10U);
  for (const Image &image : images) {
    Disk restarted(image);
    expectOldOrNew(restarted);
    // Unlike a failed write, a power cut leaves no view stale.
    EXPECT_EQ(notices, std::vector<std::string>());
    expectRerunFinishes(restarted);
  }
}

TEST_P(ViewFaults, NoOtherThreadReads) {
  Disk disk(start);
  std::set<std::thread::id> threads;
  disk.beforeCall = [&] { threads.insert(std::this_thread::get_id()); };
  run(disk);
  look(disk);
  EXPECT_EQ(threads, std::set{std::this_thread::get_id()});
}

INSTANTIATE_TEST_SUITE_P(Jobs, ViewFaults,
                         testing::Values(Job::AddView, Job::Append,
                                         Job::AppendColumn, Job::Compact,
                                         Job::CompactWithViews));
