// Builds a plan again from its JSON, in any released format.

#include "Dialect/TypeBridge.h"
#include "Planning/Normalize.h"
#include "Planning/PlanModule.h"
#include "Planning/StoredOps.h"
#include "Planning/StoredPlan.h"
#include "Support/Cache.h"
#include "Support/Fail.h"

#include <charconv>
#include <deque>

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

namespace json = llvm::json;

namespace {
/// Builds whatever the JSON says, and leaves the judging to the verifier.
class SubplanRestorer {
public:
  /// `body` has its tables, and no ops.
  SubplanRestorer(PlanModule &module, JsonReader root, Block &body);

  /// Must come between verifying the plan and normalizing it.
  void rewriteCalls() {
    llvm::transform(values, values.begin(), rewriteAsCall);
  }
  RestoredPlan::Places locate(const NormalGrouping &grouping);

private:
  Value get(JsonReader number) {
    return values[number.getCount(values.size())];
  }
  SmallVector<Value> getAll(JsonReader numbers) {
    return llvm::map_to_vector(numbers.getArray(),
                               [&](JsonReader number) { return get(number); });
  }
  template <typename Enum>
  Enum getEnum(JsonReader name) {
    std::optional<Enum> value = symbolizeEnum<Enum>(name.getText());
    name.expect(value.has_value(), "a known name");
    return value.value_or(Enum());
  }
  Attribute getLiteral(JsonReader literal, Type element);
  ArrayAttr getCallLiterals(JsonReader node);
  Value getAddress();
  void addNode(JsonReader node);
  void addResult(JsonReader output);

  PlanModule &module;
  JsonReader root;
  ImplicitLocOpBuilder b;
  SmallVector<Value> values, keys;
  Value address;
};
} // namespace

Attribute SubplanRestorer::getLiteral(JsonReader literal, Type element) {
  std::string text = literal.getText();
  literal.expect(element != nullptr, "a literal of a column");
  if (isBytes(element))
    return b.getStringAttr(text);
  Type storage = getStorageType(element);
  if (double real = 0; isFloat(storage)) {
    literal.expect(
        std::from_chars(text.data(), text.data() + text.size(), real).ec ==
            std::errc(),
        "a number");
    return b.getFloatAttr(storage, real);
  }
  StringRef digits = text;
  bool isNegative = digits.consume_front("-");
  APInt value;
  literal.expect(digits.size() < 50 && !digits.getAsInteger(10, value),
                 "an integer");
  value = value.zextOrTrunc(storage.getIntOrFloatBitWidth());
  return b.getIntegerAttr(storage, isNegative ? -value : value);
}

ArrayAttr SubplanRestorer::getCallLiterals(JsonReader node) {
  const ScalarFunction *function =
      findScalarFunction(node["function"].getText());
  node.expect(function != nullptr, "a known function");
  SmallVector<Attribute> literals;
  for (JsonReader literal : node["literals"].getArray()) {
    node.expect(!function->literals.empty(), "no literals");
    LiteralKind kind = function->getLiteralKind(literals.size());
    Type element = b.getType<TextType>();
    if (kind == LiteralKind::Values)
      element = getElementType(get(node["of"].at(0)));
    else if (kind == LiteralKind::Integer || kind == LiteralKind::Positive)
      element = b.getI64Type();
    literals.push_back(getLiteral(literal, element));
  }
  return b.getArrayAttr(literals);
}

Value SubplanRestorer::getAddress() {
  if (address)
    return address;
  for (Value column : getAll(root["keys"]))
    keys.push_back(b.create<KeyOp>(column));
  if (!root.has("sets")) {
    for (Value key : keys)
      address = address ? b.create<PairOp>(address, key) : key;
    return address;
  }
  std::vector<std::vector<unsigned>> sets;
  for (JsonReader set : root["sets"].getArray()) {
    sets.emplace_back();
    for (JsonReader key : set.getArray())
      sets.back().push_back(key.getCount(keys.size()));
  }
  return address = keys.emplace_back(b.create<SetsOp>(keys, sets));
}

void SubplanRestorer::addNode(JsonReader node) {
  std::string name = node["op"].getText();
  const auto *known =
      llvm::find_if(kStoredOps, [&](auto op) { return op.first == name; });
  node.expect(known != kStoredOps.end(), "a known op");
  OperationState op(b.getLoc(), known->second);
  op.operands = getAll(node["of"]);
  if (name == "fold") {
    auto elements = llvm::map_to_vector(
        op.operands, [](Value value) { return getElementType(value); });
    node.expect(!llvm::is_contained(elements, Type()), "columns to fold");
    auto kind = getEnum<Kind>(node["kind"]);
    Type state =
        StateType::getChecked([&] { return emitError(b.getLoc()); },
                              b.getContext(), kind, ArrayRef<Type>(elements));
    module.check(success(state != nullptr));
    Value by = getAddress(),
          where = node.has("where") ? get(node["where"]) : nullptr;
    return values.push_back(
        b.create<GroupOp>(state, kind, op.operands, by, where, nullptr));
  }

  Type element = importType(b.getContext(), node["type"].getType());
  op.addTypes(getColumnType(element));
  if (name == "column" || name == "statistic" || name == "summary") {
    op.addAttribute("name", b.getStringAttr(node["name"].getText()));
    if (name == "summary" && node.has("fraction"))
      op.addAttribute("fraction", getLiteral(node["fraction"], b.getF64Type()));
  } else if (name == "constant") {
    op.addAttribute("value", getLiteral(node["value"], element));
  } else if (name == "compare") {
    op.addAttribute("predicate",
                    b.getAttr<PredicateAttr>(getEnum<Predicate>(node["test"])));
  } else if (name == "call") {
    op.addAttribute("callee", b.getStringAttr(node["function"].getText()));
    op.addAttribute("literals", getCallLiterals(node));
  } else if (name == "match") {
    Type input = getElementType(get(node["of"].at(0)));
    SmallVector<Attribute> literals;
    for (JsonReader literal : node["literals"].getArray())
      literals.push_back(getLiteral(literal, input));
    op.addAttribute("kind",
                    b.getAttr<MatchKindAttr>(getEnum<MatchKind>(node["test"])));
    op.addAttribute("literals", b.getArrayAttr(literals));
  } else if (name == "calendar") {
    op.addAttribute("function",
                    b.getAttr<CalendarFunctionAttr>(
                        getEnum<CalendarFunction>(node["function"])));
    op.addAttribute("amount", b.getSI32IntegerAttr(static_cast<int32_t>(
                                  node["amount"].getInteger())));
    op.addAttribute("unit", b.getAttr<CalendarUnitAttr>(
                                getEnum<CalendarUnit>(node["unit"])));
  } else if (name == "label") {
    getAddress();
    op.operands = {keys[node["key"].getCount(keys.size())]};
  }
  values.push_back(static_cast<OpBuilder &>(b).create(op)->getResult(0));
}

