// What writing and reading a state's file agree on.

#ifndef SEGFOLD_STATE_STATEFILE_H
#define SEGFOLD_STATE_STATEFILE_H

#include "Program/Program.h"
#include "llvm/ADT/StringRef.h"

#include <arrow/type_fwd.h>

#include <array>

namespace segfold {

constexpr int64_t kStateFormat = 2;
constexpr const char *kStateMetadataKey = "segfold";
/// In the order of `SourceIdentity::Kind`.
constexpr std::array<llvm::StringLiteral, 5> kSourceKinds = {
    "file", "memory", "segment", "partition", "store"};

/// Hashes each part of a file on its own, so that one can be read alone.
class PartDigests {
public:
  PartDigests(size_t parts, size_t batches)
      : digests(parts, std::vector<std::string>(batches)) {}

  /// Threads may add different batches at once.
  void add(size_t batch, const arrow::RecordBatchVector &parts);
  /// In a file of one batch, a part has its digest there.
  std::vector<std::string> finish() const;

private:
  std::vector<std::vector<std::string>> digests;
};

/// A file has the base subplans in the plan's order, which no release changes.
/// Returns each one's number, and its place in a state.
std::vector<std::pair<unsigned, size_t>>
listStoredGroupings(const Program &program);

} // namespace segfold

#endif // SEGFOLD_STATE_STATEFILE_H
