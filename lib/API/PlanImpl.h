// What only the library may do with a `Plan`.

#ifndef SEGFOLD_API_PLANIMPL_H
#define SEGFOLD_API_PLANIMPL_H

#include "segfold/Plan.h"

namespace segfold {

struct Plan::Impl {
  static Plan wrap(std::shared_ptr<const AnalyzedPlan> plan) {
    return Plan(std::move(plan));
  }
  static const std::shared_ptr<const AnalyzedPlan> &of(const Plan &plan) {
    return plan.plan;
  }
};

} // namespace segfold

#endif // SEGFOLD_API_PLANIMPL_H
