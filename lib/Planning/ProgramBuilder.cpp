// Reads the runtime's view of a plan off its staged form.

#include "Planning/ProgramBuilder.h"

#include "Dialect/FoldStates.h"
#include "Dialect/PlanGraph.h"
#include "Dialect/TypeBridge.h"
#include "Planning/ExportCall.h"
#include "Planning/Literals.h"
#include "Planning/ScanFilter.h"
#include "Planning/Staging.h"
#include "Support/TextDigest.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// Without its names, a stage is the same for all plans that compute alike.
static std::string printAnonymously(StageOp stage) {
  Builder b(stage.getContext());
  stage->remove();
  OwningOpRef<StageOp> owner(stage);
  stage.setSymName("stage");
  stage.setNamesAttr(b.getArrayAttr(
      SmallVector<Attribute>(stage.getNames().size(), b.getStringAttr(""))));
  std::string text;
  llvm::raw_string_ostream stream(text);
  stage->print(stream, OpPrintingFlags().assumeVerified().useLocalScope());
  return text;
}

namespace {
class SubplanReader {
public:
  SubplanReader(Subplan &subplan, SymbolTable &symbols)
      : subplan(subplan), symbols(symbols) {}

  void read(Operation *op);

private:
  RuntimeColumn &addColumn(Value value, RuntimeColumn::Kind kind,
                           unsigned domain);
  RuntimeColumn &addDerived(Operation *op, RuntimeColumn::Kind kind,
                            Value rows);
  void findFilters(ArrayRef<Value> masks, RunOp run);
  void readGrouping(RunOp run, StageOp scan);
  void readRun(RunOp run);
  void readResult(ResultOp result);

  Subplan &subplan;
  SymbolTable &symbols;
  DenseMap<Value, unsigned> numbers;
  SmallVector<Value> keys;
};
} // namespace

static unsigned getTableNumber(Value table) {
  return cast<BlockArgument>(table).getArgNumber();
}

static unsigned getDomain(Value table) {
  return table ? getTableNumber(table) : kGroupDomain;
}

static unsigned getSlotNumber(Value state) {
  return cast<OpResult>(state).getResultNumber();
}

RuntimeColumn &SubplanReader::addColumn(Value value, RuntimeColumn::Kind kind,
                                        unsigned domain) {
  numbers[value] = subplan.columns.size();
  return subplan.columns.emplace_back(
      RuntimeColumn{kind, domain, exportType(getElementType(value)),
                    getDescription(value.getDefiningOp()).str()});
}

/// The new column has the domain of `rows`.
RuntimeColumn &SubplanReader::addDerived(Operation *op,
                                         RuntimeColumn::Kind kind, Value rows) {
  RuntimeColumn &column = addColumn(op->getResult(0), kind,
                                    subplan.columns[numbers.at(rows)].domain);
  for (Value operand : op->getOperands())
    column.operands.push_back(numbers.at(operand));
  return column;
}

void SubplanReader::findFilters(ArrayRef<Value> masks, RunOp run) {
  auto inputs = llvm::map_to_vector(
      run.getInputs(), [&](Value input) { return numbers.at(input); });
  findScanFilters(masks, run, inputs, subplan);
}

void SubplanReader::readGrouping(RunOp run, StageOp scan) {
  Grouping &grouping = subplan.grouping.emplace();
  grouping.scan = subplan.stages.size();
  grouping.identity = *run.getIdentity();
  grouping.rankedKey = run.getRanked();
  keys = getPairedAddresses(run.getBy());
  for (Value key : keys)
    grouping.keys.push_back(numbers.at(key.getDefiningOp<KeyOp>().getInput()));
  if (run.getWhere())
    grouping.selection = numbers.at(run.getWhere());
  if (Value by = run.getBy(); by && by.getDefiningOp<SetsOp>())
    grouping.sets = by.getDefiningOp<SetsOp>().getPositions();
  SetVector<Value> masks;
  for (GroupOp fold : scan.getOps<GroupOp>())
    masks.insert(fold.getWhere());
  findFilters(masks.getArrayRef(), run);
  for (Value fold : scan.getBody()->getTerminator()->getOperands()) {
    auto state = cast<StateType>(fold.getType());
    grouping.slots.push_back(
        {.kind = &getFoldKind(state),
         .description = getDescription(fold.getDefiningOp()).str(),
         .offset = grouping.recordBytes,
         .layout = getSlotLayout(getRawState(state)),
         .types = getFieldTypes(state)});
    grouping.recordBytes += grouping.slots.back().layout.bytes;
  }
}

