// Finds what a scan's filters say of the values of its inputs.

#include "Planning/Bounds.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// Returns `mask` and, if it is a conjunction, all its terms.
static SetVector<Value> getConjuncts(Value mask) {
  SetVector<Value> terms;
  if (mask)
    terms.insert(mask);
  for (size_t i = 0; i < terms.size(); ++i)
    if (auto both = terms[i].getDefiningOp<AndOp>())
      terms.insert_range(both->getOperands());
  return terms;
}

static std::optional<Grouping::Bound> readBound(Value term) {
  auto compare = term.getDefiningOp<CompareOp>();
  auto input = compare ? dyn_cast<BlockArgument>(compare.getLhs()) : nullptr;
  IntegerAttr constant;
  if (!input || !matchPattern(compare.getRhs(), m_Constant(&constant)) ||
      !constant.getType().isSignedInteger() ||
      constant.getValue().getBitWidth() > 64)
    return std::nullopt;
  unsigned column = input.getArgNumber();
  __int128 value = constant.getSInt();
  switch (compare.getPredicate()) {
  case Predicate::Eq:
    return {{column, value, value}};
  case Predicate::Ne:
    return std::nullopt;
  case Predicate::Lt:
    return {{column, INT64_MIN, value - 1}};
  case Predicate::Le:
    return {{column, INT64_MIN, value}};
  case Predicate::Gt:
    return {{column, value + 1, INT64_MAX}};
  case Predicate::Ge:
    return {{column, value, INT64_MAX}};
  }
  llvm_unreachable("unknown predicate");
}

std::vector<Grouping::Bound> fold::findBounds(StageOp scan) {
  SetVector<Value> filters;
  for (GroupOp fold : scan.getOps<GroupOp>())
    filters.insert(fold.getWhere());
  SetVector<Value> required = getConjuncts(filters.front());
  for (Value filter : llvm::drop_begin(filters))
    required.remove_if([terms = getConjuncts(filter)](Value term) {
      return !terms.contains(term);
    });
  std::vector<Grouping::Bound> bounds;
  for (Value term : required)
    if (std::optional<Grouping::Bound> bound = readBound(term))
      bounds.push_back(*bound);
  return bounds;
}
