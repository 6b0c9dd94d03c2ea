// Divides a table plan between the runtime and compiled stages.

#include "Planning/Staging.h"

#include "Dialect/FoldStates.h"
#include "Dialect/TypeBridge.h"
#include "Planning/Describe.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// Returns the fold of integers or decimals that `column` is as an `f64`.
static GroupOp getExactFold(Value column) {
  auto cast = column.getDefiningOp<CastOp>();
  auto exact = cast ? cast.getInput().getDefiningOp<FinalizeOp>() : nullptr;
  if (!exact || isFloat(getElementType(exact.getType())) ||
      !getElementType(column).isF64())
    return nullptr;
  return exact.getState().getDefiningOp<GroupOp>();
}

/// Whether `op` divides an exact sum by a count. Casting each to a float first
/// would round up to three times.
static bool isMean(Operation *op) {
  if (!isa<DivOp>(op))
    return false;
  GroupOp sum = getExactFold(op->getOperand(0));
  GroupOp count = getExactFold(op->getOperand(1));
  return sum && count && count.getKind() == Kind::Count &&
         isExactSum(sum.getType());
}

bool fold::isSupplied(Value column) {
  Operation *op = column.getDefiningOp();
  return isa<ColumnOp, LinkOp, GatherOp, MatchOp, CalendarOp, LabelOp>(op) ||
         isMean(op);
}

Value fold::getRowOperand(Operation *op) {
  if (isa<ColumnOp, LabelOp, DivOp>(op))
    return nullptr;
  return op->getOperand(isa<GatherOp>(op) ? 1 : 0);
}

/// Returns the table that a column is over, and 0 for a constant.
unsigned Staging::getDomain(Value column) {
  if (auto table = dyn_cast<BlockArgument>(column))
    return table.getArgNumber();
  if (auto found = domains.find(column); found != domains.end())
    return found->second;
  Operation *op = column.getDefiningOp();
  unsigned domain = 0;
  if (isa<LinkOp, GatherOp>(op))
    domain = getDomain(getRowOperand(op));
  else
    for (Value operand : op->getOperands())
      domain = std::max(domain, getDomain(operand));
  return domains[column] = domain;
}

bool Staging::mayOverflow(Value column) {
  Operation *op = column.getDefiningOp();
  if (isa<CalendarOp>(op))
    return true;
  if (isSupplied(column))
    return getOverflowSource(column) != nullptr;
  if (auto finalize = dyn_cast<FinalizeOp>(op))
    return isExactSum(finalize.getState().getType());
  if (auto found = overflows.find(column); found != overflows.end())
    return found->second;
  bool may = (isa<AddOp, SubOp, MulOp, DivOp, CastOp>(op) &&
              (isa<CastOp>(op) || !isFloat(getElementType(column)))) ||
             llvm::any_of(op->getOperands(),
                          [&](Value operand) { return mayOverflow(operand); });
  return overflows[column] = may;
}

Value Staging::getOverflowSource(Value column) {
  while (column && isSupplied(column) && !column.getDefiningOp<CalendarOp>())
    column = getRowOperand(column.getDefiningOp());
  return column && mayOverflow(column) ? column : nullptr;
}

//===----------------------------------------------------------------------===//
// Supplies
//===----------------------------------------------------------------------===//

static std::string getLiteralBytes(Attribute literal, Type element) {
  if (auto text = dyn_cast<StringAttr>(literal))
    return text.str();
  unsigned bits = getPlainStorage(element).getIntOrFloatBitWidth();
  auto real = dyn_cast<FloatAttr>(literal);
  APInt value = real ? real.getValue().bitcastToAPInt()
                     : cast<IntegerAttr>(literal).getValue().sextOrTrunc(bits);
  return {reinterpret_cast<const char *>(value.getRawData()), bits / 8};
}

