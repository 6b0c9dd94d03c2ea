// Chooses how each sink is updated, from K and the target.

#include "Emit/PartialLayout.h"
#include "Transforms/Passes.h"

namespace segfold::fold {
#define GEN_PASS_DEF_CHOOSESTRATEGY
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold::fold;

/// The most words of partial results that pay, in vectors of eight rows: each
/// costs an operation for every row, whatever the row's group.
static uint64_t getRegisterBudget(unsigned vectorBits) {
  return vectorBits >= 512 ? 32 : vectorBits >= 256 ? 2 : 1;
}

/// Returns roughly the words that a row reads and writes in the sinks.
static size_t getDirectCost(ArrayRef<UpdateOp> updates) {
  size_t cost = 0;
  for (UpdateOp update : updates) {
    StateType state = update.getSink().getType();
    cost += getSlotBytes(state) / 8 + (state.getKind() == Kind::SumSym);
  }
  return cost;
}

namespace {
struct ChooseStrategy
    : segfold::fold::impl::ChooseStrategyBase<ChooseStrategy> {
  using Base::Base;

  /// Chooses for a bundle whose updates all have partial results.
  Strategy choose(const Bundle &bundle, std::optional<Strategy> forced) {
    if (forced)
      return PartialLayout::canServe(*forced, bundle) ? *forced
                                                      : Strategy::Dense;
    size_t words = PartialLayout(bundle).words.size();
    if (PartialLayout::canServe(Strategy::Registers, bundle) &&
        (!bundle.by ||
         *bundle.groups * words <= getRegisterBudget(vectorBits)) &&
        bundle.isCheap())
      return Strategy::Registers;
    if (PartialLayout::canServe(Strategy::Table, bundle) &&
        words < getDirectCost(bundle.updates))
      return Strategy::Table;
    return Strategy::Dense;
  }

  void chooseAll(Block &traversal, std::optional<Strategy> forced) {
    for (Bundle &bundle : getBundles(traversal)) {
      if (bundle.strategy)
        continue;
      for (UpdateOp update : bundle.updates)
        update.setStrategy(forced == Strategy::Sparse ? Strategy::Sparse
                                                      : Strategy::Dense);
      llvm::erase_if(bundle.updates, std::not_fn(PartialLayout::canHold));
      Strategy chosen = choose(bundle, forced);
      for (UpdateOp update : bundle.updates)
        update.setStrategy(chosen);
    }
  }

  void runOnOperation() override {
    std::optional<Strategy> forced = symbolizeStrategy(strategy);
    if (!forced && !strategy.empty()) {
      getOperation().emitError("expected the strategy sparse, dense, table or "
                               "registers, got '")
          << strategy.getValue() << "'";
      return signalPassFailure();
    }
    getOperation().walk([&](Operation *op) {
      if (isa<ScanOp, TileOp>(op))
        chooseAll(op->getRegion(0).front(), forced);
    });
  }
};
} // namespace
