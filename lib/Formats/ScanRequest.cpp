// Tells which pieces a scan need not read.

#include "Formats/ScanRequest.h"

#include "llvm/ADT/STLExtras.h"

using namespace segfold;

bool ScanRequest::excludes(const Piece &piece) const {
  auto isNeverMet = [&](const Bound &bound) {
    auto known = piece.ranges.find(bound.column);
    return known != piece.ranges.end() && (known->second.hi < bound.values.lo ||
                                           known->second.lo > bound.values.hi);
  };
  return llvm::all_of(predicate, [&](const std::vector<Bound> &bounds) {
    return llvm::any_of(bounds, isNeverMet);
  });
}
