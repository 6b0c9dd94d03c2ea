// Recognizes the ops of a plan that round, convert or move a date or a
// timestamp.

#ifndef SEGFOLD_PLANNING_TIMESTEPS_H
#define SEGFOLD_PLANNING_TIMESTEPS_H

#include "Dialect/FoldOps.h"
#include "Planning/TimeGrid.h"

namespace segfold::fold {

/// One or several ops that make a date or a timestamp from another.
struct TimeStep {
  /// Returns a grid such that the input's bucket there decides the result's
  /// bucket in `wanted`.
  std::optional<TimeGrid> getInputGrid(const TimeGrid &wanted) const;

  enum class Kind {
    /// To the start of its bucket in `grid`.
    Floor,
    /// Likewise, where that is the grid of the result's unit.
    Cast,
    /// As that, for what the clocks of the input's zone show.
    Clock,
    /// By `amount`.
    Shift,
    AddMonths,
  };

  Kind kind;
  mlir::Value input;
  TimeGrid grid = {};
  Nanoseconds amount = 0;
};

std::optional<TimeStep> matchTimeStep(mlir::Value value);

/// Whether it is a lane of dates or timestamps.
bool isMoment(mlir::Value value);
/// Returns how long the unit of such a lane is.
Nanoseconds getUnit(mlir::Value moment);
/// Returns its zone, as a grid has it.
std::string getZone(mlir::Value moment);

/// Returns the grid within whose buckets a function of one moment is constant.
std::optional<TimeGrid> findGrain(CallOp call);

/// Returns a grid of UTC on whose edges all values of a moment lie.
TimeGrid findAlignment(mlir::Value moment);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_TIMESTEPS_H
