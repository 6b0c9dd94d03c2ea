// Prints the ops that a host builds as the text of a raw plan.

#include "segfold/PlanBuilder.h"

#include "Program/FoldKinds.h"
#include "Support/Fail.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <cmath>
#include <vector>

using namespace segfold;
using llvm::formatv;

//===----------------------------------------------------------------------===//
// Spellings
//===----------------------------------------------------------------------===//

constexpr const char *kAddressType = "!fold.address";

template <typename Entry, size_t N, typename Enum>
static Entry lookUp(const std::array<Entry, N> &entries, Enum value,
                    const char *what) {
  auto index = static_cast<size_t>(value);
  if (index >= N)
    fail(ErrorCode::InvalidArgument, "expected a {0}, got the number {1}", what,
         static_cast<int>(value));
  return entries[index];
}

static const char *spell(PlanBuilder::Kind kind) {
  return lookUp(kFoldKinds, kind, "fold kind").name.data();
}

static const char *spell(PlanBuilder::Predicate predicate) {
  return lookUp(std::array{"eq", "ne", "lt", "le", "gt", "ge"}, predicate,
                "predicate");
}

static const char *spellElement(ValueType type) {
  return lookUp(std::array{"si8", "si16", "si32", "si64", "ui8", "ui16", "ui32",
                           "ui64", "f32", "f64", "i1"},
                type, "lane's element type");
}

static std::string spellType(ValueType type) {
  switch (type) {
  case ValueType::Mask:
    return "!fold.mask";
  case ValueType::Extent:
    return "!fold.extent";
  case ValueType::Number:
    return "i64";
  case ValueType::Real:
    return "f64";
  default:
    return formatv("!fold.lane<{0}>", spellElement(type));
  }
}

static std::string spellState(PlanBuilder::Kind kind,
                              llvm::ArrayRef<ValueType> elements) {
  std::string type = std::string("!fold.state<") + spell(kind);
  for (ValueType element : elements)
    type += std::string(", ") + spellElement(element);
  return type + ">";
}

/// Returns a literal that parses back to exactly `value`.
static std::string spellFloat(ValueType type, double value) {
  // The parser has no decimal form for NaN, the infinities or subnormals.
  if (value != 0 && !std::isnormal(value))
    return "0x" + llvm::utohexstr(
                      type == ValueType::F32
                          ? std::bit_cast<uint32_t>(static_cast<float>(value))
                          : std::bit_cast<uint64_t>(value));
  std::array<char, 32> digits{};
  std::string text(digits.data(),
                   std::to_chars(digits.begin(), digits.end(), value).ptr);
  // Without a point it would be read as an integer.
  if (text.find('.') == std::string::npos)
    text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

static std::string quote(std::string_view name) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::printEscapedString(name, stream);
  return '"' + text + '"';
}

//===----------------------------------------------------------------------===//
// The plan so far
//===----------------------------------------------------------------------===//

struct PlanBuilder::Impl {
  struct Value {
    std::string name;
    std::string type;
    /// For a lane or a mask, what it holds.
    ValueType element;
  };

  const Value &get(Handle handle) const {
    if (handle.builder != id)
      fail(ErrorCode::InvalidArgument,
           "expected a handle from the builder of plan {0}, got one from "
           "another builder",
           symbol);
    return values[handle.index];
  }

  /// Lists one field of each value, with commas.
  std::string list(llvm::ArrayRef<Handle> handles,
                   std::string Value::*field) const {
    std::vector<std::string> fields;
    for (Handle handle : handles)
      fields.push_back(get(handle).*field);
    return llvm::join(fields, ", ");
  }

  Handle addValue(std::string type, ValueType element) {
    values.push_back(
        {formatv("%{0}", values.size()), std::move(type), element});
    return {id, values.size() - 1};
  }

  Handle addArgument(std::string_view name, const std::string &type,
                     ValueType element = {}, const std::string &clause = "") {
    Handle handle = addValue(type, element);
    // The host's name is only ever a string, so it cannot change the plan.
    arguments.push_back(formatv("{0}: {1}{2} as {3}", get(handle).name, type,
                                clause, quote(name)));
    return handle;
  }

