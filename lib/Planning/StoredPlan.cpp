// Writes a plan as JSON. Every name here is in users' files, so none may
// change.

#include "Planning/StoredPlan.h"

#include "Dialect/PlanGraph.h"
#include "Dialect/TypeBridge.h"
#include "Planning/Normalize.h"
#include "Planning/PlanModule.h"
#include "Planning/StoredOps.h"
#include "Support/Cache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

#include <format>

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

namespace json = llvm::json;

static json::Value storeLiteral(Attribute literal) {
  if (auto text = dyn_cast<StringAttr>(literal))
    return toJson(text);
  if (auto real = dyn_cast<FloatAttr>(literal))
    return std::format("{}", real.getValueAsDouble());
  auto integer = cast<IntegerAttr>(literal);
  return llvm::toString(integer.getValue(), 10,
                        !integer.getType().isUnsignedInteger() &&
                            !integer.getType().isInteger(1));
}

namespace {
/// Numbers the tables from 0, and then the nodes, each after its operands.
class SubplanWriter {
public:
  SubplanWriter(Block &body, const NormalGrouping &grouping)
      : body(body), grouping(grouping) {}
  json::Object write();

private:
  size_t add(Value value);
  json::Array addAll(ValueRange values) {
    json::Array numbers;
    for (Value value : values)
      numbers.push_back(add(value));
    return numbers;
  }

  Block &body;
  const NormalGrouping &grouping;
  DenseMap<Value, size_t> numbers;
  json::Array nodes;
};
} // namespace

size_t SubplanWriter::add(Value value) {
  if (auto table = dyn_cast<BlockArgument>(value))
    return table.getArgNumber();
  if (auto found = numbers.find(value); found != numbers.end())
    return found->second;
  Operation *op = value.getDefiningOp();
  json::Object node;
  for (auto [frozen, current] : kStoredOps)
    if (op->getName().getStringRef() == current)
      node["op"] = frozen;
  ValueRange operands = op->getOperands();
  TypeSwitch<Operation *>(op)
      .Case<ColumnOp, StatisticOp>(
          [&](auto op) { node["name"] = toJson(op.getName()); })
      .Case([&](SummaryOp op) {
        node["name"] = toJson(op.getName());
        if (op.getFraction())
          node["fraction"] = storeLiteral(op.getFractionAttr());
      })
      .Case([&](ConstantOp op) { node["value"] = storeLiteral(op.getValue()); })
      .Case([&](CompareOp op) {
        node["test"] = stringifyEnum(op.getPredicate());
      })
      .Case([&](CallOp op) {
        node["function"] = op.getCallee().str();
        node["literals"] =
            json::Array(llvm::map_range(op.getLiterals(), storeLiteral));
      })
      .Case([&](GroupOp op) {
        node["kind"] = stringifyEnum(op.getKind());
        if (op.getWhere())
          node["where"] = add(op.getWhere());
        operands = op.getValues();
      })
      .Case([&](LabelOp op) {
        node["key"] = grouping.findKey(op);
        operands = {};
      });
  node["of"] = addAll(operands);
  if (Type element = getElementType(value))
    node["type"] = toJson(exportType(element).str());
  nodes.push_back(std::move(node));
  return numbers[value] = body.getNumArguments() + nodes.size() - 1;
}

static json::Array storeNames(ArrayAttr names) {
  return json::Array(
      llvm::map_range(names.getAsValueRange<StringAttr>(), toJson));
}

json::Object SubplanWriter::write() {
  json::Object all{{"keys", addAll(grouping.keys)}};
  if (!grouping.sets.empty())
    all["sets"] = grouping.sets;
  all["folds"] = addAll(grouping.getStates());

  auto result = cast<ResultOp>(body.getTerminator());
  json::Array order;
  for (auto [i, column] : llvm::enumerate(result.getOrder()))
    order.push_back(
        json::Object{{"by", add(column)},
                     {"descending", result.getDescendingAttr()[i]},
                     {"nulls_first", result.getNullsFirstAttr()[i]}});
  json::Object output{{"names", storeNames(result.getNames())},
                      {"columns", addAll(result.getColumns())},
                      {"order", std::move(order)}};
  if (result.getGroups())
    output["groups"] = add(result.getGroups());
  if (result.getHaving())
    output["having"] = add(result.getHaving());
  if (std::optional<uint64_t> limit = result.getLimit())
    output["limit"] = *limit;
  if (std::optional<uint64_t> offset = result.getOffset())
    output["offset"] = *offset;
  if (result.getDistinct())
    output["distinct"] = true;
  all["output"] = std::move(output);
  all["nodes"] = std::move(nodes);
  return all;
}

/// A plan with no `fold.subplan` has its one grouping at the root.
static json::Object storeGraph(PlanOp plan) {
  SmallVector<NormalGrouping, 1> groupings = normalize(plan);
  json::Object root;
  if (plan.getOps<SubplanOp>().empty()) {
    root = SubplanWriter(*plan.getBody(), groupings[0]).write();
  } else {
    PlanGraph graph(plan);
    json::Array subplans;
    for (auto [op, node, grouping] :
         llvm::zip(plan.getOps<SubplanOp>(), graph.nodes, groupings)) {
      json::Object subplan = SubplanWriter(*node.body, grouping).write();
      subplan["name"] = toJson(op.getName());
      subplan["of"] = json::Array(node.tables);
      subplans.push_back(std::move(subplan));
    }
    root["subplans"] = std::move(subplans);
  }
  root["tables"] = storeNames(plan.getNames());
  return root;
}

std::shared_ptr<const json::Value>
segfold::storePlan(const AnalyzedPlan &plan) {
  static auto *cache = new Cache<const json::Value>(64);
  return cache->get(plan.text, [&] {
    PlanModule module(plan.text);
    return std::make_shared<const json::Value>(storeGraph(module.getPlan()));
  });
}
