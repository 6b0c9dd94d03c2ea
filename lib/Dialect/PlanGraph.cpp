// Finds a table plan's subplans, and the tables that flow between them.

#include "Dialect/PlanGraph.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

static bool hasFolds(Block &body) {
  return !body.getOps<GroupOp>().empty() ||
         llvm::any_of(body.getOps<RunOp>(), std::mem_fn(&RunOp::isScan));
}

PlanGraph::PlanGraph(PlanOp plan)
    : names(plan.getNames().getAsValueRange<StringAttr>()) {
  DenseMap<Value, unsigned> numbers;
  for (BlockArgument table : plan.getBody()->getArguments())
    numbers[table] = table.getArgNumber();
  for (Operation &op : *plan.getBody()) {
    if (auto merge = dyn_cast<MergeSegmentsOp>(op))
      numbers.try_emplace(merge, numbers.lookup(merge.getTable()));
    auto subplan = dyn_cast<SubplanOp>(op);
    if (!subplan)
      continue;
    auto tables = llvm::map_to_vector(subplan.getTables(), [&](Value table) {
      return numbers.lookup(table);
    });
    Phase phase = !tables[0]                 ? Phase::Base
                  : comesFromFact(tables[0]) ? Phase::Later
                                             : Phase::Joined;
    numbers[subplan] = names.size();
    names.push_back(subplan.getName());
    nodes.push_back({subplan.getBody(), tables, phase});
  }
  if (nodes.empty())
    nodes.push_back({plan.getBody(),
                     llvm::to_vector(llvm::seq<unsigned>(names.size())),
                     Phase::Base});
  hasState = llvm::all_of(nodes, [](const Node &node) {
    return node.phase != Phase::Base || hasFolds(*node.body);
  });
  if (!hasState)
    for (Node &node : nodes)
      node.phase = Phase::Joined;
}

const PlanGraph::Node *PlanGraph::getProducer(unsigned table) const {
  if (nodes.empty() || isa<PlanOp>(nodes[0].body->getParentOp()))
    return nullptr;
  size_t arguments = names.size() - nodes.size();
  return table < arguments ? nullptr : &nodes[table - arguments];
}

bool PlanGraph::comesFromFact(unsigned table) const {
  const Node *producer = getProducer(table);
  return producer ? producer->phase != Phase::Joined : !table;
}
