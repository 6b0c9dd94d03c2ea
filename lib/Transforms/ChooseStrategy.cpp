// Chooses how each sink is updated, from K and the target.

#include "Emit/PartialLayout.h"
#include "Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"

namespace segfold::fold {
#define GEN_PASS_DEF_CHOOSESTRATEGY
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// In the order of `Strategy`.
static PassCounter numByStrategy[] = {
    {"fold-choose-strategy", "sparse", "Updates that always list their rows"},
    {"fold-choose-strategy", "dense", "Updates of the sink itself"},
    {"fold-choose-strategy", "table", "Updates of a table of partial results"},
    {"fold-choose-strategy", "registers", "Updates of registers"}};

/// The most words of partial results that pay, in vectors of eight rows: each
/// costs an operation for every row, whatever the row's group.
static uint64_t getRegisterBudget(const TargetFeatures &target) {
  return target.hasMasks ? 32 : target.vectorBits >= 256 ? 2 : 1;
}

/// Returns roughly the words that a row reads and writes in the sinks. Testing
/// a seed, or placing a bit, costs as much as one more.
static size_t getDirectCost(ArrayRef<UpdateOp> updates) {
  size_t cost = 0;
  for (UpdateOp update : updates) {
    StateType state = update.getSink().getType();
    cost += getSlotBytes(state) / 8 +
            llvm::is_contained({Kind::SumSym, Kind::Scatter}, state.getKind());
  }
  return cost;
}

namespace {
struct Choice {
  Strategy strategy;
  std::string reason;
};
} // namespace

/// Chooses for a bundle whose updates all have partial results.
static Choice chooseByCost(const Bundle &bundle, const TargetFeatures &target) {
  using llvm::formatv;
  if (!bundle.groups)
    return {Strategy::Dense, "K is not known until the call"};
  uint64_t words = PartialLayout(bundle).words.size();
  uint64_t all = llvm::SaturatingMultiply(*bundle.groups, words);
  uint64_t budget = getRegisterBudget(target);
  std::string reason;
  if (bundle.by && all > budget)
    reason = formatv("K = {0} needs {1} registers, and the target spares {2}",
                     *bundle.groups, all, budget);
  else if (!bundle.isCheap())
    reason = "a column is costly to compute for every row";
  else if (!PartialLayout::canServe(Strategy::Registers, bundle))
    reason = "the partial results do not fit in registers";
  else if (!bundle.by)
    return {Strategy::Registers, "there is no key"};
  else
    return {Strategy::Registers,
            formatv("K = {0} needs {1} of the {2} that the target spares",
                    *bundle.groups, all, budget)};

  if (!PartialLayout::canServe(Strategy::Table, bundle))
    return {Strategy::Dense, reason + "; a table would crowd the cache"};
  size_t direct = getDirectCost(bundle.updates);
  return {words < direct ? Strategy::Table : Strategy::Dense,
          formatv("{0}; a row costs {1} in a table, and {2} in the sinks",
                  reason, words, direct)};
}

static Choice chooseForced(const Bundle &bundle, Strategy forced) {
  if (PartialLayout::canServe(forced, bundle))
    return {forced, "the option asks for it"};
  return {Strategy::Dense,
          ("'" + stringifyStrategy(forced) + "' cannot serve it").str()};
}

namespace {
struct ChooseStrategy
    : segfold::fold::impl::ChooseStrategyBase<ChooseStrategy> {
  using Base::Base;

  void apply(UpdateOp update, const Choice &choice) {
    update.setStrategy(choice.strategy);
    ++numByStrategy[static_cast<size_t>(choice.strategy)];
    if (remarks)
      emitRemark(update.getLoc())
          << stringifyKind(update.getSink().getType().getKind()) << " uses '"
          << stringifyStrategy(choice.strategy) << "': " << choice.reason;
  }

  void chooseAll(Block &traversal, std::optional<Strategy> forced,
                 const TargetFeatures &features) {
    for (Bundle &bundle : getBundles(traversal)) {
      if (bundle.strategy)
        continue;
      SmallVector<UpdateOp> held;
      for (UpdateOp update : bundle.updates)
        if (PartialLayout::canHold(update))
          held.push_back(update);
        else if (forced)
          apply(update, chooseForced(bundle, *forced));
        else
          apply(update, {Strategy::Dense, "its slots have no partial results"});
      if ((bundle.updates = held).empty())
        continue;
      Choice choice = forced ? chooseForced(bundle, *forced)
                             : chooseByCost(bundle, features);
      for (UpdateOp update : held)
        apply(update, choice);
    }
  }

  void runOnOperation() override {
    FailureOr<TargetFeatures> features =
        readTarget(getOperation(), target, vectorBits);
    if (failed(features))
      return signalPassFailure();
    std::optional<Strategy> forced = symbolizeStrategy(strategy);
    if (!forced && !strategy.empty()) {
      emitError(
          getOperation().getLoc(),
          "expected the strategy sparse, dense, table or registers, got '")
          << strategy.getValue() << "'";
      return signalPassFailure();
    }
    getOperation().walk([&](Operation *op) {
      if (isa<ScanOp, TileOp>(op))
        chooseAll(op->getRegion(0).front(), forced, *features);
    });
  }
};
} // namespace
