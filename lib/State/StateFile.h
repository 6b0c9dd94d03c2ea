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
constexpr std::array<llvm::StringLiteral, 4> kSourceKinds = {
    "file", "memory", "segment", "partition"};

std::string digestColumns(const arrow::RecordBatchVector &parts);
/// A file of one batch has that batch's digest.
std::string joinDigests(llvm::ArrayRef<std::string> batches);

/// A file has the base subplans in the plan's order, which no release changes.
/// Returns each one's number, and its place in a state.
std::vector<std::pair<unsigned, size_t>>
listStoredGroupings(const Program &program);

} // namespace segfold

#endif // SEGFOLD_STATE_STATEFILE_H
