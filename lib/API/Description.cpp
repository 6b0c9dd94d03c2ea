// Writes a plan as JSON, and builds it again. Every name here is in users'
// files, so none may change.

#include "API/Description.h"

#include "Dialect/TypeBridge.h"
#include "Planning/Normalize.h"
#include "Planning/PlanModule.h"
#include "Support/Cache.h"
#include "Support/Fail.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

#include <format>

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

namespace json = llvm::json;

/// Each op's name in a description, and in the dialect.
constexpr std::array<std::pair<StringLiteral, StringLiteral>, 23> kOps = {{
    {"column", ColumnOp::getOperationName()},
    {"link", LinkOp::getOperationName()},
    {"gather", GatherOp::getOperationName()},
    {"match", MatchOp::getOperationName()},
    {"calendar", CalendarOp::getOperationName()},
    {"constant", ConstantOp::getOperationName()},
    {"add", AddOp::getOperationName()},
    {"subtract", SubOp::getOperationName()},
    {"multiply", MulOp::getOperationName()},
    {"divide", DivOp::getOperationName()},
    {"remainder", RemOp::getOperationName()},
    {"and", AndOp::getOperationName()},
    {"or", OrOp::getOperationName()},
    {"xor", XorOp::getOperationName()},
    {"not", NotOp::getOperationName()},
    {"compare", CompareOp::getOperationName()},
    {"select", SelectOp::getOperationName()},
    {"cast", CastOp::getOperationName()},
    {"is_valid", IsValidOp::getOperationName()},
    {"null_if", NullIfOp::getOperationName()},
    {"fold", GroupOp::getOperationName()},
    {"finalize", FinalizeOp::getOperationName()},
    {"label", LabelOp::getOperationName()},
}};

//===----------------------------------------------------------------------===//
// Describing
//===----------------------------------------------------------------------===//

static json::Value describeLiteral(Attribute literal) {
  if (auto text = dyn_cast<StringAttr>(literal))
    return toJson(text);
  if (auto real = dyn_cast<FloatAttr>(literal))
    return std::format("{}", real.getValueAsDouble());
  auto integer = cast<IntegerAttr>(literal);
  return llvm::toString(integer.getValue(), 10,
                        integer.getType().isSignedInteger());
}

namespace {
/// Numbers the tables from 0, and then the nodes, each after its operands.
class Describer {
public:
  explicit Describer(PlanOp plan) : plan(plan), half(normalize(plan)) {}
  json::Value describe();

private:
  size_t add(Value value);
  json::Array addAll(ValueRange values) {
    json::Array numbers;
    for (Value value : values)
      numbers.push_back(add(value));
    return numbers;
  }

  PlanOp plan;
  FoldHalf half;
  DenseMap<Value, size_t> numbers;
  json::Array nodes;
};
} // namespace

size_t Describer::add(Value value) {
  if (auto table = dyn_cast<BlockArgument>(value))
    return table.getArgNumber();
  if (auto found = numbers.find(value); found != numbers.end())
    return found->second;
  Operation *op = value.getDefiningOp();
  json::Object node;
  for (auto [frozen, current] : kOps)
    if (op->getName().getStringRef() == current)
      node["op"] = frozen;
  ValueRange operands = op->getOperands();
  TypeSwitch<Operation *>(op)
      .Case([&](ColumnOp op) { node["name"] = toJson(op.getName()); })
      .Case([&](ConstantOp op) {
        node["value"] = describeLiteral(op.getValue());
      })
      .Case([&](CompareOp op) {
        node["test"] = stringifyEnum(op.getPredicate());
      })
      .Case([&](MatchOp op) {
        node["test"] = stringifyEnum(op.getKind());
        node["literals"] =
            json::Array(llvm::map_range(op.getLiterals(), describeLiteral));
      })
      .Case([&](CalendarOp op) {
        node["function"] = stringifyEnum(op.getFunction());
        node["amount"] = op.getAmount();
        node["unit"] = stringifyEnum(op.getUnit());
      })
      .Case([&](GroupOp op) {
        node["kind"] = stringifyEnum(op.getKind());
        if (op.getWhere())
          node["where"] = add(op.getWhere());
        operands = op.getValues();
      })
      .Case([&](LabelOp op) {
        Value key = op.getKey().getDefiningOp<KeyOp>().getInput();
        node["key"] = llvm::find(half.keys, key) - half.keys.begin();
        operands = {};
      });
  node["of"] = addAll(operands);
  if (Type element = getElementType(value))
    node["type"] = toJson(exportType(element).str());
  nodes.push_back(std::move(node));
  return numbers[value] = plan.getNames().size() + nodes.size() - 1;
}

