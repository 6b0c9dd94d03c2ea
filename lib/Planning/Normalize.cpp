// Brings a table plan into the form that staging expects.

#include "Planning/Normalize.h"

#include "Dialect/ColumnBuilder.h"
#include "Dialect/PlanGraph.h"
#include "Support/TextDigest.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

Digests fold::digestValues(Block &body, bool withLiterals,
                           ArrayRef<std::string> tables) {
  Digests digests;
  for (auto [number, table] : llvm::enumerate(body.getArguments()))
    digests[table] = tables.empty() ? std::to_string(number) : tables[number];
  for (Operation &op : body.without_terminator()) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    stream << op.getName() << op.getResult(0).getType();
    if (auto call = dyn_cast<CallOp>(op); call && !withLiterals)
      stream << call.getCallee();
    else if (Attribute properties = op.getPropertiesAsAttribute();
             properties && (withLiterals || !isa<ConstantOp>(op)))
      stream << properties;
    for (Value operand : op.getOperands())
      if (!isa<GroupOp>(op) || !isa<AddressType>(operand.getType()))
        stream << ' ' << digests[operand];
    digests[op.getResult(0)] = getDigest(text);
  }
  return digests;
}

/// Merges the values that compute the same, and returns their digests.
static Digests deduplicate(Block &body) {
  Digests digests = digestValues(body, /*withLiterals=*/true);
  llvm::StringMap<Value> firsts;
  for (Operation &op : body.without_terminator()) {
    Value result = op.getResult(0);
    if (auto [first, isNew] = firsts.try_emplace(digests[result], result);
        !isNew)
      result.replaceAllUsesWith(first->second);
  }
  return digests;
}

Value fold::rewriteAsCall(Value value) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_nonnull<MatchOp, CalendarOp>(op))
    return value;
  ColumnBuilder b(op->getLoc(), op);
  StringRef name;
  SmallVector<Attribute> literals;
  if (auto match = dyn_cast<MatchOp>(op)) {
    name = stringifyEnum(match.getKind());
    llvm::append_range(literals, match.getLiterals());
  } else if (auto calendar = cast<CalendarOp>(op);
             calendar.getFunction() == CalendarFunction::Extract) {
    name = stringifyEnum(calendar.getUnit());
  } else {
    bool floors = calendar.getFunction() == CalendarFunction::Floor;
    name = floors ? "floor_time" : "add_months";
    literals.push_back(b.getI64IntegerAttr(calendar.getAmount()));
    if (floors)
      literals.push_back(b.getStringAttr(stringifyEnum(calendar.getUnit())));
  }
  Value call = b.create<CallOp>(value.getType(), name, op->getOperands(),
                                b.getArrayAttr(literals));
  value.replaceAllUsesWith(call);
  op->erase();
  return call;
}

