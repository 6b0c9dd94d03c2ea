// Tells whether a repeated append has the rows of the first.

#ifndef SEGFOLD_STORE_ROWDIGEST_H
#define SEGFOLD_STORE_ROWDIGEST_H

#include <arrow/type_fwd.h>

namespace segfold {

/// It depends neither on the order of the rows nor on their batches. Stores
/// hold these, so they never change.
class RowDigest {
public:
  /// The rows have a store's stored schema.
  void add(const arrow::RecordBatch &rows);
  /// Returns 16 hexadecimal digits.
  std::string str() const;

private:
  uint64_t sum = 0;
};

} // namespace segfold

#endif // SEGFOLD_STORE_ROWDIGEST_H
