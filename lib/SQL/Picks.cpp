// Translates an aggregate that no slot can hold, such as the least text. A
// grouping of its own has the candidates among its keys. Its result keeps the
// first for each group, and the groups link to that.

#include "SQL/GraphBuilder.h"
#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

/// Its columns are the value and, if it has several groups, their key.
void SelectBuilder::addPick(const Expr &call) {
  auto [order, selected] = describePick(b, evaluateArguments(call));
  // If all but one are text, the best value of that one is a fold.
  auto isFixed = [](const SortTerm &term) {
    return !term.value.type.isBytes();
  };
  auto isFolded = [&, isAlone = llvm::count_if(order, isFixed) ==
                                1](const SortTerm &term) {
    return isAlone && belongsTo(term.value.type, TypeClass::Ordered) &&
           !term.hasNullsFirst && order.size() > 1;
  };

  SmallVector<Value> candidates;
  for (const SortTerm &term : order)
    if (!isFolded(term))
      candidates.push_back(b.create<KeyOp>(b.emit(term.value)));
  bool hasOneGroup = !by;
  std::vector<Term> parts = refine(candidates, selected);

  Term group;
  if (hasOneGroup) {
    owner.result.limit = b.ops.getI64IntegerAttr(1);
  } else {
    group = identifyGroups(parts);
    owner.result.addOrder(group.column);
    owner.result.isDistinct = true;
  }
  for (const SortTerm &term : order) {
    Value column = b.emit(term.value);
    Value best =
        isFolded(term)
            ? buildFold(b, term.isDescending ? Kind::Max : Kind::Min, column,
                        term.value.type, by, selected)
                  .column
            : b.create<LabelOp>(column.getType(), b.create<KeyOp>(column));
    owner.result.addOrder(best, term.isDescending, term.hasNullsFirst);
  }
  owner.addColumn("value",
                  Term::of(order.back().value.type, owner.result.order.back()));
  if (!hasOneGroup)
    owner.addColumn("group", group);
  graph.close(owner);
}

Term SelectBuilder::linkToPick(const Expr &call) {
  SubplanBuilder &host = getLate();
  SubplanBuilder &pick =
      graph.addSubplan(call.text, owner.mayReadFact, /*groups=*/true, call.at);
  SelectBuilder(graph, pick, select).addPick(call);
  Value table = host.addTable(pick), link;
  if (by) {
    Value group = bringToLast(identifyGroups(listGroupParts())).column;
    link = host.b.create<LinkOp>(group, host.read(pick, table, 1).column);
  } else {
    link = host.linkToOnlyRow(pick, table);
  }
  Term value = host.read(pick, table, 0);
  return Term::of(value.type, host.b.create<GatherOp>(value.column, link));
}
