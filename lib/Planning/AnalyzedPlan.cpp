// Takes a table plan from its text to a program, and remembers it.

#include "Planning/AnalyzedPlan.h"

#include "Planning/PlanModule.h"
#include "Planning/ProgramBuilder.h"
#include "Planning/Staging.h"
#include "Support/Cache.h"
#include "Support/Fail.h"
#include "Support/TextDigest.h"

using namespace segfold;

std::shared_ptr<const AnalyzedPlan> AnalyzedPlan::parse(std::string_view text,
                                                        std::string_view name) {
  // It is never destroyed: other threads may still use it while one exits.
  static auto *plans = new Cache<const AnalyzedPlan>(256);
  return plans->get(getDigest(text), [&] {
    PlanModule module(text, name);
    fold::PlanOp plan = module.getPlan();
    if (!plan.isTablePlan())
      fail(ErrorCode::InvalidPlan, "expected a plan over tables; a raw plan is "
                                   "compiled by segfold::Engine");
    std::string printed = module.print();
    fold::stagePlan(plan);
    return std::make_shared<const AnalyzedPlan>(std::move(printed),
                                                fold::buildProgram(plan));
  });
}
