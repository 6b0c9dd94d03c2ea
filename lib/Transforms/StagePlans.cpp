// The passes that normalize and stage table plans.

#include "Planning/Normalize.h"
#include "Planning/Staging.h"
#include "Transforms/Passes.h"

namespace segfold::fold {
#define GEN_PASS_DEF_NORMALIZE
#define GEN_PASS_DEF_STAGEPLANS
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold::fold;

static void forEachUnstagedPlan(ModuleOp module,
                                function_ref<void(PlanOp)> transform) {
  for (PlanOp plan : module.getOps<PlanOp>())
    if (plan.isTablePlan() && !plan.isStaged())
      transform(plan);
}

namespace {
struct Normalize : segfold::fold::impl::NormalizeBase<Normalize> {
  void runOnOperation() override {
    forEachUnstagedPlan(getOperation(), [](PlanOp plan) { normalize(plan); });
  }
};

struct StagePlans : segfold::fold::impl::StagePlansBase<StagePlans> {
  void runOnOperation() override {
    forEachUnstagedPlan(getOperation(), stagePlan);
  }
};
} // namespace
