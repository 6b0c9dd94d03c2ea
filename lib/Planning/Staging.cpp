// Divides a table plan between the runtime and compiled stages.

#include "Planning/Staging.h"

#include "Dialect/PlanGraph.h"
#include "Planning/Describe.h"
#include "Planning/Formulas.h"
#include "Planning/Literals.h"
#include "Planning/Normalize.h"
#include "Planning/RuntimeColumns.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

std::string fold::getStageName(PlanOp plan, unsigned number) {
  return (plan.getSymName() + ".stage." + Twine(number)).str();
}

StringRef fold::getDescription(Operation *op) {
  auto described = dyn_cast<FusedLocWith<StringAttr>>(op->getLoc());
  return described ? described.getMetadata() : StringRef();
}

/// A `NameLoc` would give the value that name in printed IR.
static Location describeAt(Value value, const Twine &description) {
  return FusedLoc::get(value.getContext(), value.getLoc(),
                       StringAttr::get(value.getContext(), description));
}

static Location withDescription(Value value, const Twine &suffix = "") {
  return describeAt(value, describe(value) + suffix);
}

namespace {
/// Builds a subplan's body anew, from the runtime's ops and runs of stages.
class Stager {
public:
  Stager(PlanOp plan, Block &body, const NormalGrouping &grouping,
         unsigned &stages)
      : plan(plan), body(body), grouping(grouping), stages(stages),
        b(plan.getLoc(), body.getTerminator()) {}

  void rebuild();

private:
  friend class StageOutliner;

  /// Returns the new body's value for a column over `domain`, which is a table,
  /// or null for the groups. A constant may be needed over several.
  Value provide(Value column, Value domain);
  Value rebuildRuntimeOp(Value column, Value domain);
  Value getTable(Value column);
  Value buildAddress();
  void stageScan(unsigned number);
  void stageResult(unsigned number);

  PlanOp plan;
  Block &body;
  const NormalGrouping &grouping;
  /// The plan's stages so far.
  unsigned &stages;
  ColumnBuilder b;
  OverflowSources overflows;
  DenseMap<std::pair<Value, Value>, Value> provided;
  DenseMap<Value, Value> tables;
  /// The new state of each fold.
  IRMapping states;
  /// The new address of each key, and then that of the sets.
  SmallVector<Value> keys;
};

/// Copies computed columns into one stage, and runs that.
class StageOutliner {
public:
  StageOutliner(Stager &stager, unsigned number, Value domain);

  Value import(Value column);
  /// Raises `Overflow` if `column` overflows in a row of `where`.
  void addCheck(Value column, Value where, bool isFilter);
  Value addFold(GroupOp fold);
  /// Returns null if the stage has nothing to do.
  RunOp finish(Location loc, ValueRange outputs);

  StageOp stage;

private:
  Value addArgument(Value operand, const Twine &name);
  Value findInheritedOverflows(Value column);
  Value importProvided(Value column);

  Stager &stager;
  Value domain;
  ColumnBuilder b;
  IRMapping imported;
  SmallVector<Value> operands;
  SmallVector<Attribute> names;
  DenseSet<std::tuple<Value, Value, int>> checked;
};
} // namespace

//===----------------------------------------------------------------------===//
// Stages
//===----------------------------------------------------------------------===//

StageOutliner::StageOutliner(Stager &stager, unsigned number, Value domain)
    : stager(stager), domain(domain), b(stager.plan.getLoc(), stager.plan) {
  stage = b.create<StageOp>(getStageName(stager.plan, number));
  b.setInsertionPointToStart(stage.getBody());
  if (domain)
    return;
  for (Value fold : stager.grouping.getStates())
    imported.map(fold, addArgument(stager.states.lookup(fold),
                                   "state" + Twine(operands.size())));
}

Value StageOutliner::addArgument(Value operand, const Twine &name) {
  names.push_back(b.getStringAttr(name));
  operands.push_back(operand);
  return stage.getBody()->addArgument(operand.getType(), stage.getLoc());
}

