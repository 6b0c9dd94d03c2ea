// Verifies what holds across the ops and the subplans of a table plan.

#include "Dialect/FoldStates.h"
#include "Dialect/PlanGraph.h"
#include "Dialect/Verifiers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

namespace {
/// Checks that no op mixes the rows of different tables, or rows and groups.
class SubplanVerifier {
public:
  SubplanVerifier(const PlanGraph &graph, const PlanGraph::Node &node)
      : graph(graph), node(node), groups(node.tables.size()) {}

  LogicalResult verify();

private:
  /// The index of a table, or `groups`. A constant has none, and fits any.
  using Domain = std::optional<unsigned>;

  LogicalResult verifyOp(Operation *op);
  LogicalResult verifyThroughLink(Operation *op, Value index, Value foreign);
  LogicalResult verifyColumn(ColumnOp column);
  LogicalResult verifyGroup(GroupOp group);
  LogicalResult verifyLabel(LabelOp label);
  LogicalResult unify(Operation *op, ValueRange operands, Domain &domain);
  std::string describe(unsigned domain);

  const PlanGraph &graph;
  const PlanGraph::Node &node;
  const unsigned groups;
  DenseMap<Value, Domain> domains;
  /// For each link, the table whose rows it numbers.
  DenseMap<Value, unsigned> targets;
  GroupOp firstFold;
};
} // namespace

std::string SubplanVerifier::describe(unsigned domain) {
  if (domain == groups)
    return "the groups";
  return ("the rows of '" + graph.names[node.tables[domain]] + "'").str();
}

LogicalResult SubplanVerifier::unify(Operation *op, ValueRange operands,
                                     Domain &domain) {
  for (Value operand : operands) {
    Domain actual = domains.lookup(operand);
    if (domain && actual && domain != actual) {
      InFlightDiagnostic error = op->emitOpError("expected a column over ")
                                 << describe(*domain) << ", got one over "
                                 << describe(*actual);
      error.attachNote(operand.getLoc()) << "the column is defined here";
      return error;
    }
    if (actual)
      domain = actual;
  }
  for (Value result : op->getResults())
    domains[result] = domain;
  return success();
}

LogicalResult SubplanVerifier::verifyThroughLink(Operation *op, Value index,
                                                 Value foreign) {
  auto target = targets.find(index);
  if (target == targets.end())
    return op->emitOpError("expected an index that 'fold.link' gave");
  if (foreign.getDefiningOp<PairOp>())
    return op->emitOpError("expected one key; pair two 'fold.via' instead");
  Domain domain = target->second;
  if (failed(unify(op, foreign, domain)))
    return failure();
  domains[op->getResult(0)] = domains.lookup(index);
  if (targets.contains(foreign))
    targets.try_emplace(op->getResult(0), targets.lookup(foreign));
  return success();
}

LogicalResult SubplanVerifier::verifyColumn(ColumnOp column) {
  Domain domain = domains.lookup(column.getTable());
  domains[column] = domain;
  const PlanGraph::Node *producer = graph.getProducer(node.tables[*domain]);
  if (!producer)
    return success();
  auto result = cast<ResultOp>(producer->body->back());
  const Attribute *name = llvm::find(result.getNames(), column.getNameAttr());
  if (llvm::count(result.getNames(), column.getNameAttr()) != 1)
    return column.emitOpError("expected '")
           << graph.names[node.tables[*domain]] << "' to have one column "
           << column.getNameAttr();
  Type type = result.getColumns()[name - result.getNames().begin()].getType();
  if (column.getType() != type)
    return column.emitOpError("expected a result of type ")
           << type << ", got " << column.getType();
  return success();
}

LogicalResult SubplanVerifier::verifyGroup(GroupOp group) {
  if (const FoldKind &kind = getFoldKind(group.getKind()); kind.isRawOnly())
    return group.emitOpError("expected a raw plan for '")
           << kind.name << "', got a table plan";
  if (group.getBy() != firstFold.getBy()) {
    InFlightDiagnostic error = group.emitOpError(
        "expected all folds of a table plan or a subplan to share one address");
    error.attachNote(firstFold.getLoc()) << "this fold has another";
    return error;
  }
  Domain fact = 0;
  if (failed(unify(group, group->getOperands(), fact)))
    return failure();
  domains[group] = groups;
  return success();
}

LogicalResult SubplanVerifier::verifyLabel(LabelOp label) {
  Value key = label.getKey();
  Value by = firstFold ? firstFold.getBy() : Value();
  Type expected = LaneType::get(getSignedType(label.getContext(), 64));
  if (key != by || !by.getDefiningOp<SetsOp>()) {
    if (!llvm::is_contained(getPairedAddresses(by), key))
      return label.emitOpError(
          "expected one of the keys that the folds group by");
    while (auto via = key.getDefiningOp<ViaOp>())
      key = via.getForeign();
    expected = key.getDefiningOp<KeyOp>().getInput().getType();
  }
  if (label.getType() != expected)
    return label.emitOpError("expected a result of type ")
           << expected << ", got " << label.getType();
  domains[label] = groups;
  return success();
}

LogicalResult fold::verifyExactTypes(Operation *op) {
  for (Type type : op->getResultTypes())
    if (Type element = getElementType(type); element && element.isInteger(256))
      return op->emitOpError("expected at most 128 bits in a table plan");
  if (isa<AndOp, OrOp, XorOp, NotOp>(op) &&
      !isa<MaskType>(op->getResult(0).getType()))
    return op->emitOpError("expected masks in a table plan");
  if (isa<AddOp, SubOp, MulOp, DivOp, RemOp>(op)) {
    Type element = getElementType(op->getResult(0));
    if (isInteger(element) && element.getIntOrFloatBitWidth() < 64)
      return op->emitOpError("expected at least 64 bits in a table plan, got ")
             << element;
  }
  return success();
}