Supply Staging::derive(Value column, unsigned domain) {
  Supply supply{Supply::Kind::Computed, domain,
                exportType(getElementType(column)), describe(column)};
  TypeSwitch<Operation *>(column.getDefiningOp())
      .Case([&](ColumnOp op) {
        supply.kind = Supply::Kind::Column;
        supply.name = op.getName();
      })
      .Case([&](LinkOp op) {
        supply.kind = Supply::Kind::Link;
        supply.operands = {
            getSupply(op.getKey(), domain),
            getSupply(op.getTarget(), getDomain(op.getTarget()))};
      })
      .Case([&](GatherOp op) {
        Value link = op.getIndex();
        while (auto chained = link.getDefiningOp<GatherOp>())
          link = chained.getSource();
        unsigned foreign = getDomain(link.getDefiningOp<LinkOp>().getTarget());
        supply.kind = Supply::Kind::Gather;
        supply.operands = {getSupply(op.getSource(), foreign),
                           getSupply(op.getIndex(), domain)};
      })
      .Case([&](MatchOp op) {
        supply.kind = Supply::Kind::Match;
        supply.operands = {getSupply(op.getInput(), domain)};
        supply.name = stringifyMatchKind(op.getKind());
        for (Attribute literal : op.getLiterals())
          supply.literals.push_back(
              getLiteralBytes(literal, getElementType(op.getInput())));
      })
      .Case([&](CalendarOp op) {
        supply.kind = Supply::Kind::Calendar;
        supply.operands = {getSupply(op.getInput(), domain)};
        supply.name = stringifyCalendarFunction(op.getFunction());
        supply.unit = stringifyCalendarUnit(op.getUnit());
        supply.amount = op.getAmount();
      })
      .Case([&](LabelOp op) {
        Value key = op.getKey().getDefiningOp<KeyOp>().getInput();
        supply.kind = Supply::Kind::Label;
        supply.index = llvm::find(half.keys, key) - half.keys.begin();
      })
      .Default([&](Operation *op) {
        if (isMean(op)) {
          auto getSlot = [&](Value side) {
            return llvm::find(half.folds, getExactFold(side)) -
                   half.folds.begin();
          };
          supply.kind = Supply::Kind::Mean;
          supply.index = getSlot(op->getOperand(0));
          supply.countSlot = getSlot(op->getOperand(1));
          return;
        }
        supply.stage = addStage(domain);
        addOutput(supply.stage, column);
        // Elsewhere the stage that uses it knows which rows are selected.
        if (domain != 0 && domain != kGroupDomain)
          addCheck(supply.stage, {column, nullptr, false});
      });
  return supply;
}

unsigned Staging::getSupply(Value column, unsigned domain) {
  if (auto found = supplies.find({column, domain}); found != supplies.end())
    return found->second;
  program.supplies.push_back(derive(column, domain));
  return supplies[{column, domain}] = program.supplies.size() - 1;
}

//===----------------------------------------------------------------------===//
// Stages
//===----------------------------------------------------------------------===//

unsigned Staging::addStage(unsigned domain) {
  stages.emplace_back();
  program.stages.push_back({domain});
  return stages.size() - 1;
}

void Staging::addInputs(unsigned stage, Value column, Stage::Need need) {
  if (!column || isa<FinalizeOp>(column.getDefiningOp()))
    return;
  if (!isSupplied(column)) {
    Operation *op = column.getDefiningOp();
    need = isa<IsValidOp>(op)   ? Stage::Need::Validity
           : isa<CompareOp>(op) ? Stage::Need::Values
           : isa<CastOp>(op)    ? std::max(need, Stage::Need::Values)
                                : Stage::Need::Range;
    if (visited.insert({column, stage, need}).second)
      for (Value operand : op->getOperands())
        addInputs(stage, operand, need);
    return;
  }
  if (!inputs.contains({column, stage})) {
    Value operand = getRowOperand(column.getDefiningOp());
    if (column.getDefiningOp<CalendarOp>())
      addInputs(stage, operand, Stage::Need::Validity);
    addOverflowInputs(stage, getOverflowSource(operand));
    unsigned supply = getSupply(column, program.stages[stage].domain);
    inputs[{column, stage}] = stages[stage].inputs.size();
    stages[stage].inputs.push_back(column);
    program.stages[stage].inputs.push_back({supply, need});
  }
  Stage::Input &input = program.stages[stage].inputs[inputs[{column, stage}]];
  input.need = std::max(input.need, need);
}

