// Tests which layout a table of groups reaches, and that it keeps its groups.

#include "CountedGroups.h"
#include "Grouping/TableReader.h"

using namespace segfold;

namespace {
/// Adds rows to a table, and to a map that says what the table should hold.
struct CountedTable {
  explicit CountedTable(size_t keys)
      : table(getIntegerKeys(keys), getCountRecord(),
              arrow::default_memory_pool()) {}

  void add(int64_t rows, const GetRow &getRow) {
    table.merge(makeRows(rows, getRow, expected));
  }

  void expectAllRows() {
    EXPECT_EQ(readCounts(TableReader(table).copyAll()), expected);
  }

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

TEST(GroupTableTest, OffsetsGrowOnBothSidesAndKeepTheirNull) {
  CountedTable counted(1);
  for (int64_t step = 1; step < 8; ++step)
    counted.add(3'000, [=](int64_t row) {
      return Labels{row ? 100'000 + (step % 2 ? step : -step) * row : -1};
    });
  EXPECT_FALSE(counted.table.hashesKey(0));
  counted.expectAllRows();
}

TEST(GroupTableTest, ARangePastTheMemoryIsHashed) {
  CountedTable counted(1);
  counted.table.limitCodes(1'000);
  counted.add(10, [](int64_t row) { return Labels{row * 200}; });
  EXPECT_TRUE(counted.table.hashesKey(0));
  counted.expectAllRows();
}