LogicalResult SubplanVerifier::verifyOp(Operation *op) {
  if (failed(verifyExactTypes(op)))
    return failure();
  Domain domain;
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](ColumnOp op) { return verifyColumn(op); })
      .Case<BroadcastOp, MeanOp, YieldOp>([](Operation *op) {
        return op->emitOpError("is not expected among the ops of a grouping");
      })
      .Case([&](GatherOp op) {
        return verifyThroughLink(op, op.getIndex(), op.getSource());
      })
      .Case([&](ViaOp op) {
        return verifyThroughLink(op, op.getIndex(), op.getForeign());
      })
      .Case([&](LinkOp op) -> LogicalResult {
        unsigned key = domains.lookup(op.getKey()).value_or(0);
        Domain target = domains.lookup(op.getTarget());
        if (!target || key >= *target || *target == groups)
          return op.emitOpError("expected a column of one table, and then one "
                                "of a table that the plan lists later");
        domains[op] = key;
        targets[op] = *target;
        return success();
      })
      .Case([&](PairOp op) -> LogicalResult {
        if (op.getStaticGroups())
          return op.emitOpError("expected no 'groups' in a table plan");
        return unify(op, op->getOperands(), domain);
      })
      .Case([&](GroupOp op) { return verifyGroup(op); })
      .Case([&](LabelOp op) { return verifyLabel(op); })
      .Case([&](ResultOp op) {
        domain = firstFold ? groups : 0;
        return unify(op, op->getOperands(), domain);
      })
      .Default(
          [&](Operation *op) { return unify(op, op->getOperands(), domain); });
}

LogicalResult SubplanVerifier::verify() {
  for (BlockArgument table : node.body->getArguments())
    domains[table] = table.getArgNumber();
  if (auto folds = node.body->getOps<GroupOp>(); !folds.empty())
    firstFold = *folds.begin();
  for (Operation &op : *node.body)
    if (failed(verifyOp(&op)))
      return failure();
  if (!firstFold)
    return success();

  // Unused folds may be removed, so they cannot say which groups exist.
  SetVector<Operation *> used;
  used.insert(&node.body->back());
  for (size_t i = 0; i < used.size(); ++i)
    for (Value operand : used[i]->getOperands())
      if (Operation *producer = operand.getDefiningOp())
        used.insert(producer);
  if (llvm::none_of(used, llvm::IsaPred<GroupOp>))
    return used[0]->emitOpError("expected to use a fold, if only as 'groups'");
  return success();
}

//===----------------------------------------------------------------------===//
// The graph
//===----------------------------------------------------------------------===//

/// Verifies the ops that stand around a graph's subplans.
static LogicalResult verifyGraphOps(PlanOp plan) {
  SubplanOp last;
  for (Operation &op : *plan.getBody()) {
    if (!isa<SubplanOp, MergeSegmentsOp, YieldOp>(op))
      return op.emitOpError(
          "expected to be in a subplan, as the plan has some");
    if (isa<MergeSegmentsOp>(op) && op.getOperand(0).getDefiningOp<SubplanOp>())
      return op.emitOpError("expected one of the plan's own tables");
    auto subplan = dyn_cast<SubplanOp>(op);
    if (!subplan)
      continue;
    last = subplan;
    for (MergeSegmentsOp merge : subplan.getOps<MergeSegmentsOp>())
      return merge.emitOpError("expected to stand before the subplans");
  }
  Operation &yield = plan.getBody()->back();
  if (yield.getNumOperands() != 1 || yield.getOperand(0) != last.getResult())
    return yield.emitOpError("expected to yield the last subplan");
  return success();
}

/// The fact rows are read once, so nothing that they need can come from them.
static LogicalResult verifyEdges(const PlanGraph &graph) {
  for (const PlanGraph::Node &node : graph.nodes)
    for (unsigned table : llvm::drop_begin(node.tables))
      if (!table || (graph.comesFromFact(table) && node.phase != Phase::Later))
        return node.body->getParentOp()->emitOpError("cannot join '")
               << graph.names[table]
               << "', which needs the fact rows; give the plan that table a "
                  "second time";
  if (graph.hasState && graph.nodes.back().phase == Phase::Joined)
    return graph.nodes.back().body->getParentOp()->emitOpError(
        "expected the last subplan to come from the fact table");
  return success();
}

LogicalResult fold::verifyTablePlan(PlanOp plan) {
  for (BlockArgument argument : plan.getBody()->getArguments())
    if (!isa<TableType>(argument.getType()))
      return emitError(argument.getLoc(), "expected only tables, got ")
             << argument.getType();
  if (!plan.getOps<SubplanOp>().empty() && failed(verifyGraphOps(plan)))
    return failure();
  PlanGraph graph(plan);
  if (failed(verifyEdges(graph)))
    return failure();
  if (auto merges = plan.getOps<MergeSegmentsOp>();
      !graph.hasState && !merges.empty())
    return (*merges.begin())
        .emitOpError("expected a plan that folds its fact table");
  // Later passes read only a staged plan's stages, which verify themselves.
  if (plan.isStaged())
    return success();
  for (const PlanGraph::Node &node : graph.nodes)
    if (failed(SubplanVerifier(graph, node).verify()))
      return failure();
  return success();
}
