// Divides an append's rows among its segments.

#include "Store/Split.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Support/Names.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"

#include <arrow/api.h>
#include <arrow/compute/api.h>

using namespace segfold;

namespace compute = arrow::compute;
using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

constexpr size_t kMaxSegments = 100'000;

Split::Split(const StoreSchema &schema, const AppendOptions &options)
    : isByFirstCharacter(options.splitByFirstChar.has_value()) {
  std::vector<std::string> given = options.splitByColumns;
  if (options.splitBy)
    given.insert(given.begin(), *options.splitBy);
  if (isByFirstCharacter && !given.empty())
    fail(ErrorCode::InvalidArgument, "expected one way to split, got two");
  auto add = [&](llvm::StringRef name) {
    int column = findField(*schema.getLogical(), name, "the table");
    ColumnType::Kind kind = schema.types[column].kind;
    if (isByFirstCharacter ? kind != ColumnType::Kind::Text
                           : kind == ColumnType::Kind::Float)
      fail(ErrorCode::TypeMismatch,
           "expected {0} to split by, but '{1}' is {2}",
           isByFirstCharacter ? "text" : "a discrete type", name,
           schema.types[column].str());
    columns.push_back(column);
    names += (names.empty() ? "'" : ", '") + schema.names[column] + "'";
  };
  if (isByFirstCharacter)
    add(*options.splitByFirstChar);
  for (const std::string &name : given)
    if (!findName(schema.names, name).empty())
      add(name);
    else
      for (llvm::StringRef part : llvm::split(name, ','))
        add(part.trim());
}

/// Returns a code for each row, batch by batch. Null has one too.
static arrow::ArrayVector encode(llvm::ArrayRef<BatchPtr> batches, int column,
                                 bool isByFirstCharacter,
                                 compute::ExecContext &context) {
  compute::SliceOptions first(0, 1);
  arrow::ArrayVector keys;
  for (const BatchPtr &batch : batches) {
    arrow::Datum key = batch->column(column);
    if (isByFirstCharacter)
      key = check(compute::CallFunction("utf8_slice_codeunits", {key}, &first,
                                        &context));
    keys.push_back(key.make_array());
  }
  return check(compute::DictionaryEncode(
                   std::make_shared<arrow::ChunkedArray>(keys),
                   compute::DictionaryEncodeOptions(
                       compute::DictionaryEncodeOptions::ENCODE),
                   &context))
      .chunks();
}

void Split::divide(RowProducer rows, arrow::MemoryPool *pool,
                   llvm::function_ref<void(RowProducer)> write) const {
  std::vector<BatchPtr> batches;
  // Each row's segment, as far as the columns so far decide it.
  std::vector<std::vector<uint32_t>> segments;
  rows([&](const BatchPtr &batch) {
    if (batch->num_rows())
      segments.emplace_back(batches.emplace_back(batch)->num_rows());
  });
  if (batches.empty())
    return;

  compute::ExecContext context(pool);
  llvm::DenseMap<std::pair<uint32_t, int32_t>, uint32_t> numbers;
  for (int column : columns) {
    numbers.clear();
    for (auto [own, codes] : llvm::zip_equal(
             segments, encode(batches, column, isByFirstCharacter, context))) {
      const auto *code = codes->data()->GetValues<int32_t>(1);
      for (uint32_t &segment : own)
        segment = numbers.try_emplace({segment, *code++}, numbers.size())
                      .first->second;
      if (numbers.size() > kMaxSegments)
        fail(ErrorCode::Limit,
             "expected at most {0} values to split by in {1}, got more",
             kMaxSegments, names);
    }
  }

  // For each segment: its rows, by batch.
  std::vector<std::vector<std::pair<size_t, std::vector<int32_t>>>> members(
      numbers.size());
  for (auto [batch, own] : llvm::enumerate(segments))
    for (auto [row, segment] : llvm::enumerate(own)) {
      auto &lists = members[segment];
      if (lists.empty() || lists.back().first != batch)
        lists.push_back({batch, {}});
      lists.back().second.push_back(static_cast<int32_t>(row));
    }
  for (auto &lists : members)
    write([&](auto consume) {
      for (auto &[batch, list] : lists) {
        auto indices = std::make_shared<arrow::Int32Array>(
            list.size(), arrow::Buffer::Wrap(list));
        consume(check(compute::Take(batches[batch], indices,
                                    compute::TakeOptions(), &context))
                    .record_batch());
      }
    });
}
