// What a `Kernel` holds.

#ifndef SEGFOLD_JIT_KERNELIMPL_H
#define SEGFOLD_JIT_KERNELIMPL_H

#include "JIT/CallCheck.h"

namespace segfold {

class Code;

struct Kernel::Impl {
  struct SinkFunctions {
    segfold_rt_seed_fn seed = nullptr;
    segfold_rt_merge_fn merge = nullptr;
  };

  Impl(Signature signature, std::shared_ptr<const Code> code);
  static Kernel wrap(std::shared_ptr<const Impl> impl) {
    return Kernel(std::move(impl));
  }
  static const Impl &of(const Kernel &kernel) { return *kernel.impl; }

  void call(List<Argument> arguments, List<Output> outputs, bool seeds) const;
  /// Merges the sinks of any fold, with a key or without.
  void merge(size_t output, Output into, Argument from,
             std::optional<std::span<const uint32_t>> map = std::nullopt) const;
  /// Throws unless there is such an output, and it is a fold.
  const Signature::Sink &getFold(size_t output) const;

  Signature signature;
  std::shared_ptr<const Code> code;
  CallCheck *check;
  segfold_rt_accumulate_fn accumulate;
  /// For each output.
  std::vector<SinkFunctions> functions;
  /// The part of the signature that hosts see.
  std::vector<Port> arguments, outputs;
  std::vector<std::string> warnings;
};

/// Does `Kernel::finalize` for buffers that have been checked. `valid` may be
/// null.
void finalizeSink(const Signature::Sink &sink, const void *slots,
                  uint64_t groups, void *values, void *valid);

} // namespace segfold

#endif // SEGFOLD_JIT_KERNELIMPL_H