/// Returns the rows in which an operand of the runtime's column overflowed, or
/// null if none can.
Value StageOutliner::findInheritedOverflows(Value column) {
  auto getMarks = [&](Value operand) -> Value {
    Value source = stager.overflows.find(operand);
    return source ? b.create<OverflowedOp>(import(source)) : b.mask(false);
  };
  SmallVector<Value, 2> operands = getRowOperands(column);
  if (llvm::none_of(operands, [&](Value operand) {
        return stager.overflows.find(operand);
      }))
    return nullptr;
  if (auto call = column.getDefiningOp<CallOp>();
      call && call.getFunction().nulls == NullRule::Chosen) {
    ValueRange inputs = call.getInputs();
    Value first = getMarks(inputs[1]);
    Value second = inputs.size() > 2 ? getMarks(inputs[2]) : b.mask(false);
    Value chosen = b.select(import(inputs[0]), first, second);
    return b.either(getMarks(inputs[0]), chosen);
  }
  Value marks = getMarks(operands[0]);
  for (Value operand : llvm::drop_begin(operands))
    marks = b.either(marks, getMarks(operand));
  return marks;
}

/// The runtime has only nulls where a value overflowed: in a function, or in a
/// stage that it derived the column from. The stage marks those rows again.
Value StageOutliner::importProvided(Value column) {
  Value hadValues;
  if (overflowsToNull(column)) {
    for (Value operand : getRowOperands(column)) {
      Value isValid = b.create<IsValidOp>(import(operand));
      hadValues = hadValues ? b.both(hadValues, isValid) : isValid;
    }
    hadValues = hadValues ? hadValues : b.mask(true);
  }
  Value inherited = findInheritedOverflows(column);
  Value input = addArgument(stager.provide(column, domain), describe(column));
  if (hadValues)
    input = b.create<OverflowIfOp>(
        input, b.both(hadValues, b.negate(b.create<IsValidOp>(input))));
  return inherited ? b.create<OverflowIfOp>(input, inherited) : input;
}

Value StageOutliner::import(Value column) {
  if (!column || imported.contains(column))
    return imported.lookupOrNull(column);
  if (isProvidedByRuntime(column)) {
    imported.map(column, importProvided(column));
    return imported.lookup(column);
  }
  Operation *op = column.getDefiningOp();
  auto inputs = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return import(operand); });
  if (auto call = dyn_cast<CallOp>(op))
    imported.map(column, expandFormula(b, call, inputs));
  else
    b.clone(*op, imported);
  return imported.lookup(column);
}

void StageOutliner::addCheck(Value column, Value where, bool isFilter) {
  Value source = stager.overflows.find(column);
  if (!source || !checked.insert({source, where, isFilter}).second)
    return;
  Value input = import(source);
  b.create<CheckOp>(input, import(where),
                    isFilter && isa<MaskType>(input.getType()))
      ->setLoc(describeAt(source, describeOverflow(source)));
}

Value StageOutliner::addFold(GroupOp fold) {
  Value where = import(fold.getWhere());
  addCheck(fold.getWhere(), nullptr, /*isFilter=*/true);
  SmallVector<Value> values;
  for (Value value : fold.getValues()) {
    values.push_back(import(value));
    addCheck(value, fold.getWhere(), /*isFilter=*/false);
  }
  auto copy =
      b.create<GroupOp>(fold.getKind(), values, nullptr, where, nullptr);
  copy->setLoc(withDescription(
      fold, where ? " where " + describe(fold.getWhere()) : ""));
  return copy;
}

RunOp StageOutliner::finish(Location loc, ValueRange outputs) {
  if (outputs.empty() && checked.empty()) {
    stage.erase();
    return nullptr;
  }
  stage.setNamesAttr(b.getArrayAttr(names));
  auto yield = b.create<YieldOp>(outputs);
  ArrayAttr literals = hoistLiterals(stage);
  return static_cast<OpBuilder &>(stager.b).create<RunOp>(
      loc, yield->getOperandTypes(), stage.getSymName(), operands, domain,
      /*by=*/nullptr, /*where=*/nullptr, /*identity=*/nullptr,
      /*ranked=*/nullptr, literals);
}