/// Turns a Via of a key into a key of a gather, which has the same groups.
static void gatherKeys(Block &body) {
  for (ViaOp via : llvm::make_early_inc_range(body.getOps<ViaOp>())) {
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
static Value buildSelection(ColumnBuilder &b, Block &body, Digests &digests) {
  SetVector<Value> filters;
  for (GroupOp fold : body.getOps<GroupOp>()) {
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

/// Returns the mask of the groups that `count` has seen, or that need no row.
static Value buildExistence(ColumnBuilder &b, Value count, Value by) {
  Type si64 = getSignedType(b.getContext(), 64);
  Value rows = b.create<FinalizeOp>(LaneType::get(si64), count);
  Value exists = b.compare(Predicate::Gt, rows, b.constant(si64, 0));
  auto sets = by.getDefiningOp<SetsOp>();
  if (!sets)
    return exists;
  SmallVector<Attribute> empty;
  for (auto [number, set] : llvm::enumerate(sets.getPositions()))
    if (set.empty())
      empty.push_back(b.getIntegerAttr(si64, static_cast<int64_t>(number)));
  Value set = b.create<LabelOp>(rows.getType(), by);
  return b.either(exists, b.create<CallOp>(exists.getType(), "in", set,
                                           b.getArrayAttr(empty)));
}

static void countGroups(Block &body, Value by, Digests &digests) {
  auto result = cast<ResultOp>(body.getTerminator());
  ColumnBuilder b(result.getLoc(), result);
  Value selection = buildSelection(b, body, digests);
  if (auto stated = result.getGroups();
      stated && stated.getDefiningOp<GroupOp>().getWhere() != selection) {
    Value exists = buildExistence(b, stated, by);
    result.getHavingMutable().assign(
        result.getHaving() ? b.both(exists, result.getHaving()) : exists);
  }
  result.getGroupsMutable().assign(
      b.create<GroupOp>(Kind::Count, ValueRange(), by, selection, nullptr));
}

static Value getKeyColumn(Value key) {
  return key.getDefiningOp<KeyOp>().getInput();
}

unsigned NormalGrouping::findKey(LabelOp label) const {
  if (label.getKey().getDefiningOp<SetsOp>())
    return keys.size();
  return llvm::find(keys, getKeyColumn(label.getKey())) - keys.begin();
}

static std::vector<std::vector<unsigned>> renumberSets(SetsOp op,
                                                       ArrayRef<Value> keys) {
  std::vector<std::vector<unsigned>> sets = op.getPositions();
  for (std::vector<unsigned> &set : sets) {
    for (unsigned &key : set)
      key = llvm::find(keys, getKeyColumn(op.getKeys()[key])) - keys.begin();
    llvm::sort(set);
    set.erase(llvm::unique(set), set.end());
  }
  return sets;
}

/// Orders two values that differ only in their literals, by the first that
/// does.
static bool hasLessLiteral(Value a, Value b) {
  Operation *first = a.getDefiningOp(), *second = b.getDefiningOp();
  if (auto constant = dyn_cast<ConstantOp>(first))
    return isLess(constant.getValue(), cast<ConstantOp>(second).getValue());
  for (auto [x, y] : llvm::zip(first->getOperands(), second->getOperands()))
    if (x != y)
      return hasLessLiteral(x, y);
  auto call = dyn_cast<CallOp>(first);
  return call &&
         std::ranges::lexicographical_compare(
             call.getLiterals(), cast<CallOp>(second).getLiterals(), isLess);
}

static NormalGrouping normalizeSubplan(Block &body) {
  auto getAddress = [&]() -> Value {
    auto folds = body.getOps<GroupOp>();
    return folds.empty() ? Value() : (*folds.begin()).getBy();
  };
  gatherKeys(body);
  eraseDeadOps(body);
  Digests digests = deduplicate(body);
  if (!getPairedAddresses(getAddress()).empty())
    countGroups(body, getAddress(), digests);
  // This comes after the filters are ordered by their digests. A plan with the
  // other spellings then has the selection that its states of format 1 hold.
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator()))
    rewriteAsCall(op.getResult(0));
  digests = deduplicate(body);
  eraseDeadOps(body);

  NormalGrouping grouping;
  auto isBefore = [&](Value a, Value b) { return digests[a] < digests[b]; };
  grouping.keys =
      llvm::map_to_vector(getPairedAddresses(getAddress()), getKeyColumn);
  llvm::sort(grouping.keys, isBefore);
  grouping.keys.erase(llvm::unique(grouping.keys), grouping.keys.end());
  grouping.folds = llvm::to_vector(body.getOps<GroupOp>());
  llvm::sort(grouping.folds, isBefore);

  std::string parts;
  for (Value key : grouping.keys)
    parts += digests[key];
  for (Value fold : grouping.folds)
    parts += ' ' + digests[fold];
  grouping.identity = getDigest(parts);

  // Plans that differ only in their literals then have the same stages.
  digests = digestValues(body, /*withLiterals=*/false);
  auto isAhead = [&](Value a, Value b) {
    return digests[a] == digests[b] ? hasLessLiteral(a, b) : isBefore(a, b);
  };
  llvm::sort(grouping.keys, isAhead);
  llvm::sort(grouping.folds, isAhead);
  if (!grouping.keys.empty())
    grouping.count =
        cast<ResultOp>(body.back()).getGroups().getDefiningOp<GroupOp>();
  if (Value by = getAddress(); by && by.getDefiningOp<SetsOp>())
    grouping.sets = renumberSets(by.getDefiningOp<SetsOp>(), grouping.keys);
  return grouping;
}

SmallVector<NormalGrouping, 1> fold::normalize(PlanOp plan) {
  // A compaction comes before any row is read, and changes none.
  for (MergeSegmentsOp merge : plan.getOps<MergeSegmentsOp>())
    merge.replaceAllUsesWith(merge.getTable());
  eraseDeadOps(*plan.getBody());
  SmallVector<NormalGrouping, 1> groupings;
  for (const PlanGraph::Node &node : PlanGraph(plan).nodes)
    groupings.push_back(normalizeSubplan(*node.body));
  return groupings;
}
