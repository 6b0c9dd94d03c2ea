// What a `Kernel` holds.

#ifndef SEGFOLD_JIT_KERNELIMPL_H
#define SEGFOLD_JIT_KERNELIMPL_H

#include "JIT/Signature.h"
#include "segfold-c/Runtime.h"

namespace segfold {

class Code;

struct Kernel::Impl {
  struct SinkFunctions {
    segfold_rt_seed_fn seed = nullptr;
    segfold_rt_merge_fn merge = nullptr;
  };

  Impl(Signature signature, std::shared_ptr<const Code> code);

  void call(List<Argument> arguments, List<Output> outputs, bool seeds) const;

  Signature signature;
  std::shared_ptr<const Code> code;
  segfold_rt_accumulate_fn accumulate;
  /// For each output.
  std::vector<SinkFunctions> functions;
};

} // namespace segfold

#endif // SEGFOLD_JIT_KERNELIMPL_H
