// Compiles the text of raw plans, to run here or to ship.

#include "JIT/RawCompiler.h"

#include "JIT/CFunctions.h"
#include "JIT/KernelImpl.h"
#include "Planning/PlanModule.h"
#include "Support/Fail.h"

using namespace segfold;

bool PlanText::isRaw() const {
  return !PlanModule(text, name).getPlan().isTablePlan();
}

std::string PlanText::withStrides(llvm::ArrayRef<int64_t> strides) const {
  PlanModule module(text, name);
  module.getPlan().setStrides(strides);
  module.verify();
  return module.print();
}

static Signature readSignature(PlanModule &module) {
  if (module.getPlan().isTablePlan())
    fail(ErrorCode::InvalidPlan,
         "expected a raw plan, which takes lanes; a table plan is run by a "
         "Plan, or by segfold run");
  return Signature(module.getPlan());
}

void RawCompiler::warn(llvm::ArrayRef<std::string> warnings) const {
  if (options.log)
    llvm::for_each(warnings, options.log);
}

Kernel RawCompiler::compile(PlanText plan) {
  std::shared_ptr<const Kernel::Impl> kernel = kernels.get(plan.text, [&] {
    PlanModule module(plan.text, plan.name);
    Signature signature = readSignature(module);
    std::string object = compiler.compile(module, Tier::Optimized, &signature);
    auto made = std::make_shared<Kernel::Impl>(std::move(signature),
                                               compiler.link(object));
    made->warnings = module.warnings;
    return made;
  });
  warn(kernel->warnings);
  return Kernel::Impl::wrap(kernel);
}

std::string RawCompiler::emit(PlanText plan, EmitStage stage) {
  PlanModule module(plan.text, plan.name);
  warn(module.warnings);
  return compiler.emit(module, stage);
}

RawCompiler::Files RawCompiler::compileForC(PlanText plan) {
  PlanModule module(plan.text, plan.name);
  Signature signature = readSignature(module);
  warn(module.warnings);
  std::string header = writeCHeader(signature, compiler.getCpu());
  return {compiler.compileForC(module, signature), header};
}