//===----------------------------------------------------------------------===//
// The runtime's columns
//===----------------------------------------------------------------------===//

/// Returns the table that a column is over, or null for a constant.
Value Stager::getTable(Value column) {
  if (isa<BlockArgument>(column))
    return column;
  if (auto found = tables.find(column); found != tables.end())
    return found->second;
  Value table;
  if (auto link = column.getDefiningOp<LinkOp>())
    table = getTable(link.getKey());
  else if (auto gather = column.getDefiningOp<GatherOp>())
    table = getTable(gather.getIndex());
  else
    for (Value operand : column.getDefiningOp()->getOperands())
      table = table ? table : getTable(operand);
  return tables[column] = table;
}

Value Stager::rebuildRuntimeOp(Value column, Value domain) {
  Operation *op = column.getDefiningOp();
  if (auto constant = dyn_cast<ConstantOp>(op))
    return b.create<BroadcastOp>(column.getType(), domain, constant.getValue());
  if (auto label = dyn_cast<LabelOp>(op))
    return b.create<LabelOp>(column.getType(), keys[grouping.findKey(label)]);
  if (auto mean = matchMean(column))
    return b.create<MeanOp>(column.getType(),
                            states.lookup(mean->first.getResult()),
                            states.lookup(mean->second.getResult()));
  SmallVector<Value> operands(op->getOperands());
  if (auto link = dyn_cast<LinkOp>(op)) {
    operands = {provide(link.getKey(), domain),
                provide(link.getTarget(), getTable(link.getTarget()))};
  } else if (auto gather = dyn_cast<GatherOp>(op)) {
    Value index = gather.getIndex();
    while (auto chained = index.getDefiningOp<GatherOp>())
      index = chained.getSource();
    Value foreign = getTable(index.getDefiningOp<LinkOp>().getTarget());
    operands = {provide(gather.getSource(), foreign),
                provide(gather.getIndex(), domain)};
  } else if (isa<CallOp>(op)) {
    for (Value &operand : operands)
      operand = provide(operand, domain);
  } else if (isa<StatisticOp>(op)) {
    operands = {states.lookup(operands[0])};
  }
  Operation *copy = b.clone(*op);
  copy->setOperands(operands);
  return copy->getResult(0);
}

Value Stager::provide(Value column, Value domain) {
  if (Value known = provided.lookup({column, domain}))
    return known;
  Value value;
  if (isProvidedByRuntime(column) || column.getDefiningOp<ConstantOp>()) {
    value = rebuildRuntimeOp(column, domain);
    value.setLoc(withDescription(column));
  } else {
    StageOutliner stage(*this, stages++, domain);
    Value output = stage.import(column);
    // Elsewhere the stage that uses it knows which rows are selected.
    if (domain && domain != body.getArgument(0))
      stage.addCheck(column, nullptr, /*isFilter=*/false);
    value = stage.finish(withDescription(column), output).getResult(0);
  }
  return provided[{column, domain}] = value;
}

//===----------------------------------------------------------------------===//
// Subplans
//===----------------------------------------------------------------------===//

Value Stager::buildAddress() {
  for (Value key : grouping.keys)
    keys.push_back(b.create<KeyOp>(provide(key, body.getArgument(0))));
  if (!grouping.sets.empty())
    return keys.emplace_back(b.create<SetsOp>(keys, grouping.sets));
  Value by;
  for (Value key : keys)
    by = by ? b.create<PairOp>(by, key) : key;
  return by;
}

