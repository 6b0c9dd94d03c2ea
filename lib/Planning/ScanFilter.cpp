// Finds what a subplan's filters say of the stored columns.

#include "Planning/ScanFilter.h"

#include "Planning/Literals.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

namespace {
/// What it does not understand lets every row pass.
class FilterReader {
public:
  /// It tests the stored columns, or else those that `link` gathers.
  FilterReader(RunOp run, ArrayRef<unsigned> inputs,
               ArrayRef<RuntimeColumn> columns, std::optional<unsigned> link)
      : run(run), inputs(inputs), columns(columns), link(link) {}

  /// Returns a filter for the rows where `mask` is `wanted`, and so not null.
  RowFilter read(Value mask, bool wanted);
  RowFilter readColumn(unsigned mask, bool wanted) const;

private:
  std::optional<size_t> findTested(unsigned column) const;
  std::optional<size_t> findTested(Value input) const;
  RowFilter readComparison(CompareOp op, bool wanted) const;

  RunOp run;
  ArrayRef<unsigned> inputs;
  ArrayRef<RuntimeColumn> columns;
  std::optional<unsigned> link;
  /// Masks share their operands, so a small plan can spell a huge filter.
  int opsLeft = 1 << 12;
};
} // namespace

static RowFilter testValues(size_t column, const ValueSet &values,
                            bool wanted) {
  return RowFilter({column, wanted ? values : ~values});
}

static std::optional<SortKey> readConstant(Attribute constant) {
  if (!constant)
    return std::nullopt;
  if (auto real = dyn_cast<FloatAttr>(constant))
    return getFloatKey(real.getValueAsDouble());
  APSInt integer = cast<IntegerAttr>(constant).getAPSInt().extend(256);
  // The next integer must be a key too.
  if (!(integer + APSInt(APInt(256, 1), integer.isUnsigned()))
           .isSignedIntN(128))
    return std::nullopt;
  __int128 key;
  std::memcpy(&key, integer.getRawData(), sizeof(key));
  return key;
}

std::optional<size_t> FilterReader::findTested(unsigned index) const {
  const RuntimeColumn &column = columns[index];
  if (!link && column.kind == RuntimeColumn::Kind::Stored)
    return index;
  if (column.kind == RuntimeColumn::Kind::Gather && column.operands[1] == link)
    return column.operands[0];
  return std::nullopt;
}

std::optional<size_t> FilterReader::findTested(Value input) const {
  auto argument = dyn_cast<BlockArgument>(input);
  return argument ? findTested(inputs[argument.getArgNumber()]) : std::nullopt;
}

RowFilter FilterReader::readComparison(CompareOp op, bool wanted) const {
  Value operand = op.getLhs();
  // Floats of either width have the same keys.
  if (auto cast = operand.getDefiningOp<CastOp>();
      cast && getElementType(operand).isF64() &&
      getElementType(cast.getInput()).isF32())
    operand = cast.getInput();
  std::optional<size_t> column = findTested(operand);
  std::optional<SortKey> key =
      column ? readConstant(findConstant(op.getRhs(), run)) : std::nullopt;
  if (!column || !key)
    return {};
  Predicate predicate = op.getPredicate();
  switch (predicate) {
  case Predicate::Eq:
  case Predicate::Ne:
    return testValues(*column, ValueSet::of({*key}),
                      wanted == (predicate == Predicate::Eq));
  case Predicate::Gt:
  case Predicate::Le:
    return testValues(*column, ValueSet::above(*key),
                      wanted == (predicate == Predicate::Gt));
  case Predicate::Ge:
  case Predicate::Lt:
    return testValues(*column, ValueSet::atLeast(*key),
                      wanted == (predicate == Predicate::Ge));
  }
  llvm_unreachable("unknown predicate");
}

