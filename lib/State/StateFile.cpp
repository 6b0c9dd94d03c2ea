// What writing and reading a state's file agree on.

#include "State/StateFile.h"

#include "Columns/Digest.h"

#include <arrow/api.h>

using namespace segfold;

std::string segfold::digestColumns(const arrow::RecordBatchVector &parts) {
  Digest digest;
  for (const std::shared_ptr<arrow::RecordBatch> &part : parts)
    for (auto [field, column] :
         llvm::zip_equal(part->schema()->fields(), part->column_data())) {
      digest.add(field->name());
      digest.add(*column);
    }
  return digest.finish();
}

std::string segfold::joinDigests(llvm::ArrayRef<std::string> batches) {
  Digest digest;
  for (const std::string &batch : batches)
    digest.add(batch);
  return batches.size() == 1 ? batches[0] : digest.finish();
}

std::vector<std::pair<unsigned, size_t>>
segfold::listStoredGroupings(const Program &program) {
  std::vector<std::pair<unsigned, size_t>> stored;
  for (unsigned base : program.getBaseSubplans())
    stored.emplace_back(base, stored.size());
  llvm::sort(stored);
  return stored;
}
