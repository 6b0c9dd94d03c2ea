// Holds a column in memory for sorting, with repetitive text left as codes.

#include "Store/HeldColumn.h"

#include "Columns/ArrowErrors.h"

#include <arrow/api.h>
#include <arrow/compute/api.h>

using namespace segfold;

using ArrayPtr = std::shared_ptr<arrow::Array>;

static bool hasCodes(const ArrayPtr &values) {
  return values->type_id() == arrow::Type::DICTIONARY;
}

ArrayPtr segfold::decode(ArrayPtr values, arrow::MemoryPool *pool) {
  if (!hasCodes(values))
    return values;
  const auto &coded = static_cast<const arrow::DictionaryArray &>(*values);
  arrow::compute::ExecContext context(pool);
  return check(arrow::compute::Take(*coded.dictionary(), *coded.indices(),
                                    arrow::compute::TakeOptions(), &context));
}

ArrayPtr segfold::decodeUnlessRepetitive(ArrayPtr values,
                                         arrow::MemoryPool *pool) {
  constexpr int64_t kRowsPerLabel = 16;
  if (hasCodes(values) &&
      values->data()->dictionary->length * kRowsPerLabel <= values->length())
    return values;
  return decode(std::move(values), pool);
}

ArrayPtr segfold::encodeWithin(ArrayPtr values, uint64_t hashBytes,
                               arrow::MemoryPool *pool) {
  if (!arrow::is_binary_like(values->type_id()))
    return values;
  // Arrow's hash table takes this much for a label while it grows.
  constexpr uint64_t kLabelBytes = 160;
  constexpr int64_t kStep = 1024;
  ArrayPtr bytes = check(values->View(arrow::binary()));
  arrow::BinaryDictionary32Builder builder(pool);
  for (int64_t first = 0; first < bytes->length(); first += kStep) {
    check(builder.AppendArray(*bytes->Slice(first, kStep)));
    if (builder.dictionary_length() * kLabelBytes > hashBytes)
      return values;
  }
  return check(builder.Finish());
}

ArrayPtr segfold::joinChunks(arrow::ArrayVector chunks,
                             arrow::MemoryPool *pool) {
  if (chunks.size() == 1)
    return chunks[0];
  if (!llvm::all_of(chunks, hasCodes))
    for (ArrayPtr &chunk : chunks)
      chunk = decode(std::move(chunk), pool);
  return check(arrow::Concatenate(chunks, pool), "cannot hold a batch",
               ErrorCode::Limit);
}