  Handle addOp(const std::string &op, std::string type,
               ValueType element = {}) {
    Handle handle = addValue(std::move(type), element);
    body += formatv("  {0} = fold.{1}\n", get(handle).name, op);
    return handle;
  }

  Handle addColumn(const std::string &op, ValueType element) {
    return addOp(op, spellType(element), element);
  }

  Handle addPair(Handle hi, Handle lo, const std::string &clause) {
    return addOp("pair " + list({hi, lo}, &Value::name) + clause, kAddressType);
  }

  /// Unlike an address, a number is never reused by a later builder.
  uint64_t id;
  std::string symbol;
  std::vector<Value> values;
  std::vector<std::string> arguments;
  std::string body;
  std::vector<Handle> outputs;
};

PlanBuilder::PlanBuilder(std::string_view name)
    : impl(std::make_unique<Impl>()) {
  static std::atomic<uint64_t> builders;
  impl->id = ++builders;
  impl->symbol = quote(name);
}

PlanBuilder::~PlanBuilder() = default;

std::string PlanBuilder::nameOf(Handle handle) const {
  return impl->get(handle).name;
}

std::string PlanBuilder::text() const {
  if (impl->outputs.empty())
    fail(ErrorCode::InvalidPlan, "expected plan {0} to have an output",
         impl->symbol);
  return "fold.plan @" + impl->symbol + "(" +
         llvm::join(impl->arguments, ", ") + ") {\n" + impl->body +
         "  fold.return " + impl->list(impl->outputs, &Impl::Value::name) +
         " : " + impl->list(impl->outputs, &Impl::Value::type) + "\n}\n";
}

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

PlanBuilder::Handle PlanBuilder::addArgument(std::string_view name,
                                             ValueType type) {
  return impl->addArgument(name, spellType(type), type);
}

PlanBuilder::Handle PlanBuilder::addField(std::string_view name, ValueType type,
                                          uint64_t stride) {
  return impl->addArgument(name, spellType(type), type,
                           " stride " + std::to_string(stride));
}

PlanBuilder::Mask PlanBuilder::mask(std::string_view name) {
  return addArgument(name, ValueType::Mask);
}

PlanBuilder::Number PlanBuilder::number(std::string_view name) {
  return addArgument(name, ValueType::Number);
}

PlanBuilder::Real PlanBuilder::real(std::string_view name) {
  return addArgument(name, ValueType::Real);
}

PlanBuilder::Rows PlanBuilder::extent(std::string_view name) {
  return addArgument(name, ValueType::Extent);
}

PlanBuilder::Handle
PlanBuilder::addState(std::string_view name, Kind kind,
                      std::initializer_list<ValueType> elements) {
  return impl->addArgument(name, spellState(kind, elements));
}

//===----------------------------------------------------------------------===//
// Lanes and masks
//===----------------------------------------------------------------------===//

PlanBuilder::Handle PlanBuilder::addInteger(ValueType type, uint64_t bits) {
  if (type == ValueType::Mask)
    return impl->addColumn(bits ? "constant true" : "constant false", type);
  std::string literal = type <= ValueType::SI64
                            ? std::to_string(static_cast<int64_t>(bits))
                            : std::to_string(bits);
  return impl->addColumn(
      formatv("constant {0} : {1}", literal, spellElement(type)), type);
}

PlanBuilder::Handle PlanBuilder::addFloat(ValueType type, double value) {
  return impl->addColumn(formatv("constant {0} : {1}", spellFloat(type, value),
                                 spellElement(type)),
                         type);
}

PlanBuilder::Lane<uint64_t> PlanBuilder::rowNumber() {
  return impl->addColumn("row_number", ValueType::UI64);
}

PlanBuilder::Handle PlanBuilder::addOp(std::string_view op, Handles operands,
                                       ValueType result) {
  return impl->addColumn(formatv("{0} {1} : {2}", op,
                                 impl->list(operands, &Impl::Value::name),
                                 spellType(result)),
                         result);
}

