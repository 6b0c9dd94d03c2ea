// Translates a SELECT's keys and grouping sets, and finds them again after it.

#include "SQL/Operators.h"
#include "SQL/SelectBuilder.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

unsigned SelectBuilder::addKey(const Expr &item) {
  const Expr &expr = scope.findOutput(item, /*byName=*/false);
  Term term = evaluateRows(expr, "GROUP BY");
  Value column = b.emit(term);
  auto [key, isNew] = keys.insert(
      {column, {static_cast<unsigned>(keys.size()), &expr, term.type}});
  if (isNew)
    key->second.address = b.create<KeyOp>(column);
  else if (!synonym && !scope.areSame(expr, *key->second.expr))
    synonym = &expr;
  query.checkLimit(keys.size(), kMaxKeys, expr.at, "keys");
  return key->second.position;
}

void SelectBuilder::addKeys() {
  sets = expandGroupBy(query, select.keys,
                       [&](const Expr &key) { return addKey(key); });
  for (const Output &output : scope.getOutputs())
    if (const Binding &binding = scope.get(*output.value);
        select.groupsByAll && !binding.aggregate && binding.tables.any())
      addKey(*output.value);

  SmallVector<Value> addresses;
  for (const auto &[column, key] : keys)
    addresses.push_back(key.address);
  // Keys are known by their values, so both would be null in the same sets.
  if (synonym && sets.size() > 1)
    query.refuse(synonym->at, "a second key with the value of another, in "
                              "grouping sets,");
  by = buildAddress(addresses, sets);
}

Value SelectBuilder::buildAddress(ArrayRef<Value> addresses,
                                  ArrayRef<KeySet> sets) {
  if (sets.size() > 1)
    return b.create<SetsOp>(addresses, sets);
  Value paired;
  for (Value key : addresses)
    paired = paired ? b.create<PairOp>(paired, key) : key;
  return paired;
}

Term SelectBuilder::getLabel(const Key &key) {
  return Term::of(key.type,
                  b.create<LabelOp>(b.getColumn(key.type), key.address));
}

/// Equal expressions have equal values, which is how a key is recognized. With
/// grouping sets that is not enough: a key is null in some sets, and another
/// expression of its value is not.
SelectBuilder::Key *SelectBuilder::findKey(const Expr &expr, Value column) {
  auto *found = keys.find(column);
  if (found == keys.end() ||
      (sets.size() > 1 && !scope.areSame(expr, *found->second.expr)))
    return nullptr;
  return &found->second;
}

std::optional<Term> SelectBuilder::findLabel(const Expr &expr) {
  const Binding &binding = scope.get(expr);
  // A constant is itself, unless it is the key that some sets lack.
  auto isThisKey = [&](const auto &key) {
    return &scope.resolveAlias(*key.second.expr) == &expr;
  };
  // Trying a subquery over the rows would have it computed for them.
  auto isSpeltSo = [&](const auto &key) {
    return scope.areSame(expr, *key.second.expr);
  };
  if (keys.empty() || binding.aggregate ||
      (binding.tables.none() &&
       (sets.size() == 1 || llvm::none_of(keys, isThisKey))) ||
      (binding.hasSubquery && llvm::none_of(keys, isSpeltSo)))
    return std::nullopt;
  Term rows;
  try {
    rows = evaluate(expr, Rows);
    if (binding.tables.none())
      rows.column = b.emit(rows);
  } catch (const segfold::Error &error) {
    // It is no key, but may make sense with an alias in place of a column.
    if (error.code() == ErrorCode::Limit)
      throw;
  }
  const Key *key = rows.column ? findKey(expr, rows.column) : nullptr;
  return key ? std::optional(getLabel(*key)) : std::nullopt;
}

Value SelectBuilder::findSetsWithout(unsigned key) {
  if (sets.size() == 1)
    return b.emitBool(false);
  SmallVector<Attribute> numbers;
  for (auto [number, set] : llvm::enumerate(sets))
    if (!llvm::is_contained(set, key))
      numbers.push_back(b.getAttribute(Term::constant(kInt64, wide(number))));
  Term set = Term::of(kInt64, b.create<LabelOp>(b.getColumn(kInt64), by));
  return b.call("in", set, numbers).column;
}

/// Each argument gives a bit, which is 1 in the sets that lack that key.
Term SelectBuilder::buildGrouping(const Expr &call) {
  if (call.operands.empty())
    checkArguments(b, call, 1, 1);
  query.checkLimit(call.operands.size(), 63, call.at, "arguments of grouping");
  Value bits = b.emitInteger(0, kInt64), zero = bits;
  for (auto [place, operand] : llvm::enumerate(llvm::reverse(call.operands))) {
    Key *key = findKey(*operand, b.emit(evaluateRows(*operand, "grouping")));
    if (!key)
      query.fail(ErrorCode::InvalidPlan, operand->at,
                 "expected one of the keys of GROUP BY in grouping");
    Value &lacks = key->isRolledUp;
    if (!lacks)
      lacks = findSetsWithout(key->position);
    Value bit = b.emitInteger(int64_t{1} << place, kInt64);
    bits = b.create<AddOp>(bits, b.create<SelectOp>(lacks, bit, zero));
  }
  return Term::of(kInt64, bits);
}

/// Returns what tells the SELECT's groups apart: their keys, and their set.
/// Some keys may be in each set here, and are then hidden in those that the
/// query leaves them out of.
std::vector<Term> SelectBuilder::listGroupParts(ArrayRef<Value> inEachSet) {
  std::vector<Term> parts;
  for (auto &[column, key] : keys) {
    Term label = getLabel(key);
    if (sets.size() > 1 && llvm::is_contained(inEachSet, key.address))
      label =
          b.nullUnless(label, b.create<NotOp>(findSetsWithout(key.position)));
    parts.push_back(label);
  }
  if (sets.size() > 1)
    parts.push_back(
        Term::of(kInt64, b.create<LabelOp>(b.getColumn(kInt64), by)));
  return parts;
}

/// Makes the subplan group the selected rows by more keys, in each set. Returns
/// the parts of the SELECT's group that each finer one lies in.
std::vector<Term> SelectBuilder::refine(ArrayRef<Value> moreKeys,
                                        Value selected) {
  SetVector<Value> addresses;
  for (const auto &[column, key] : keys)
    addresses.insert(key.address);
  std::vector<KeySet> finer = sets;
  for (Value key : moreKeys) {
    addresses.insert(key);
    for (KeySet &set : finer)
      set.push_back(llvm::find(addresses, key) - addresses.begin());
  }
  owner.result.by = by = buildAddress(addresses.getArrayRef(), finer);
  owner.result.where = selected;
  return listGroupParts(moreKeys);
}