/// See `Grouping::rankedKey`.
static std::optional<unsigned> findRankedKey(const NormalGrouping &grouping,
                                             ResultOp result) {
  if (grouping.folds.size() != 1 || !grouping.sets.empty() ||
      result.getHaving())
    return std::nullopt;
  LabelOp ranked;
  DenseSet<unsigned> others;
  for (Value column : result.getColumns()) {
    if (auto summary = column.getDefiningOp<SummaryOp>()) {
      ranked = summary.getInputs()[0].getDefiningOp<LabelOp>();
      if (!ranked || !summary.getFraction() ||
          !summary.getInputs()[1].getDefiningOp<FinalizeOp>())
        return std::nullopt;
    } else if (auto label = column.getDefiningOp<LabelOp>()) {
      others.insert(grouping.findKey(label));
    } else if (!column.getDefiningOp<ConstantOp>()) {
      return std::nullopt;
    }
  }
  if (!ranked || others.contains(grouping.findKey(ranked)) ||
      others.size() + 1 != grouping.keys.size())
    return std::nullopt;
  return grouping.findKey(ranked);
}

void Stager::stageScan(unsigned number) {
  Value table = body.getArgument(0);
  StageOutliner scan(*this, number, table);
  if (!grouping.keys.empty())
    scan.stage.setKeys(grouping.keys.size());
  auto folds = llvm::map_to_vector(
      grouping.folds, [&](GroupOp fold) { return scan.addFold(fold); });
  GroupOp count = grouping.count;
  Value selection = count ? count.getWhere() : Value();
  for (Value key : grouping.keys)
    scan.addCheck(key, selection, /*isFilter=*/false);
  Value by = buildAddress();
  if (selection)
    selection = provide(selection, table);

  RunOp run = scan.finish(plan.getLoc(), folds);
  if (by)
    run.getByMutable().assign(by);
  if (selection)
    run.getWhereMutable().assign(selection);
  run.setIdentity(grouping.identity);
  run.setRanked(findRankedKey(grouping, cast<ResultOp>(body.getTerminator())));
  states.map(grouping.getStates(), run.getResults());
}

void Stager::stageResult(unsigned number) {
  auto result = cast<ResultOp>(body.getTerminator());
  Value domain = grouping.folds.empty() ? body.getArgument(0) : Value();
  StageOutliner stage(*this, number, domain);
  if (result.getHaving())
    stage.addCheck(result.getHaving(), nullptr, /*isFilter=*/true);
  // The result takes its summaries last of all, of their operands.
  SetVector<Operation *> summaries;
  SmallVector<Value> needed;
  for (Value value : result->getOperands())
    if (auto summary = value.getDefiningOp<SummaryOp>(); !summary)
      needed.push_back(value);
    else if (summaries.insert(summary))
      llvm::append_range(needed, summary.getInputs());
  SetVector<Value> computed;
  IRMapping replacements;
  for (Value value : needed) {
    if (isa<StateType>(value.getType())) {
      replacements.map(value, states.lookup(value));
      continue;
    }
    if (value != result.getHaving())
      stage.addCheck(value, result.getHaving(), /*isFilter=*/false);
    if (isProvidedByRuntime(value))
      replacements.map(value, provide(value, domain));
    else
      computed.insert(value);
  }
  auto outputs = llvm::map_to_vector(
      computed, [&](Value column) { return stage.import(column); });
  if (RunOp run = stage.finish(plan.getLoc(), outputs))
    replacements.map(computed, run.getResults());
  for (Operation *summary : summaries)
    b.clone(*summary, replacements)
        ->setLoc(withDescription(summary->getResult(0)));
  for (OpOperand &use : result->getOpOperands())
    use.set(replacements.lookup(use.get()));
}

void Stager::rebuild() {
  auto old =
      llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  unsigned scan = std::exchange(stages, stages + 2);
  if (!grouping.folds.empty())
    stageScan(scan);
  stageResult(scan + 1);
  for (Operation *op : llvm::reverse(old))
    if (!isa<MergeSegmentsOp>(op))
      op->erase();
}

void fold::stagePlan(PlanOp plan) {
  SmallVector<NormalGrouping, 1> groupings = normalize(plan);
  PlanGraph graph(plan);
  unsigned stages = 0;
  for (auto [node, grouping] : llvm::zip_equal(graph.nodes, groupings))
    Stager(plan, *node.body, grouping, stages).rebuild();
}
