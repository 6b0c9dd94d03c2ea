// Measures each batch, and widens the shape in few steps.

#include "Execution/ShapeChooser.h"

using namespace segfold;

ShapeChooser::Input &ShapeChooser::getInput(size_t index) {
  while (inputs.size() <= index)
    inputs.push_back({Expander(execution.level, execution.pool)});
  return inputs[index];
}

void ShapeChooser::expect(llvm::ArrayRef<ColumnForecast> columns) {
  for (auto [index, column] : llvm::enumerate(stage.inputs)) {
    Input &input = getInput(index);
    input.nullRows = columns[column].hasNulls;
    input.range = columns[column].range;
    input.expand.expect(input.range);
  }
}

void ShapeChooser::noteNulls(const ColumnList &columns) {
  bool isNew = false;
  for (auto [input, column] : llvm::zip(inputs, columns)) {
    if (column.getRows()->getLane().validity)
      isNew |= !std::exchange(input.nullRows, true);
    if (!column.codes.empty() && column.values->getLane().validity)
      input.nullLabels = true;
  }
  surprises += isNew && !isFirstBatch;
  isFirstBatch = false;
}

/// Returns a narrower storage that holds a range, if there is one.
static Storage narrow(Storage stored, Range range) {
  // A range that reaches below 0 gets a signed storage, which any later and
  // wider one includes.
  range = range.join({-1, 0});
  if (Storage fits = range.getStorage(); fits.bits < stored.bits)
    return fits;
  // With one bit to spare, as timestamps have, a sum needs no wider lane.
  constexpr int64_t kHalf = int64_t{1} << 62;
  return stored.bits == 64 && range.lo >= -kHalf && range.hi < kHalf
             ? Storage{Storage::Kind::Signed, 63}
             : Storage();
}

InputShape ShapeChooser::describe(Input &input, const Column &column,
                                  Need need) const {
  // Where two columns have had their first nulls late, more will.
  bool nullRows = input.nullRows || surprises >= 2 || isWidest;
  InputShape shape{.nullValues = nullRows};
  if (!column.codes.empty())
    shape = {.codes = column.codes[0]->getLane().storage,
             .nullValues = input.nullLabels,
             .nullCodes = nullRows};
  if (need != Need::Validity)
    shape.values = column.values->getLane().storage;
  if (need == Need::Range && !isWidest && column.values->hasIntegers() &&
      shape.values.bits >= 32) {
    input.range = input.range.join(column.values->getRange());
    shape.fits = narrow(shape.values, input.range);
  }
  return shape;
}

/// A comparison stays in the lanes that its column is loaded in. Arithmetic
/// stays as narrow as the literal's bytes allow.
static Storage getStorage(const Literal &literal, const Shape &shape) {
  using enum Storage::Kind;
  if (literal.use == Literal::Use::Real)
    return {Float, 64};
  if (literal.input) {
    Storage lane = shape.inputs[*literal.input].values;
    if (lane.kind == Signed && lane.bits <= 64 &&
        llvm::isIntN(lane.bits, literal.value))
      return lane;
    if (lane.kind == Unsigned && literal.value >= 0 &&
        llvm::isUIntN(lane.bits, literal.value))
      return lane;
  }
  uint8_t step = literal.use == Literal::Use::Compared ? 32 : 8, bits = step;
  while (!llvm::isIntN(bits, literal.value))
    bits += step;
  return {Signed, bits};
}

Shape ShapeChooser::layOut(ColumnList &columns, unsigned groupClass) {
  const std::vector<Need> &needs = stage.signature.inputs;
  auto getNeed = [&](size_t index) {
    return index < needs.size() ? needs[index] : Need::Values;
  };
  for (auto [index, column] : llvm::enumerate(columns)) {
    Expander &expand = getInput(index).expand;
    bool needsValues = getNeed(index) != Need::Validity;
    if (isWidest && needsValues && index < needs.size())
      column = {std::make_shared<Values>(makePlain(column, execution.pool),
                                         execution.pool)};
    else
      column = expand(std::move(column), needsValues);
  }
  noteNulls(columns);

  Shape shape{groupClass};
  shape.inputs.reserve(columns.size());
  for (auto [index, column] : llvm::enumerate(columns))
    shape.inputs.push_back(describe(inputs[index], column, getNeed(index)));
  for (const Literal &literal : stage.literals)
    shape.literals.push_back(getStorage(literal, shape));
  return shape;
}