/// Adds what tells whether `source` overflows.
void Staging::addOverflowInputs(unsigned stage, Value source) {
  if (source)
    addInputs(stage, source,
              isSupplied(source) ? Stage::Need::Validity : Stage::Need::Range);
}

unsigned Staging::addOutput(unsigned stage, Value column) {
  addInputs(stage, column);
  stages[stage].outputs.push_back(column);
  program.stages[stage].outputs.push_back(exportType(getElementType(column)));
  return stages[stage].outputs.size() - 1;
}

void Staging::addCheck(unsigned stage, Check check) {
  check.column = getOverflowSource(check.column);
  if (!check.column || llvm::any_of(stages[stage].checks, [&](Check other) {
        return other.column == check.column && other.where == check.where &&
               other.isFilter == check.isFilter;
      }))
    return;
  addOverflowInputs(stage, check.column);
  addInputs(stage, check.where);
  stages[stage].checks.push_back(check);
  program.stages[stage].checks.push_back(describe(check.column));
}

void Staging::stageFolds() {
  constexpr unsigned scan = Program::kScanStage;
  for (GroupOp fold : half.folds) {
    if (fold == half.live)
      program.liveSlot = program.slots.size();
    StateType state = getRawState(fold.getType());
    std::string description = describe(fold);
    if (fold.getWhere())
      description += " where " + describe(fold.getWhere());
    program.slots.push_back({&getFoldKind(state), description,
                             program.recordBytes, getSlotLayout(state),
                             getFieldTypes(fold.getType())});
    program.recordBytes += getSlotBytes(state);

    addInputs(scan, fold.getWhere());
    addCheck(scan, {fold.getWhere(), nullptr, true});
    for (Value value : fold.getValues()) {
      addInputs(scan, value);
      addCheck(scan, {value, fold.getWhere(), false});
    }
  }
  for (Value key : half.keys) {
    program.keys.push_back(getSupply(key, 0));
    addCheck(scan, {key, half.live.getWhere(), false});
  }
  if (half.live && half.live.getWhere())
    program.selection = getSupply(half.live.getWhere(), 0);
}

void Staging::stageResult(ResultOp result) {
  constexpr unsigned stage = Program::kResultStage;
  auto provide = [&](Value column, bool isFilter) {
    addCheck(stage,
             {column, isFilter ? nullptr : result.getHaving(), isFilter});
    if (isSupplied(column))
      return getSupply(column, kGroupDomain);
    auto [found, isNew] = outputs.try_emplace({column, stage});
    if (isNew) {
      Supply supply{Supply::Kind::Computed, kGroupDomain,
                    exportType(getElementType(column)), describe(column)};
      supply.stage = stage;
      supply.index = addOutput(stage, column);
      found->second = program.supplies.size();
      program.supplies.push_back(supply);
    }
    return found->second;
  };
  for (auto [name, column] :
       llvm::zip_equal(result.getNames().getAsValueRange<StringAttr>(),
                       result.getColumns()))
    program.outputs.push_back({name.str(), provide(column, false)});
  if (result.getHaving())
    program.having = provide(result.getHaving(), true);
  for (auto [i, column] : llvm::enumerate(result.getOrder()))
    program.order.push_back({provide(column, false),
                             result.getDescendingAttr()[i],
                             result.getNullsFirstAttr()[i]});
  program.limit = result.getLimit();
}

Staging::Staging(PlanOp plan) {
  for (auto merge :
       llvm::make_early_inc_range(plan.getOps<MergeSegmentsOp>())) {
    Program::Compaction &compaction =
        program.compactions.emplace_back(getDomain(merge.getTable()));
    if (ArrayAttr names = merge.getPartedByAttr()) {
      auto range = names.getAsValueRange<StringAttr>();
      compaction.partedBy.emplace(range.begin(), range.end());
    }
    merge.replaceAllUsesWith(merge.getTable());
    merge.erase();
  }
  half = normalize(plan);
  for (StringRef name : plan.getNames().getAsValueRange<StringAttr>())
    program.tables.push_back(name.str());
  program.identity = half.identity;
  addStage(0);
  addStage(kGroupDomain);
  stageFolds();
  stageResult(cast<ResultOp>(plan.getBody()->getTerminator()));
}
