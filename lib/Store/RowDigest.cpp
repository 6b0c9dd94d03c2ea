// Sums a hash of each row, which is a hash of the sum of its values' hashes.

#include "Store/RowDigest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <arrow/api.h>

using namespace segfold;

static uint64_t hashWord(uint64_t word) {
  return llvm::xxh3_64bits(
      llvm::ArrayRef(reinterpret_cast<const uint8_t *>(&word), sizeof(word)));
}

static std::string_view getBytes(const arrow::Array &values, int64_t row) {
  if (arrow::is_binary_like(values.type_id()))
    return static_cast<const arrow::BinaryArray &>(values).GetView(row);
  if (values.type_id() == arrow::Type::BOOL)
    return static_cast<const arrow::BooleanArray &>(values).Value(row) ? "1"
                                                                       : "0";
  int64_t width = values.type()->byte_width();
  return {values.data()->GetValues<char>(1, (values.offset() + row) * width),
          static_cast<size_t>(width)};
}

void RowDigest::add(const arrow::RecordBatch &rows) {
  std::vector<uint64_t> hashes(rows.num_rows());
  for (auto [column, values] : llvm::enumerate(rows.columns()))
    for (int64_t row = 0; row < rows.num_rows(); ++row)
      if (values->IsValid(row))
        hashes[row] +=
            hashWord(llvm::xxh3_64bits(getBytes(*values, row)) + column);
  for (uint64_t hash : hashes)
    sum += hashWord(hash);
}

std::string RowDigest::str() const { return llvm::formatv("{0:x-16}", sum); }
