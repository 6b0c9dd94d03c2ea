// Turns lists of values into the groups of a subplan that has a ranked key.

#ifndef SEGFOLD_EXECUTION_RANKEDGROUPS_H
#define SEGFOLD_EXECUTION_RANKEDGROUPS_H

#include "Execution/Execution.h"

namespace segfold {

/// The lists are records of `WordList`, by the subplan's other keys. Both
/// return chunks as for `Groups::view`, in which labels may repeat.
///
/// This gives each value a group.
HeldChunks listAllValues(const Execution &execution, GroupParts lists);
/// This keeps only the values that the subplan's quantiles lie at or between.
/// Each also counts those before it, and the last those after it too.
HeldChunks selectValues(const Execution &execution, GroupParts lists);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_RANKEDGROUPS_H
