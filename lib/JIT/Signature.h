// What a raw plan needs of its caller, in terms that are quick to check.

#ifndef SEGFOLD_JIT_SIGNATURE_H
#define SEGFOLD_JIT_SIGNATURE_H

#include "Program/SlotLayout.h"
#include "segfold/Kernel.h"

#include <vector>

namespace segfold {
namespace fold {
class PlanOp;
} // namespace fold

struct ValueTypeInfo {
  /// How messages refer to it, and how C does to one value.
  const char *description, *inC;
  /// Of one value in memory, or of a mask's word. 0 if it is no buffer.
  unsigned bytes;
};

/// Takes any number.
ValueTypeInfo getInfo(ValueType type);

struct Signature {
  /// A number of groups: a constant times some arguments.
  struct Groups {
    uint64_t factor;
    std::vector<unsigned> arguments;
  };

  /// An argument or an output.
  struct Parameter : Port {
    /// How messages refer to it.
    std::string subject;
    /// As in `ValueTypeInfo`.
    uint64_t valueBytes = 0;
    /// The bytes from one row or group to the next, and those of them that
    /// belong to other fields.
    uint64_t stepBytes = 0, gapBytes = 0;
    /// A longer buffer would not fit in memory.
    uint64_t maxSize = 0;
  };

  struct Sink : Parameter {
    /// These are set for a fold.
    const FoldKind *kind = nullptr;
    std::optional<SlotLayout> layout;
    /// The K of each fold, and the state arguments, that are merged into it.
    std::vector<Groups> folds;
    std::vector<unsigned> states;
    bool isKeyed = false;
    /// The longest extent for which it is exact.
    uint64_t maxRows = UINT64_MAX;
    /// The output whose seed and merge functions it shares.
    unsigned functions = 0;

    /// Returns K, if no call can change it.
    std::optional<uint64_t> getFixedGroups() const;
  };

  explicit Signature(fold::PlanOp plan);

  /// Returns a buffer of that type, which messages call `subject`.
  static Parameter describe(ValueType type, std::string subject);

  std::string name;
  std::vector<Parameter> arguments;
  std::vector<Sink> outputs;
  std::optional<unsigned> extent;
  /// The K of each address that takes it at run time.
  std::vector<Groups> addresses;
  /// An output to which each extent would add a state argument again.
  std::optional<unsigned> repeatsState;
};

} // namespace segfold

#endif // SEGFOLD_JIT_SIGNATURE_H