void SubplanReader::readRun(RunOp run) {
  auto op = symbols.lookup<StageOp>(run.getStage());
  Stage stage{getDomain(run.getOver()), op.getSignature()};
  for (Value input : run.getInputs())
    if (getElementType(input))
      stage.inputs.push_back(numbers.at(input));
  stage.literals = exportLiterals(op, run);
  for (CheckOp check : op.getOps<CheckOp>())
    stage.checks.push_back(getDescription(check).str());
  if (run.isScan())
    readGrouping(run, op);
  else
    for (OpResult output : run.getResults()) {
      RuntimeColumn &column =
          addColumn(output, RuntimeColumn::Kind::Computed, stage.domain);
      column.stage = subplan.stages.size();
      column.index = output.getResultNumber();
      if (run.getOver() &&
          output == cast<ResultOp>(run->getBlock()->back()).getHaving())
        findFilters(op.getBody()->back().getOperand(column.index), run);
    }
  stage.ir = printAnonymously(op);
  stage.digest = getDigest(stage.ir);
  subplan.stages.push_back(std::move(stage));
}

void SubplanReader::readResult(ResultOp result) {
  for (auto [name, column] :
       llvm::zip_equal(result.getNames().getAsValueRange<StringAttr>(),
                       result.getColumns()))
    subplan.outputs.push_back({name.str(), numbers.at(column)});
  if (result.getGroups())
    subplan.grouping->countSlot = getSlotNumber(result.getGroups());
  if (result.getHaving())
    subplan.having = numbers.at(result.getHaving());
  if (!subplan.grouping && subplan.having &&
      !result.getHaving().getDefiningOp<RunOp>())
    findScanFilters(*subplan.having, subplan);
  for (auto [i, column] : llvm::enumerate(result.getOrder()))
    subplan.order.push_back({numbers.at(column), result.getDescendingAttr()[i],
                             result.getNullsFirstAttr()[i]});
  subplan.isDistinct = result.getDistinct();
  subplan.offset = result.getOffset().value_or(0);
  subplan.limit = result.getLimit();
}

void SubplanReader::read(Operation *op) {
  using enum RuntimeColumn::Kind;
  TypeSwitch<Operation *>(op)
      .Case([&](ColumnOp op) {
        addColumn(op, Stored, getTableNumber(op.getTable())).name =
            op.getName();
      })
      .Case([&](BroadcastOp op) {
        addColumn(op, Constant, getDomain(op.getOver())).name =
            exportValue(op.getValue(), getElementType(op.getType()));
      })
      .Case([&](LinkOp op) { addDerived(op, Link, op.getKey()); })
      .Case([&](GatherOp op) { addDerived(op, Gather, op.getIndex()); })
      .Case([&](CallOp op) {
        addDerived(op, Call, op.getInputs()[0]).call = exportCall(op);
      })
      .Case([&](LabelOp op) {
        addColumn(op, Label, kGroupDomain).index =
            llvm::find(keys, op.getKey()) - keys.begin();
      })
      .Case([&](MeanOp op) {
        RuntimeColumn &mean = addColumn(op, Mean, kGroupDomain);
        mean.index = getSlotNumber(op.getSum());
        mean.countSlot = getSlotNumber(op.getCount());
      })
      .Case([&](StatisticOp op) {
        RuntimeColumn &column = addColumn(op, Statistic, kGroupDomain);
        column.index = getSlotNumber(op.getState());
        column.statistic = findStatistic(op.getName());
      })
      .Case([&](SummaryOp op) {
        RuntimeColumn &column = addDerived(op, Summary, op.getInputs()[0]);
        column.summary = findSummary(op.getName());
        if (FloatAttr fraction = op.getFractionAttr())
          column.fraction = fraction.getValueAsDouble();
      })
      .Case([&](RunOp op) { readRun(op); })
      .Case([&](ResultOp op) { readResult(op); });
}

Program fold::buildProgram(PlanOp plan) {
  Program program;
  for (StringRef name : plan.getNames().getAsValueRange<StringAttr>())
    program.tables.push_back(name.str());
  for (MergeSegmentsOp merge : plan.getOps<MergeSegmentsOp>()) {
    Program::Compaction &compaction =
        program.compactions.emplace_back(getTableNumber(merge.getTable()));
    if (ArrayAttr names = merge.getPartedByAttr()) {
      auto range = names.getAsValueRange<StringAttr>();
      compaction.partedBy.emplace(range.begin(), range.end());
    }
  }
  SymbolTable symbols(plan->getParentOp());
  PlanGraph graph(plan);
  for (const PlanGraph::Node &node : graph.nodes) {
    Subplan &subplan = program.subplans.emplace_back(node.phase);
    if (auto op = dyn_cast<SubplanOp>(node.body->getParentOp()))
      subplan.name = op.getName();
    for (unsigned table : node.tables) {
      subplan.tables.push_back(table);
      subplan.tableNames.push_back(graph.names[table].str());
    }
    SubplanReader reader(subplan, symbols);
    for (Operation &op : *node.body)
      reader.read(&op);
  }
  return program;
}