json::Value Describer::describe() {
  auto getNames = [](ArrayAttr names) {
    return json::Array(
        llvm::map_range(names.getAsValueRange<StringAttr>(), toJson));
  };
  json::Object all{{"tables", getNames(plan.getNames())},
                   {"keys", addAll(half.keys)}};
  all["folds"] =
      addAll(SmallVector<Value>(half.folds.begin(), half.folds.end()));

  auto result = cast<ResultOp>(plan.getBody()->getTerminator());
  json::Array order;
  for (auto [i, column] : llvm::enumerate(result.getOrder()))
    order.push_back(
        json::Object{{"by", add(column)},
                     {"descending", result.getDescendingAttr()[i]},
                     {"nulls_first", result.getNullsFirstAttr()[i]}});
  json::Object output{{"names", getNames(result.getNames())},
                      {"columns", addAll(result.getColumns())},
                      {"order", std::move(order)}};
  if (result.getGroups())
    output["groups"] = add(result.getGroups());
  if (result.getHaving())
    output["having"] = add(result.getHaving());
  if (std::optional<uint64_t> limit = result.getLimit())
    output["limit"] = *limit;
  all["output"] = std::move(output);
  all["nodes"] = std::move(nodes);
  return all;
}

std::shared_ptr<const json::Value>
segfold::describePlan(const AnalyzedPlan &plan) {
  static auto *cache = new Cache<const json::Value>(64);
  return cache->get(plan.text, [&] {
    PlanModule module(plan.text);
    return std::make_shared<const json::Value>(
        Describer(module.getPlan()).describe());
  });
}

//===----------------------------------------------------------------------===//
// Restoring
//===----------------------------------------------------------------------===//

namespace {
/// Builds whatever the description says, and leaves the judging to the
/// verifier.
class Restorer {
public:
  Restorer(PlanModule &module, JsonReader root)
      : module(module), root(root),
        b(ImplicitLocOpBuilder::atBlockEnd(module.getModule().getLoc(),
                                           module.getModule().getBody())) {}
  RestoredPlan restore();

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

Attribute Restorer::getLiteral(JsonReader literal, Type element) {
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

Value Restorer::getAddress() {
  if (address)
    return address;
  for (Value column : getAll(root["keys"])) {
    keys.push_back(b.create<KeyOp>(column));
    address = address ? b.create<PairOp>(address, keys.back()) : keys.back();
  }
  return address;
}

void Restorer::addNode(JsonReader node) {
  std::string name = node["op"].getText();
  const auto *known =
      llvm::find_if(kOps, [&](auto op) { return op.first == name; });
  node.expect(known != kOps.end(), "a known op");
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
  if (name == "column") {
    op.addAttribute("name", b.getStringAttr(node["name"].getText()));
  } else if (name == "constant") {
    node.expect(!isBytes(element), "a number");
    op.addAttribute("value", getLiteral(node["value"], element));
  } else if (name == "compare") {
    op.addAttribute("predicate",
                    b.getAttr<PredicateAttr>(getEnum<Predicate>(node["test"])));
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

void Restorer::addResult(JsonReader output) {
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
  std::vector<std::string> names = output["names"].getTexts();
  b.create<ResultOp>(
      getAll(output["columns"]),
      b.getStrArrayAttr(SmallVector<StringRef>(names.begin(), names.end())),
      optional("groups"), optional("having"), order, directions(descending),
      directions(nullsFirst),
      output.has("limit") ? b.getI64IntegerAttr(output["limit"].getInteger())
                          : nullptr);
}

RestoredPlan Restorer::restore() {
  auto plan = b.create<PlanOp>("state");
  b.setInsertionPointToStart(plan.getBody());
  std::vector<std::string> tables = root["tables"].getTexts();
  root.expect(!tables.empty() && tables.size() <= kMaxArguments, "some tables");
  for (const std::string &name : tables)
    values.push_back(plan.addArgument(b.getType<TableType>(), name));
  for (JsonReader node : root["nodes"].getArray())
    addNode(node);
  addResult(root["output"]);
  module.verify();

  RestoredPlan restored{AnalyzedPlan::parse(module.print(), "state")};
  SmallVector<Value> described = getAll(root["keys"]),
                     folds = getAll(root["folds"]);
  FoldHalf half = normalize(plan);
  auto locate = [&](ArrayRef<Value> listed, ArrayRef<Value> actual) {
    std::vector<unsigned> places;
    for (Value value : listed)
      places.push_back(llvm::find(actual, value) - actual.begin());
    root.expect(std::ranges::is_permutation(listed, actual),
                "each key and fold once");
    return places;
  };
  restored.keys = locate(described, half.keys);
  restored.slots =
      locate(folds, SmallVector<Value>(half.folds.begin(), half.folds.end()));
  return restored;
}

std::shared_ptr<const RestoredPlan>
segfold::restorePlan(const json::Value &description, std::string_view subject) {
  static auto *cache = new Cache<const RestoredPlan>(64);
  return cache->get(llvm::formatv("{0}", description).str(), [&] {
    try {
      PlanModule module;
      return std::make_shared<const RestoredPlan>(
          Restorer(module, JsonReader(description, subject, "plan")).restore());
    } catch (const Error &error) {
      if (error.code() == ErrorCode::Corrupt)
        throw;
      fail(ErrorCode::Corrupt, "{0} is damaged: its plan is invalid: {1}",
           subject, error.what());
    }
  });
}