static RowFilter readCall(size_t column, const FunctionCall &call,
                          bool wanted) {
  StringRef name = call.function->name;
  if (name == "in") {
    std::vector<SortKey> members;
    for (size_t i = 0; i < call.literals.size(); ++i)
      members.push_back(readSortKey(call.getText(i), call.operands[0].type));
    return testValues(column, ValueSet::of(std::move(members)), wanted);
  }
  if (name == "less")
    return testValues(column, ~ValueSet::atLeast(call.getText(0)), wanted);
  if (name == "greater")
    return testValues(column, ValueSet::above(call.getText(0)), wanted);
  if (name != "like")
    return {};
  StringRef pattern = call.getText(0);
  StringRef prefix = pattern.substr(0, pattern.find_first_of("%_"));
  if (!wanted && pattern.drop_front(prefix.size()) != "%")
    return {};
  return testValues(column, ValueSet::startingWith(prefix.str()), wanted);
}

RowFilter FilterReader::readColumn(unsigned mask, bool wanted) const {
  if (std::optional<size_t> tested = findTested(mask))
    return testValues(*tested, ValueSet::atLeast(1), wanted);
  const RuntimeColumn &column = columns[mask];
  if (column.kind != RuntimeColumn::Kind::Call)
    return {};
  std::optional<size_t> operand = findTested(column.operands[0]);
  return operand ? readCall(*operand, column.call, wanted) : RowFilter();
}

RowFilter FilterReader::read(Value mask, bool wanted) {
  if (!mask || --opsLeft < 0)
    return {};
  if (auto input = dyn_cast<BlockArgument>(mask))
    return readColumn(inputs[input.getArgNumber()], wanted);
  return TypeSwitch<Operation *, RowFilter>(mask.getDefiningOp())
      .Case<AndOp, OrOp>([&](auto op) {
        std::vector sides = {read(op.getLhs(), wanted),
                             read(op.getRhs(), wanted)};
        return isa<AndOp>(op) == wanted ? RowFilter::allOf(std::move(sides))
                                        : RowFilter::anyOf(std::move(sides));
      })
      .Case([&](NotOp op) { return read(op.getInput(), !wanted); })
      .Case([&](NullIfOp op) { return read(op.getInput(), wanted); })
      .Case([&](CompareOp op) { return readComparison(op, wanted); })
      .Case([&](IsValidOp op) {
        std::optional<size_t> column = findTested(op.getInput());
        return column ? RowFilter({.column = *column,
                                   .values = wanted ? ~ValueSet() : ValueSet(),
                                   .acceptsNull = !wanted})
                      : RowFilter();
      })
      .Default([&](Operation *) {
        return RowFilter::constant(!isConstant(mask, !wanted));
      });
}

/// `read` gives the filter on the columns of a link, or on the stored ones.
static void
setFilters(Subplan &subplan,
           function_ref<RowFilter(std::optional<unsigned> link)> read) {
  subplan.filter = read(std::nullopt);
  for (auto [link, column] : llvm::enumerate(subplan.columns)) {
    if (column.kind != RuntimeColumn::Kind::Link || column.domain)
      continue;
    // A row that the index lacks reads as nulls, which must fail as well.
    if (RowFilter filter = read(link);
        !filter.evaluate(std::mem_fn(&RowFilter::Test::acceptsNull)))
      subplan.linkFilters.emplace(link, std::move(filter));
  }
}

void fold::findScanFilters(ArrayRef<Value> masks, RunOp run,
                           ArrayRef<unsigned> inputs, Subplan &subplan) {
  setFilters(subplan, [&](std::optional<unsigned> link) {
    FilterReader reader(run, inputs, subplan.columns, link);
    std::vector<RowFilter> filters;
    for (Value mask : masks)
      filters.push_back(reader.read(mask, true));
    return RowFilter::anyOf(std::move(filters));
  });
}

void fold::findScanFilters(unsigned mask, Subplan &subplan) {
  setFilters(subplan, [&](std::optional<unsigned> link) {
    return FilterReader(nullptr, {}, subplan.columns, link)
        .readColumn(mask, true);
  });
}
