// Works out how the groups of one plan's state give those of another plan. Its
// users need none of MLIR.

#ifndef SEGFOLD_PLANNING_DERIVATION_H
#define SEGFOLD_PLANNING_DERIVATION_H

#include "Planning/AnalyzedPlan.h"
#include "Planning/TimeGrid.h"

namespace segfold {

/// Makes the groups of one subplan from those of a state's. Raw slots are
/// copied, and then merged where the new labels repeat.
struct Regrouping {
  struct Slot {
    /// The state's slot.
    unsigned from;
    /// The output that says which groups give it theirs, unless all do.
    std::optional<unsigned> mask = std::nullopt;
  };

  /// The groups serve only if each time of an output starts a bucket of this
  /// length on a zone's clocks, within which they do not change.
  struct Alignment {
    unsigned output;
    TimeGrid grid;
  };

  /// The column of `plan`'s first table that has the labels of a state's key.
  static std::string nameKey(size_t key) {
    return "=key " + std::to_string(key);
  }

  /// The state's subplan, by its place among `Program::getBaseSubplans`.
  size_t base = 0;
  /// It takes the subplan's tables, but the first has a row for each of the
  /// state's groups. Its filter keeps the groups that count, and its first
  /// outputs are the new keys.
  std::shared_ptr<const AnalyzedPlan> plan = nullptr;
  /// For each of the subplan's.
  std::vector<Slot> slots = {};
  std::vector<Alignment> alignments = {};
  /// If there is no plan: which key, filter or fold the state lacks.
  std::string lack = {};
};

/// For each subplan that folds the state's table, by its number.
using Derivation = std::map<unsigned, Regrouping>;

struct DerivationOptions {
  /// The query's name for the state's fact table. Other tables are the same if
  /// their names are.
  std::string table;
  /// Columns of that table which have one value in all the state's rows. The
  /// plans read them beside the labels.
  std::vector<std::string> constants = {};
  FindOffset findOffset;
};

std::shared_ptr<const Derivation> derive(const AnalyzedPlan &query,
                                         const AnalyzedPlan &state,
                                         const DerivationOptions &options);

} // namespace segfold

#endif // SEGFOLD_PLANNING_DERIVATION_H
