// Compiles raw plans, and caches their kernels.

#include "segfold/Engine.h"

#include "JIT/Compiler.h"
#include "JIT/KernelImpl.h"
#include "Planning/PlanModule.h"
#include "Support/Cache.h"
#include "Support/Fail.h"

using namespace segfold;

struct Engine::Impl {
  explicit Impl(const EngineOptions &options)
      : compiler(options), kernels(options.cacheSize) {}

  Compiler compiler;
  Cache<const Kernel::Impl> kernels;
};

Engine::Engine(const EngineOptions &options)
    : impl(std::make_shared<Impl>(options)) {}

Kernel Engine::compile(std::string_view plan) const {
  return Kernel(impl->kernels.get(plan, [&] {
    PlanModule module(plan);
    if (module.getPlan().isTablePlan())
      fail(ErrorCode::InvalidPlan,
           "expected a raw plan; a table plan is run by segfold::Plan");
    Signature signature(module.getPlan());
    std::string object = impl->compiler.compile(module, Tier::Optimized);
    return std::make_shared<const Kernel::Impl>(std::move(signature),
                                                impl->compiler.link(object));
  }));
}

std::string Engine::emit(std::string_view plan, EmitStage stage) const {
  PlanModule module(plan);
  return impl->compiler.emit(module, stage);
}
