// Compiles table plans. This is all that the API needs of MLIR.

#ifndef SEGFOLD_API_PLANCOMPILER_H
#define SEGFOLD_API_PLANCOMPILER_H

#include "Program/Program.h"
#include "segfold-c/Runtime.h"
#include "segfold/Engine.h"

namespace segfold {

class PlanModule;

/// A verified table plan.
struct AnalyzedPlan {
  /// Consumes the module.
  explicit AnalyzedPlan(PlanModule &module);

  /// Parses a plan, or finds it in a cache.
  static std::shared_ptr<const AnalyzedPlan> parse(std::string_view text,
                                                   std::string_view name);

  struct Entry {
    std::shared_ptr<const void> code;
    segfold_rt_entry_fn run;
    segfold_rt_seed_fn seed;
    segfold_rt_merge_fn merge;
  };

  /// These two use one cache for the process.
  Entry compileEntry(const std::string &cpu) const;
  std::shared_ptr<const void>
  compileStage(const std::string &cpu, const Shape &shape,
               segfold_rt_accumulate_fn &kernel) const;

  std::string emit(const std::string &cpu, EmitStage stage) const;

  std::string text;
  Program program;

private:
  /// A digest of the text.
  std::string key;
};

} // namespace segfold

#endif // SEGFOLD_API_PLANCOMPILER_H