PlanBuilder::Handle PlanBuilder::addGather(Handle source, Handle index) {
  return impl->addColumn(
      formatv("gather {0}[{1}] : {2}", nameOf(source), nameOf(index),
              impl->list({source, index}, &Impl::Value::type)),
      impl->get(source).element);
}

PlanBuilder::Handle PlanBuilder::addCompare(Predicate predicate, Handle lhs,
                                            Handle rhs) {
  return impl->addColumn(formatv("compare {0} {1}, {2} : {3}", spell(predicate),
                                 nameOf(lhs), nameOf(rhs), impl->get(lhs).type),
                         ValueType::Mask);
}

PlanBuilder::Handle PlanBuilder::addConversion(std::string_view op,
                                               Handle input,
                                               std::string_view arrow,
                                               ValueType result) {
  return impl->addColumn(formatv("{0} {1} : {2} {3} {4}", op, nameOf(input),
                                 impl->get(input).type, arrow,
                                 spellType(result)),
                         result);
}

PlanBuilder::Handle PlanBuilder::addIsValid(Handle input) {
  return impl->addColumn(
      formatv("is_valid {0} : {1}", nameOf(input), impl->get(input).type),
      ValueType::Mask);
}

//===----------------------------------------------------------------------===//
// Addresses
//===----------------------------------------------------------------------===//

PlanBuilder::Handle PlanBuilder::addKey(Handle keys,
                                        const std::string &groups) {
  return impl->addOp(formatv("lane {0} groups {1} : {2}", nameOf(keys), groups,
                             impl->get(keys).type),
                     kAddressType);
}

PlanBuilder::Handle PlanBuilder::addVia(Handle index, Handle foreign) {
  return impl->addOp(formatv("via {0}, {1} : {2}", nameOf(index),
                             nameOf(foreign), impl->get(index).type),
                     kAddressType);
}

PlanBuilder::Address PlanBuilder::pair(Address hi, Address lo) {
  return impl->addPair(hi, lo, "");
}

PlanBuilder::Address PlanBuilder::pair(Address hi, Address lo,
                                       uint64_t groups) {
  return impl->addPair(hi, lo, " groups " + std::to_string(groups));
}

PlanBuilder::Address PlanBuilder::pair(Address hi, Address lo, Number groups) {
  return impl->addPair(hi, lo, " groups " + nameOf(groups));
}

//===----------------------------------------------------------------------===//
// States and outputs
//===----------------------------------------------------------------------===//

PlanBuilder::Handle PlanBuilder::addGroup(Kind kind, const Selection &rows,
                                          Handles values) {
  std::string op = std::string("group ") + spell(kind);
  if (!std::empty(values))
    op += " " + impl->list(values, &Impl::Value::name);
  if (rows.by)
    op += " by " + nameOf(*rows.by);
  if (rows.where)
    op += " where " + nameOf(*rows.where);
  op += " over " + nameOf(rows.over);
  if (!std::empty(values))
    op += " : " + impl->list(values, &Impl::Value::type);

  std::vector<ValueType> elements;
  for (Handle value : values)
    elements.push_back(impl->get(value).element);
  return impl->addOp(op, spellState(kind, elements));
}

PlanBuilder::State PlanBuilder::merge(State lhs, State rhs) {
  std::string type = impl->get(lhs).type;
  return impl->addOp(
      formatv("merge {0}, {1} : {2}", nameOf(lhs), nameOf(rhs), type), type);
}

void PlanBuilder::output(State state) {
  impl->get(state);
  impl->outputs.push_back(state);
}

void PlanBuilder::keep(Mask input, Rows over) { addWrite("keep", input, over); }

void PlanBuilder::addWrite(std::string_view op, Handle input, Handle over) {
  std::string type = impl->get(input).type;
  impl->outputs.push_back(impl->addOp(
      formatv("{0} {1} over {2} : {3}", op, nameOf(input), nameOf(over), type),
      "!fold.output<" + type + ">"));
}
