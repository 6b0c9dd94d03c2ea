// Reads the runtime's view of a plan off its staged form.

#ifndef SEGFOLD_PLANNING_PROGRAMBUILDER_H
#define SEGFOLD_PLANNING_PROGRAMBUILDER_H

#include "Dialect/FoldOps.h"
#include "Program/Program.h"

namespace segfold::fold {

/// `stagePlan` has just run on `plan`. This consumes its stages.
Program buildProgram(PlanOp plan);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_PROGRAMBUILDER_H