void SubplanRestorer::addResult(JsonReader output) {
  SmallVector<Value> order;
  SmallVector<bool> descending, nullsFirst;
  for (JsonReader term : output["order"].getArray()) {
    order.push_back(get(term["by"]));
    descending.push_back(term["descending"].getFlag());
    nullsFirst.push_back(term["nulls_first"].getFlag());
  }
  auto optional = [&](StringRef key) {
    return output.has(key) ? get(output[key]) : nullptr;
  };
  auto directions = [&](ArrayRef<bool> flags) {
    return flags.empty() ? nullptr : b.getDenseBoolArrayAttr(flags);
  };
  auto count = [&](StringRef key) {
    return output.has(key) ? b.getI64IntegerAttr(output[key].getInteger())
                           : nullptr;
  };
  std::vector<std::string> names = output["names"].getTexts();
  b.create<ResultOp>(
      getAll(output["columns"]),
      b.getStrArrayAttr(SmallVector<StringRef>(names.begin(), names.end())),
      optional("groups"), optional("having"), order, directions(descending),
      directions(nullsFirst), count("limit"), count("offset"),
      output.has("distinct"));
}

SubplanRestorer::SubplanRestorer(PlanModule &module, JsonReader root,
                                 Block &body)
    : module(module), root(root),
      b(ImplicitLocOpBuilder::atBlockEnd(module.getModule().getLoc(), &body)),
      values(body.getArguments()) {
  for (JsonReader node : root["nodes"].getArray())
    addNode(node);
  addResult(root["output"]);
}

RestoredPlan::Places SubplanRestorer::locate(const NormalGrouping &grouping) {
  auto locateAll = [&](ArrayRef<Value> listed, ArrayRef<Value> actual) {
    std::vector<unsigned> places;
    for (Value value : listed)
      places.push_back(llvm::find(actual, value) - actual.begin());
    root.expect(std::ranges::is_permutation(listed, actual),
                "each key and fold once");
    return places;
  };
  return {locateAll(getAll(root["keys"]), grouping.keys),
          locateAll(getAll(root["folds"]), grouping.getStates())};
}

static RestoredPlan restoreGraph(JsonReader root) {
  PlanModule module;
  auto b = ImplicitLocOpBuilder::atBlockEnd(module.getModule().getLoc(),
                                            module.getModule().getBody());
  auto plan = b.create<PlanOp>("state");
  b.setInsertionPointToStart(plan.getBody());
  std::vector<std::string> names = root["tables"].getTexts();
  root.expect(!names.empty() && names.size() <= kMaxArguments, "some tables");
  SmallVector<Value> tables;
  for (const std::string &name : names)
    tables.push_back(plan.addArgument(b.getType<TableType>(), name));

  std::deque<SubplanRestorer> subplans;
  if (!root.has("subplans")) {
    subplans.emplace_back(module, root, *plan.getBody());
  } else {
    for (JsonReader stored : root["subplans"].getArray()) {
      auto subplan = b.create<SubplanOp>(stored["name"].getText());
      for (JsonReader table : stored["of"].getArray())
        subplan.addTable(tables[table.getCount(tables.size())]);
      subplans.emplace_back(module, stored, *subplan.getBody());
      tables.push_back(subplan);
    }
    b.create<YieldOp>(tables.back());
  }
  module.verify();

  RestoredPlan restored{AnalyzedPlan::parse(module.print(), "state")};
  root.expect(restored.plan->program.subplans.size() == subplans.size(),
              "no unused subplan");
  root.expect(restored.plan->program.hasState(), "folds of the fact table");
  for (SubplanRestorer &subplan : subplans)
    subplan.rewriteCalls();
  for (auto [subplan, grouping] : llvm::zip_equal(subplans, normalize(plan)))
    restored.places.push_back(subplan.locate(grouping));
  return restored;
}

std::shared_ptr<const RestoredPlan>
segfold::restorePlan(const json::Value &stored, std::string_view subject) {
  static auto *cache = new Cache<const RestoredPlan>(64);
  return cache->get(llvm::formatv("{0}", stored).str(), [&] {
    try {
      return std::make_shared<const RestoredPlan>(
          restoreGraph(JsonReader(stored, subject, "plan")));
    } catch (const Error &error) {
      if (error.code() == ErrorCode::Corrupt)
        throw;
      fail(ErrorCode::Corrupt, "{0} is damaged: its plan is invalid: {1}",
           subject, error.what());
    }
  });
}
