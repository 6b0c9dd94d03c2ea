// Tests which layout a table of groups reaches, and that it keeps its groups.

#include "Grouping/GroupTable.h"

#include "Columns/ArrowErrors.h"
#include "Grouping/RollUp.h"
#include "llvm/ADT/STLExtras.h"

#include <arrow/api.h>

#include <gtest/gtest.h>

#include <map>

using namespace segfold;

using Labels = std::vector<int64_t>;
/// The rows of each tuple of labels. Null is -1.
using Counts = std::map<Labels, uint64_t>;

/// A record is one count.
static RecordType getCountRecord() {
  auto seed = [](void *sink, uint64_t groups) {
    std::fill_n(static_cast<uint64_t *>(sink), groups, 0);
  };
  auto merge = [](void *into, const void *from, const uint32_t *map,
                  uint64_t groups) {
    for (uint64_t i = 0; i < groups; ++i)
      static_cast<uint64_t *>(into)[map ? map[i] : i] +=
          static_cast<const uint64_t *>(from)[i];
  };
  return {.bytes = 8, .countOffset = 0, .seed = seed, .merge = merge};
}

static std::vector<ColumnType> getIntegerKeys(size_t count) {
  return std::vector(count, ColumnType{ColumnType::Kind::Int, 64});
}

static Counts readCounts(const Groups &groups) {
  Counts counts;
  for (int64_t group = 0; group < groups.count; ++group) {
    Labels labels;
    for (const Data &key : groups.labels)
      labels.push_back(key->IsNull(group) ? -1
                                          : key->GetValues<int64_t>(1)[group]);
    EXPECT_TRUE(
        counts.emplace(labels, groups.records->data_as<uint64_t>()[group])
            .second);
  }
  return counts;
}

namespace {
/// Adds rows to a table, and to a map that says what the table should hold.
struct CountedTable {
  explicit CountedTable(size_t keys, uint64_t memory = 1 << 30)
      : table(getIntegerKeys(keys), getCountRecord(),
              arrow::default_memory_pool(), memory) {
    initializeArrow();
  }

  void add(int64_t rows, const std::function<Labels(int64_t)> &getRow) {
    std::vector<Labels> columns(getRow(0).size());
    for (int64_t row = 0; row < rows; ++row) {
      Labels labels = getRow(row);
      ++expected[labels];
      for (auto [column, label] : llvm::zip_equal(columns, labels))
        column.push_back(label);
    }
    Groups groups{
        rows, {}, arrow::Buffer::FromVector(std::vector<uint64_t>(rows, 1))};
    for (const Labels &column : columns)
      groups.labels.push_back(arrow::ArrayData::Make(
          arrow::int64(), rows, {nullptr, arrow::Buffer::FromVector(column)},
          0));
    table.merge(groups);
  }

  void expectAllRows() { EXPECT_EQ(readCounts(table.take()), expected); }

  GroupTable table;
  Counts expected;
};
} // namespace

TEST(GroupTableTest, ANarrowKeyIsItsOffset) {
  CountedTable counted(1);
  counted.add(1'000,
              [](int64_t row) { return Labels{1'000'000'000 + row % 6}; });
  EXPECT_FALSE(counted.table.hashesKey(0));
  EXPECT_EQ(counted.table.getGroupClass(), 6U);
  counted.expectAllRows();
}

TEST(GroupTableTest, AnOutlierMakesAKeyHashed) {
  CountedTable counted(1);
  counted.add(100, [](int64_t row) { return Labels{row}; });
  EXPECT_FALSE(counted.table.hashesKey(0));
  counted.add(1, [](int64_t) { return Labels{int64_t{1} << 40}; });
  EXPECT_TRUE(counted.table.hashesKey(0));
  EXPECT_LE(counted.table.getCapacity(), 128U);
  counted.expectAllRows();
}

TEST(GroupTableTest, AHashedKeyThatFillsItsRangeBecomesAnOffset) {
  CountedTable counted(1);
  counted.add(2, [](int64_t row) { return Labels{row * 300'000}; });
  EXPECT_TRUE(counted.table.hashesKey(0));
  counted.add(30'000, [](int64_t row) { return Labels{row * 10}; });
  EXPECT_FALSE(counted.table.hashesKey(0));
  counted.expectAllRows();
}

TEST(GroupTableTest, FewLabelsFormPairsHoweverWideTheirRanges) {
  CountedTable counted(2);
  counted.add(600, [](int64_t row) {
    return Labels{row % 20 * 5'000, row % 30 * 4'000};
  });
  EXPECT_TRUE(counted.table.hashesKey(0) && counted.table.hashesKey(1));
  EXPECT_FALSE(counted.table.hashesTuples());
  counted.expectAllRows();
}

TEST(GroupTableTest, SparseCombinationsAreHashedUntilTheyFillIn) {
  CountedTable counted(2);
  counted.add(10, [](int64_t row) { return Labels{row, row}; });
  EXPECT_FALSE(counted.table.hashesTuples());
  counted.add(600, [](int64_t row) { return Labels{row, row}; });
  EXPECT_TRUE(counted.table.hashesTuples());
  for (int64_t part = 0; part < 4; ++part)
    counted.add(30'000, [=](int64_t row) {
      return Labels{row % 600, part * 50 + row / 600};
    });
  EXPECT_FALSE(counted.table.hashesTuples());
  counted.expectAllRows();
}

TEST(GroupTableTest, TablesMergeWhateverTheirLayouts) {
  for (int64_t step : {1, 1'000'000}) {
    CountedTable first(1), second(1);
    first.add(50, [](int64_t row) { return Labels{row}; });
    second.add(50, [=](int64_t row) { return Labels{row * step}; });
    EXPECT_EQ(second.table.hashesKey(0), step > 1);
    first.table.merge(std::move(second.table));
    for (const auto &[labels, rows] : second.expected)
      first.expected[labels] += rows;
    first.expectAllRows();
  }
}

TEST(GroupTableTest, GroupsPastTheMemoryAreRefused) {
  CountedTable counted(1, /*memory=*/10'000);
  EXPECT_THROW(counted.add(2'000, [](int64_t row) { return Labels{row}; }),
               Error);
}

TEST(GroupTableTest, RollingUpMergesRawSlots) {
  CountedTable counted(2);
  counted.add(5, [](int64_t row) { return Labels{row % 2, 7 + row / 4}; });
  std::vector<std::vector<unsigned>> sets = {{}, {1}, {0}};
  Groups groups = rollUp(counted.table.take(), getIntegerKeys(2), sets,
                         getCountRecord(), {});
  EXPECT_EQ(readCounts(groups), (Counts{{{-1, -1, 0}, 5},
                                        {{-1, 7, 1}, 4},
                                        {{-1, 8, 1}, 1},
                                        {{0, -1, 2}, 3},
                                        {{1, -1, 2}, 2}}));
}
