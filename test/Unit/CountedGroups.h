// Groups whose records are one count, and what they should add up to.

#ifndef SEGFOLD_TEST_COUNTEDGROUPS_H
#define SEGFOLD_TEST_COUNTEDGROUPS_H

#include "Columns/ArrowErrors.h"
#include "Grouping/Groups.h"
#include "llvm/ADT/STLExtras.h"

#include <arrow/api.h>

#include <gtest/gtest.h>

#include <map>

namespace segfold {

using Labels = std::vector<int64_t>;
/// The rows of each tuple of labels. Null is -1.
using Counts = std::map<Labels, uint64_t>;

/// A record is one count.
inline RecordType getCountRecord() {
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

inline std::vector<ColumnType> getIntegerKeys(size_t count) {
  return std::vector(count, ColumnType{ColumnType::Kind::Int, 64});
}

/// Expects no group that `counts` has already.
inline void readCounts(const Groups &groups, Counts &counts) {
  Chunk chunk = groups.copy(8, arrow::default_memory_pool());
  for (int64_t group = 0; group < groups.count; ++group) {
    Labels labels;
    for (const Data &key : llvm::drop_end(chunk.columns))
      labels.push_back(key->IsNull(group) ? -1
                                          : key->GetValues<int64_t>(1)[group]);
    EXPECT_TRUE(
        counts.emplace(labels, groups.records->data_as<uint64_t>()[group])
            .second);
  }
}

inline Counts readCounts(const Groups &groups) {
  Counts counts;
  readCounts(groups, counts);
  return counts;
}

inline Counts readCounts(const GroupParts &parts) {
  Counts counts;
  for (size_t part = 0; part < parts.count; ++part)
    parts.read(part, [&](const Groups &groups) { readCounts(groups, counts); });
  return counts;
}

using GetRow = std::function<Labels(int64_t)>;

/// Returns a group for each row, and adds the rows to `expected`.
inline Groups makeRows(int64_t rows, const GetRow &getRow, Counts &expected) {
  initializeArrow();
  std::vector<arrow::Int64Builder> columns(getRow(0).size());
  for (int64_t row = 0; row < rows; ++row) {
    Labels labels = getRow(row);
    ++expected[labels];
    for (auto [column, label] : llvm::zip_equal(columns, labels))
      check(label == -1 ? column.AppendNull() : column.Append(label));
  }
  Groups groups{
      rows, {}, arrow::Buffer::FromVector(std::vector<uint64_t>(rows, 1))};
  for (arrow::Int64Builder &column : columns)
    groups.labels.push_back({std::make_shared<Values>(
        check(column.Finish())->data(), arrow::default_memory_pool())});
  return groups;
}

} // namespace segfold

#endif // SEGFOLD_TEST_COUNTEDGROUPS_H
