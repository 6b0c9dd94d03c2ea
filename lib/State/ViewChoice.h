// Lets the views of a table's stores take the place of their rows.

#ifndef SEGFOLD_STATE_VIEWCHOICE_H
#define SEGFOLD_STATE_VIEWCHOICE_H

#include "State/ViewFiles.h"

namespace segfold {

/// For each store, it picks a view that serves all base subplans of a plan.
class ViewChoice {
public:
  ViewChoice(const AnalyzedPlan &plan, Workspace &workspace)
      : plan(plan), workspace(workspace) {}

  /// Takes from the fact table the sources that views cover, and gives `call`
  /// their groups. A view that is stale or damaged gets a notice instead.
  void apply(Snapshot &fact, Call &call);

  /// The rows that were taken.
  std::vector<Covered> covered;
  std::vector<ViewUse> uses;

private:
  /// Returns the sources that it takes, of those of one store.
  std::vector<SourcePtr> serve(llvm::ArrayRef<SourcePtr> sources, Call &call);
  std::vector<SourcePtr> tryView(const View &view, const StateReader &reader,
                                 llvm::ArrayRef<SourcePtr> sources, Call &call);

  const AnalyzedPlan &plan;
  Workspace &workspace;
};

} // namespace segfold

#endif // SEGFOLD_STATE_VIEWCHOICE_H
