// Applies a function to columns, once for each label where they have codes.

#include "Functions/ColumnFunction.h"

#include "Columns/ArrowErrors.h"

#include <arrow/api.h>

using namespace segfold;

/// Labels repay their codes if each stands for so many rows.
constexpr int64_t kRowsPerLabel = 4;

static std::vector<ValuesPtr> getLabels(llvm::ArrayRef<Column> columns) {
  std::vector<ValuesPtr> labels;
  for (const Column &column : columns)
    labels.push_back(column.values);
  return labels;
}

/// Returns the numbers as codes, of which `kNoPosition` is null.
static ValuesPtr makeCodes(PooledArray<uint32_t> &numbers,
                           arrow::MemoryPool *pool) {
  auto rows = static_cast<int64_t>(numbers.size());
  BufferPtr validity;
  if (llvm::is_contained(numbers, kNoPosition)) {
    validity = generateBits(
        rows, pool, [&](size_t i) { return numbers[i] != kNoPosition; });
    std::ranges::replace(numbers, kNoPosition, 0);
  }
  return std::make_shared<Values>(
      arrow::ArrayData::Make(arrow::uint32(), rows, {validity, numbers.buffer}),
      pool);
}

/// The columns of one joined table share its link, and functions of one column
/// share its codes.
ColumnFunction::Codes
ColumnFunction::takeSharedCodes(std::vector<Column> &operands) const {
  llvm::SmallVector<Column *> varying;
  for (auto [index, operand] : llvm::enumerate(operands))
    if (varies(index))
      varying.push_back(&operand);
  Codes shared;
  auto isShared = [&](const Column *column) {
    return !column->codes.empty() && column->codes[0] == varying[0]->codes[0];
  };
  while (
      llvm::all_of(varying, isShared) &&
      (call.function->keepsNulls() || !varying[0]->codes[0]->getValidity())) {
    shared.push_back(varying[0]->codes[0]);
    for (Column *column : varying)
      column->codes.erase(column->codes.begin());
  }
  return shared;
}

ValuesPtr ColumnFunction::applyToPlain(llvm::ArrayRef<Column> operands,
                                       int64_t rows) const {
  std::vector<ValuesPtr> arrays;
  for (const Column &operand : operands)
    arrays.push_back(
        operand.codes.empty()
            ? operand.values
            : std::make_shared<Values>(makePlain(operand, pool), pool));
  return std::make_shared<Values>(function({call, arrays, rows, pool}), pool);
}

/// Computes each combination of the operands' labels, if those are few. A null
/// code counts as one more label.
std::optional<Column>
ColumnFunction::applyToCombinations(llvm::ArrayRef<Column> operands,
                                    int64_t rows) {
  int64_t combinations = 1;
  for (auto [index, operand] : llvm::enumerate(operands))
    if (varies(index) && (combinations *= operand.values->getLength() + 1) >
                             rows / kRowsPerLabel)
      return std::nullopt;
  if (combinations == 1)
    return std::nullopt;

  auto combine = [&] {
    std::vector<Column> spread = operands;
    int64_t stride = combinations;
    for (auto [index, operand] : llvm::enumerate(spread)) {
      if (!varies(index))
        continue;
      int64_t null = operand.values->getLength();
      stride /= null + 1;
      PooledArray<uint32_t> numbers(combinations, pool);
      for (int64_t i = 0; i < combinations; ++i) {
        int64_t label = i / stride % (null + 1);
        numbers[i] = label == null ? kNoPosition : label;
      }
      operand.codes = {makeCodes(numbers, pool)};
    }
    return applyToPlain(spread, combinations);
  };
  PooledArray<uint32_t> all = listRows(rows, nullptr, pool), codes(rows, pool);
  std::ranges::fill(codes, 0);
  for (auto [index, operand] : llvm::enumerate(operands)) {
    if (!varies(index))
      continue;
    Positions positions(operand, all, pool);
    auto null = static_cast<uint32_t>(operand.values->getLength());
    for (int64_t row = 0; row < rows; ++row)
      codes[row] =
          codes[row] * (null + 1) + std::min(positions.numbers[row], null);
  }
  return Column{labels.get(getLabels(operands), combine),
                {viewAsCodes(codes, pool)}};
}

/// Puts the labels of both arms end to end, if they are few, and chooses codes.
std::optional<Column>
ColumnFunction::selectCodes(llvm::ArrayRef<Column> operands, int64_t rows) {
  llvm::ArrayRef<Column> arms = operands.drop_front();
  PooledArray<uint32_t> all = listRows(rows, nullptr, pool), codes(rows, pool);
  if (llvm::any_of(arms, [&](const Column &arm) {
        return arm.values->getLength() > rows / kRowsPerLabel;
      }))
    return std::nullopt;
  auto listCodes = [&](size_t arm, uint32_t first) {
    PooledArray<uint32_t> numbers(rows, pool);
    if (arm == arms.size() || !varies(arm + 1)) {
      std::ranges::fill(numbers, arm == arms.size() ? kNoPosition : first);
      return numbers;
    }
    std::ranges::transform(Positions(arms[arm], all, pool).numbers,
                           numbers.begin(), [&](uint32_t number) {
                             return number == kNoPosition ? number
                                                          : first + number;
                           });
    return numbers;
  };
  PooledArray<uint32_t> ifTrue = listCodes(0, 0),
                        ifFalse = listCodes(1, arms[0].values->getLength());
  Values mask(makePlain(operands[0], pool), pool);
  const Values::Lane &lane = mask.getLane();
  const auto *bits = static_cast<const uint8_t *>(lane.values);
  for (int64_t row = 0; row < rows; ++row) {
    uint32_t isTrue = isSet(lane.validity, row) ? BitReader{bits}[row] : 0;
    codes[row] = ifFalse[row] ^ ((ifTrue[row] ^ ifFalse[row]) & -isTrue);
  }

  auto join = [&] {
    arrow::ArrayVector arrays;
    for (const Column &arm : arms)
      arrays.push_back(arrow::MakeArray(makePlain({arm.values}, pool)));
    return std::make_shared<Values>(
        check(arrow::Concatenate(arrays, pool))->data(), pool);
  };
  return Column{labels.get(getLabels(arms), join), {makeCodes(codes, pool)}};
}

Column ColumnFunction::applyToRows(llvm::ArrayRef<Column> operands,
                                   int64_t rows) {
  std::optional<Column> coded =
      call.function->nulls == NullRule::Chosen && varies(0)
          ? selectCodes(operands, rows)
          : applyToCombinations(operands, rows);
  return coded ? *coded : Column{applyToPlain(operands, rows)};
}

Column ColumnFunction::apply(std::vector<Column> operands) {
  size_t first = 0;
  while (first < operands.size() && !varies(first))
    ++first;
  bool isConstant = first == operands.size();
  Codes shared = isConstant ? operands[0].codes : takeSharedCodes(operands);
  int64_t rows = isConstant ? 1 : operands[first].getRows()->getLength();
  for (auto [index, operand] : llvm::enumerate(operands))
    if (!varies(index))
      operand.codes.clear();
  Column result =
      results.get(operands, [&] { return applyToRows(operands, rows); });
  result.codes.insert(result.codes.begin(), shared.begin(), shared.end());
  return result;
}
