// Spells out ROLLUP, CUBE and GROUPING SETS.

#include "SQL/GroupingSets.h"

#include "Dialect/FoldOps.h"

using namespace segfold;
using namespace segfold::sql;

using KeySets = std::vector<KeySet>;

namespace {
struct SetExpander {
  KeySets expand(const Expr &item);
  /// Returns the union of a set of each side, for every two.
  KeySets multiply(const KeySets &lhs, const KeySets &rhs, size_t at) const;
  KeySets multiplyAll(llvm::ArrayRef<Expr *> items);
  void checkCount(size_t sets, size_t at) const {
    query.checkLimit(sets, fold::kMaxSets, at, "grouping sets");
  }

  const Query &query;
  llvm::function_ref<unsigned(const Expr &)> addKey;
};
} // namespace

KeySets SetExpander::multiply(const KeySets &lhs, const KeySets &rhs,
                              size_t at) const {
  checkCount(lhs.size() * rhs.size(), at);
  KeySets product;
  for (const KeySet &first : lhs)
    for (const KeySet &second : rhs)
      std::ranges::set_union(first, second,
                             std::back_inserter(product.emplace_back()));
  return product;
}

KeySets SetExpander::multiplyAll(llvm::ArrayRef<Expr *> items) {
  // The plain keys are gathered apart, so that each is not added to every set.
  KeySets common(1), sets(1);
  for (const Expr *item : items) {
    KeySets factor = expand(*item);
    KeySets &target = factor.size() == 1 ? common : sets;
    target = multiply(target, factor, item->at);
  }
  return multiply(sets, common, 0);
}

KeySets SetExpander::expand(const Expr &item) {
  // In DuckDB, `GROUP BY (a, b)` is `GROUP BY a, b`.
  if (item.kind == Expr::Kind::Tuple)
    return multiplyAll(item.operands);
  if (item.kind != Expr::Kind::Rollup && item.kind != Expr::Kind::Cube &&
      item.kind != Expr::Kind::GroupingSets)
    return {{addKey(item)}};

  KeySets sets(item.kind == Expr::Kind::GroupingSets ? 0 : 1);
  for (const Expr *operand : item.operands) {
    KeySets more = expand(*operand);
    if (item.kind == Expr::Kind::Rollup)
      more = multiply({sets.back()}, more, item.at);
    else if (item.kind == Expr::Kind::Cube)
      more = multiply(sets, more, item.at);
    llvm::append_range(sets, more);
    checkCount(sets.size(), item.at);
  }
  // The finest comes first, and the total last.
  if (item.kind != Expr::Kind::GroupingSets)
    std::ranges::reverse(sets);
  return sets;
}

KeySets sql::expandGroupBy(const Query &query, llvm::ArrayRef<Expr *> items,
                           llvm::function_ref<unsigned(const Expr &)> addKey) {
  return SetExpander{query, addKey}.multiplyAll(items);
}
