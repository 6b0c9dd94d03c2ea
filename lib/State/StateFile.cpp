// What writing and reading a state's file agree on.

#include "State/StateFile.h"

#include "Columns/Digest.h"

#include <arrow/api.h>

using namespace segfold;

void PartDigests::add(size_t batch, const arrow::RecordBatchVector &parts) {
  for (auto [part, own] : llvm::zip_equal(parts, digests)) {
    Digest digest;
    for (auto [field, column] :
         llvm::zip_equal(part->schema()->fields(), part->column_data())) {
      digest.add(field->name());
      digest.add(*column);
    }
    own[batch] = digest.finish();
  }
}

std::vector<std::string> PartDigests::finish() const {
  std::vector<std::string> all;
  for (const std::vector<std::string> &batches : digests) {
    Digest digest;
    for (const std::string &batch : batches)
      digest.add(batch);
    all.push_back(batches.size() == 1 ? batches[0] : digest.finish());
  }
  return all;
}

std::vector<std::pair<unsigned, size_t>>
segfold::listStoredGroupings(const Program &program) {
  std::vector<std::pair<unsigned, size_t>> stored;
  for (unsigned base : program.getBaseSubplans())
    stored.emplace_back(base, stored.size());
  llvm::sort(stored);
  return stored;
}
