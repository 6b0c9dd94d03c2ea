// A table plan that is ready to run. Its users need none of MLIR.

#ifndef SEGFOLD_PLANNING_ANALYZEDPLAN_H
#define SEGFOLD_PLANNING_ANALYZEDPLAN_H

#include "Program/Program.h"

#include <memory>

namespace segfold {

struct AnalyzedPlan {
  /// Parses, verifies and stages a plan, or finds it in a cache. Messages call
  /// its text `name`.
  static std::shared_ptr<const AnalyzedPlan> parse(std::string_view text,
                                                   std::string_view name);

  std::string text;
  Program program;
};

} // namespace segfold

#endif // SEGFOLD_PLANNING_ANALYZEDPLAN_H
