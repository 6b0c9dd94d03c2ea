// What a raw plan needs of its caller, in terms that are quick to check.

#ifndef SEGFOLD_JIT_SIGNATURE_H
#define SEGFOLD_JIT_SIGNATURE_H

#include "segfold/Kernel.h"

#include <optional>
#include <string>
#include <vector>

namespace segfold {
namespace fold {
class PlanOp;
} // namespace fold

struct Signature {
  /// A number of groups: a constant times some arguments.
  struct Groups {
    uint64_t factor;
    std::vector<unsigned> arguments;
  };

  /// An argument or an output.
  struct Port {
    /// How messages refer to it.
    std::string name;
    ValueType type;
    /// For states and sinks, and 0 for the rest.
    unsigned slotWords = 0;
    /// Whether the extent indexes it.
    bool isByRow = false;
  };

  struct Sink : Port {
    /// The K of each fold, and the state arguments, that are merged into it.
    std::vector<Groups> folds;
    std::vector<unsigned> states;
    bool isKeyed = false;
    /// The longest extent for which it is exact.
    uint64_t maxRows = UINT64_MAX;
    /// The output whose seed and merge functions it shares.
    unsigned functions = 0;
  };

  explicit Signature(fold::PlanOp plan);

  std::vector<Port> arguments;
  std::vector<Sink> outputs;
  std::optional<unsigned> extent;
  /// The K of each address that takes it at run time.
  std::vector<Groups> addresses;
};

} // namespace segfold

#endif // SEGFOLD_JIT_SIGNATURE_H
