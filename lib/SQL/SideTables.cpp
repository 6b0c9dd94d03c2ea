// Translates the aggregates that need finer groups than their SELECT's: those
// with DISTINCT, and those with a sketch. A side table has a row for each of
// the SELECT's groups that has any value, and those groups link to it.

#include "Dialect/FoldStates.h"
#include "SQL/GraphBuilder.h"
#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

/// Whether it has a DISTINCT that could change its value.
static bool dropsRepeats(const Expr &call) {
  if (call.fold)
    return call.isDistinct &&
           (call.fold->law == Law::Add || call.fold->law == Law::Xor);
  return call.isDistinct &&
         !llvm::is_contained({Function::AnyValue, Function::First,
                              Function::Last, Function::ApproxCountDistinct},
                             call.function);
}

bool SelectBuilder::needsSideTable(const Aggregate &aggregate) {
  if (aggregate.arguments.empty())
    return false;
  return findSketch(aggregate) || dropsRepeats(aggregate.call);
}

/// Returns the subplan that has a row for each distinct value in each group.
/// Its columns are the parts of the group, and then that value, which is never
/// null.
SubplanBuilder &SelectBuilder::getDistinctValues(const Aggregate &aggregate) {
  const Expr &call = aggregate.call;
  SubplanBuilder *&values =
      distinctValues[{b.emit(getAggregatedValue(aggregate)), aggregate.where}];
  if (values)
    return *values;
  values = &graph.addSubplan("distinct values", owner.mayReadFact,
                             /*groups=*/true, call.at);
  SelectBuilder fine(graph, *values, select);
  Aggregate own = fine.evaluateArguments(call);
  const Term &value = getAggregatedValue(own);
  Value column = fine.b.emit(value), key = fine.b.create<KeyOp>(column);
  Value selected = fine.b.narrow(own.where, buildIsValid(fine.b, value));
  for (const Term &part : fine.refine(key, selected))
    values->addColumn("key", part);
  values->addColumn("value", Term::of(value.type, fine.b.create<LabelOp>(
                                                      column.getType(), key)));
  graph.close(*values);
  return *values;
}

/// Groups the distinct values by their groups, and by a sketch's key.
void SelectBuilder::foldDistinctValues(SideTable &side, SubplanBuilder &values,
                                       const Expr &call,
                                       std::optional<Sketch> sketch) {
  SubplanBuilder &subplan = *side.subplan;
  TermBuilder &own = subplan.b;
  Value table = subplan.addTable(values), &address = subplan.result.by;
  auto addKey = [&](Value column) {
    Value key = own.create<KeyOp>(column);
    return address = address ? own.create<PairOp>(address, key) : key;
  };
  size_t width = values.countColumns() - 1;
  for (size_t index = 0; index < width; ++index) {
    Term part = subplan.read(values, table, index);
    addKey(part.column);
    side.parts.push_back(part.movedTo(own.create<LabelOp>(
        part.column.getType(), own.create<KeyOp>(part.column))));
  }
  Term value = subplan.read(values, table, width);
  side.operands = {value};
  if (sketch)
    side.operands = foldSketch(own, *sketch, call, value, nullptr, addKey);
}

/// Groups the SELECT's rows by its keys and a sketch's.
void SelectBuilder::foldRows(SideTable &side, const Expr &call, Sketch sketch) {
  SelectBuilder fine(graph, *side.subplan, select);
  Aggregate own = fine.evaluateArguments(call);
  side.operands = foldSketch(fine.b, sketch, call, getAggregatedValue(own),
                             own.where, [&](Value column) {
                               side.parts = fine.refine(
                                   fine.b.create<KeyOp>(column), own.where);
                               return fine.by;
                             });
}

SelectBuilder::SideTable &
SelectBuilder::getSideTable(const Aggregate &aggregate,
                            std::optional<Sketch> sketch) {
  const Expr &call = aggregate.call;
  bool isDistinct = dropsRepeats(call);
  SideTable &side =
      sideTables[{b.emit(getAggregatedValue(aggregate)).getAsOpaquePointer(),
                  aggregate.where.getAsOpaquePointer(), isDistinct, sketch}];
  if (side.subplan)
    return side;
  SubplanBuilder &host = getLate();
  side.subplan = &graph.addSubplan(call.text, owner.mayReadFact,
                                   /*groups=*/true, call.at);
  side.subplan->b.at = call.at;
  if (isDistinct)
    foldDistinctValues(side, getDistinctValues(aggregate), call, sketch);
  else
    foldRows(side, call, *sketch);
  graph.close(*side.subplan);

  side.table = host.addTable(*side.subplan);
  std::vector<Term> targets;
  for (const Term &part : side.parts)
    targets.push_back(host.read(*side.subplan, side.table,
                                side.subplan->addColumn("key", part)));
  side.link = by ? host.b.create<LinkOp>(
                       bringToLast(identifyGroups(listGroupParts())).column,
                       host.b.call("tuple_with_nulls", targets).column)
                 : host.linkToOnlyRow(*side.subplan, side.table);
  return side;
}

Term SelectBuilder::readSideTable(const Aggregate &aggregate,
                                  std::optional<Sketch> sketch,
                                  function_ref<Term(SideTable &)> compute) {
  SideTable &side = getSideTable(aggregate, sketch);
  side.subplan->b.at = late->b.at = aggregate.call.at;
  size_t column = side.subplan->addColumn(aggregate.call.text, compute(side));
  Term value = late->read(*side.subplan, side.table, column);
  return value.movedTo(late->b.create<GatherOp>(value.column, side.link));
}

Term SelectBuilder::linkToSideTable(const Aggregate &aggregate) {
  const Expr &call = aggregate.call;
  auto fold = [&](const Expr &folded) {
    return readSideTable(aggregate, std::nullopt, [&](SideTable &side) {
      Aggregate again{.call = folded, .by = side.subplan->result.by};
      // A count need not read the values.
      if (!folded.isCount())
        again.arguments.emplace_back(side.operands[0]).source =
            aggregate.arguments[0].source;
      return *buildAggregate(side.subplan->b, again);
    });
  };
  std::optional<Sketch> sketch = findSketch(aggregate);
  Term result;
  if (!sketch) {
    result = fold(call);
  } else {
    result = readSideTable(aggregate, sketch, [&](SideTable &side) {
      return buildSummary(side.subplan->b, aggregate, side.operands);
    });
    result = restoreType(late->b, aggregate, result);
  }
  if (sketch && call.function == Function::Avg)
    return buildArithmetic(late->b, "/", result,
                           fold({.kind = Expr::Kind::Call,
                                 .function = Function::Fold,
                                 .fold = &getFoldKind(Kind::Count)}));
  if (!call.isCount())
    return result;
  return buildChoice(late->b, buildIsValid(late->b, result),
                     {result, Term::constant(kInt64, wide(0))});
}
