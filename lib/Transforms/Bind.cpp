// Turns stages into raw plans, and a table plan into an entry.

#include "Dialect/FoldStates.h"
#include "Dialect/PlanGraph.h"
#include "Dialect/TypeBridge.h"
#include "Emit/BindStage.h"
#include "Emit/SinkFunctions.h"
#include "Planning/Staging.h"
#include "Transforms/Passes.h"

namespace segfold::fold {
#define GEN_PASS_DEF_BIND
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// Returns the shape of plain columns that may hold anything. `run` may be
/// null, and tells which of them are gathered.
static ShapeAttr getDefaultShape(StageOp stage, RunOp run) {
  constexpr Storage ui32 = {Storage::Kind::Unsigned, 32};
  Shape shape;
  for (auto [input, need] :
       llvm::zip_equal(stage.getInputs(), stage.getSignature().inputs)) {
    bool isGathered =
        run && run.getInputs()[input.getArgNumber()].getDefiningOp<GatherOp>();
    shape.inputs.push_back(
        {.values = need != Need::Validity
                       ? exportType(getElementType(input)).getStorage()
                       : Storage(),
         .codes = isGathered ? ui32 : Storage(),
         .nullValues = true,
         .nullCodes = isGathered});
  }
  shape.inputs.resize(shape.inputs.size() + stage.getKeys(), {ui32});
  return importShape(stage.getContext(), shape);
}

/// The entry passes the seed and merge functions of the first base subplan.
static void buildEntry(PlanOp plan) {
  Emitter e(plan.getLoc(), plan);
  StringRef name = plan.getSymName();
  PlanGraph graph(plan);
  for (const PlanGraph::Node &node : graph.nodes)
    for (RunOp run : node.body->getOps<RunOp>()) {
      if (node.phase != Phase::Base || !run.isScan())
        continue;
      SmallVector<Type> states;
      for (Type state : run.getResultTypes())
        states.push_back(getRawState(cast<StateType>(state)));
      auto seed = emitSeedFunction(e, name + ".seed", states);
      auto merge = emitMergeFunction(e, name + ".merge", states);
      e.create<EntryOp>(name, seed.getSymName(), merge.getSymName(),
                        llvm::range_size(plan.getOps<MergeSegmentsOp>()));
      return;
    }
}

namespace {
struct Bind : segfold::fold::impl::BindBase<Bind> {
  using Base::Base;

  /// Gives a shape to each stage that is wanted, and erases the others.
  LogicalResult chooseStages(PlanOp plan) {
    SymbolTable symbols(getOperation());
    ShapeAttr shape = plan.getShapeAttr();
    std::string wanted = shape ? getStageName(plan, shape.getStage()) : "";
    if (shape && !symbols.lookup<StageOp>(wanted))
      return plan.emitOpError("has nothing to compile for stage ")
             << shape.getStage();
    plan->walk([&](RunOp run) {
      auto stage = symbols.lookup<StageOp>(run.getStage());
      if (!stage)
        return;
      if (shape ? run.getStage() != wanted : entryOnly.getValue())
        symbols.erase(stage);
      else
        stage.setShapeAttr(shape ? shape : getDefaultShape(stage, run));
    });
    return success();
  }

  void runOnOperation() override {
    for (PlanOp plan : llvm::to_vector(getOperation().getOps<PlanOp>())) {
      if (!plan.isTablePlan())
        continue;
      if (!plan.isStaged())
        stagePlan(plan);
      if (failed(chooseStages(plan)))
        return signalPassFailure();
      if (!plan.getShape())
        buildEntry(plan);
      plan.erase();
    }
    for (StageOp stage : llvm::to_vector(getOperation().getOps<StageOp>())) {
      ShapeAttr shape = stage.getShapeAttr();
      if (failed(bindStage(stage, shape ? shape : getDefaultShape(stage, {}))))
        return signalPassFailure();
    }
  }
};
} // namespace
