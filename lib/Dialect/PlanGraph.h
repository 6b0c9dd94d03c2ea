// A table plan's subplans, and the tables that flow between them.

#ifndef SEGFOLD_DIALECT_PLANGRAPH_H
#define SEGFOLD_DIALECT_PLANGRAPH_H

#include "Dialect/FoldOps.h"
#include "Program/Program.h"

namespace segfold::fold {

/// A table plan that holds no `fold.subplan` counts as its own only one.
struct PlanGraph {
  explicit PlanGraph(PlanOp plan);

  struct Node {
    mlir::Block *body;
    /// The plan's tables are numbered first, and then the nodes' results.
    llvm::SmallVector<unsigned> tables;
    Phase phase;
  };

  /// Returns the node that gives a table, or null for one of the plan's.
  const Node *getProducer(unsigned table) const;
  /// Whether it is the fact table, or comes from that.
  bool comesFromFact(unsigned table) const;

  /// Whether all that read the fact table fold it. If not, each node reads its
  /// tables for itself, as a joined one does.
  bool hasState = true;
  llvm::SmallVector<Node, 1> nodes;
  /// For each table.
  llvm::SmallVector<llvm::StringRef> names;
};

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_PLANGRAPH_H
