// All that the passes know of the CPU.

#ifndef SEGFOLD_EMIT_TARGETFEATURES_H
#define SEGFOLD_EMIT_TARGETFEATURES_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace segfold {

/// None of these changes an answer. Code that counts on a feature still runs
/// without it, since LLVM then expands it.
struct TargetFeatures {
  /// Reads the width and the features, as in "512+masks+compress".
  static std::optional<TargetFeatures> parse(llvm::StringRef text);
  std::string str() const;

  unsigned vectorBits = 128;
  /// An operation can leave out some of a vector's elements, at no cost.
  bool hasMasks = false;
  /// One instruction moves a vector's selected elements to its front.
  bool hasCompress = false;
  /// One instruction gathers a vector, and is faster than a load for each
  /// element.
  bool hasGather = false;
  /// The CPU may lower its clock after any instruction of the full width.
  bool throttles = false;
};

} // namespace segfold

#endif // SEGFOLD_EMIT_TARGETFEATURES_H
