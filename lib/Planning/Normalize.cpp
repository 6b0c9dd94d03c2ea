// Brings a table plan into the form that staging expects.

#include "Planning/Normalize.h"

#include "Dialect/ColumnBuilder.h"
#include "Support/TextDigest.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

using Digests = DenseMap<Value, std::string>;

/// Gives each value a digest of what it computes, and merges equal ones. All
/// folds share one address, so that is left out of theirs.
static Digests deduplicate(PlanOp plan) {
  Digests digests;
  for (BlockArgument table : plan.getBody()->getArguments())
    digests[table] = std::to_string(table.getArgNumber());
  llvm::StringMap<Value> firsts;
  for (Operation &op : plan.getBody()->without_terminator()) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    stream << op.getName() << op.getResult(0).getType();
    if (Attribute properties = op.getPropertiesAsAttribute())
      stream << properties;
    for (Value operand : op.getOperands())
      if (!isa<GroupOp>(op) || !isa<AddressType>(operand.getType()))
        stream << ' ' << digests[operand];
    std::string digest = getDigest(text);
    Value result = op.getResult(0);
    if (auto [first, isNew] = firsts.try_emplace(digest, result); !isNew)
      result.replaceAllUsesWith(first->second);
    digests[result] = digest;
  }
  return digests;
}

/// Turns a Via of a key into a key of a gather, which has the same groups.
static void gatherKeys(PlanOp plan) {
  for (ViaOp via : llvm::make_early_inc_range(plan.getOps<ViaOp>())) {
    ColumnBuilder b(via.getLoc(), via);
    Value column = via.getForeign().getDefiningOp<KeyOp>().getInput();
    Value key = b.create<KeyOp>(b.create<GatherOp>(column, via.getIndex()));
    via.replaceAllUsesWith(key);
    via.erase();
  }
}

/// Returns `mask` and, if it is a disjunction, all its terms.
static SetVector<Value> getAlternatives(Value mask) {
  SetVector<Value> terms;
  terms.insert(mask);
  for (size_t i = 0; i < terms.size(); ++i)
    if (auto either = terms[i].getDefiningOp<OrOp>())
      terms.insert_range(either->getOperands());
  return terms;
}

/// Whether `mask` is one of `terms`, or a conjunction that starts with one.
static bool narrows(Value mask, const SetVector<Value> &terms) {
  while (!terms.contains(mask)) {
    auto conjunction = mask.getDefiningOp<AndOp>();
    if (!conjunction)
      return false;
    mask = conjunction.getLhs();
  }
  return true;
}

/// Returns the rows that any fold selects, or null for all rows.
static Value buildSelection(ColumnBuilder &b, PlanOp plan, Digests &digests) {
  SetVector<Value> filters;
  for (GroupOp fold : plan.getOps<GroupOp>()) {
    if (!fold.getWhere())
      return nullptr;
    filters.insert(fold.getWhere());
  }
  // Leaving out what another filter implies also makes this find the same
  // selection in a plan that already counts it.
  SmallVector<Value> widest(filters.begin(), filters.end());
  for (Value filter : filters)
    if (llvm::is_contained(widest, filter))
      llvm::erase_if(widest, [&, terms = getAlternatives(filter)](Value other) {
        return other != filter && narrows(other, terms);
      });
  llvm::sort(widest, [&](Value a, Value b) { return digests[a] < digests[b]; });
  // A balanced tree, since later steps recurse along it.
  for (size_t i = 0; i + 1 < widest.size(); i += 2)
    widest.push_back(b.create<OrOp>(widest[i], widest[i + 1]));
  return widest.back();
}

static void countLiveGroups(PlanOp plan, Value by, Digests &digests) {
  auto result = cast<ResultOp>(plan.getBody()->getTerminator());
  ColumnBuilder b(result.getLoc(), result);
  Value selection = buildSelection(b, plan, digests);
  if (auto stated = result.getGroups();
      stated && stated.getDefiningOp<GroupOp>().getWhere() != selection) {
    Type si64 = getSignedType(b.getContext(), 64);
    Value count = b.create<FinalizeOp>(LaneType::get(si64), stated);
    Value exists = b.compare(Predicate::Gt, count, b.constant(si64, 0));
    result.getHavingMutable().assign(
        result.getHaving() ? b.both(exists, result.getHaving()) : exists);
  }
  result.getGroupsMutable().assign(
      b.create<GroupOp>(Kind::Count, ValueRange(), by, selection, nullptr));
}

FoldHalf fold::normalize(PlanOp plan) {
  auto result = cast<ResultOp>(plan.getBody()->getTerminator());
  auto getAddress = [&] { return (*plan.getOps<GroupOp>().begin()).getBy(); };
  eraseDeadOps(*plan.getBody());
  gatherKeys(plan);
  Digests digests = deduplicate(plan);
  if (getAddress())
    countLiveGroups(plan, getAddress(), digests);
  digests = deduplicate(plan);
  eraseDeadOps(*plan.getBody());

  FoldHalf half;
  auto isBefore = [&](Value a, Value b) { return digests[a] < digests[b]; };
  for (Value key : getPairedAddresses(getAddress()))
    half.keys.push_back(key.getDefiningOp<KeyOp>().getInput());
  llvm::sort(half.keys, isBefore);
  half.keys.erase(llvm::unique(half.keys), half.keys.end());
  half.folds = llvm::to_vector(plan.getOps<GroupOp>());
  llvm::sort(half.folds, isBefore);
  if (!half.keys.empty())
    half.live = result.getGroups().getDefiningOp<GroupOp>();

  std::string parts;
  for (Value key : half.keys)
    parts += digests[key];
  for (Value fold : half.folds)
    parts += ' ' + digests[fold];
  half.identity = getDigest(parts);
  return half;
}
