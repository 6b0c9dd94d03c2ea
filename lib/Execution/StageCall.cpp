// Calls a compiled stage on one batch after another.

#include "Execution/StageCall.h"

#include "Support/Fail.h"

#include <arrow/buffer.h>

using namespace segfold;

/// Unoptimized code folds this many rows in a small part of the time that it
/// saves the compiler.
constexpr int64_t kUnoptimizedRows = 2048;

StageCall::StageCall(const Execution &execution, unsigned stage)
    : execution(execution), stage(stage) {}

/// Returns a narrower storage that holds wide integers, if there is one.
static Storage measure(const Values &values) {
  unsigned bits = values.getLane().storage.bits;
  if (!values.hasIntegers() || bits < 32)
    return {};
  // A range that reaches below 0 gets a signed storage, which any later and
  // wider one includes.
  Storage fits = values.getRange().join({-1, 0}).getStorage();
  return fits.bits < bits ? fits : Storage();
}

static InputShape getShape(const Column &column, Stage::Need need) {
  const Values::Lane &lane = column.values->getLane();
  InputShape shape{.nullValues = lane.validity != nullptr};
  if (need != Stage::Need::Validity)
    shape.values = lane.storage;
  if (need == Stage::Need::Range)
    shape.fits = measure(*column.values);
  if (!column.codes.empty()) {
    shape.codes = column.codes[0]->getLane().storage;
    shape.nullCodes = column.codes[0]->getLane().validity;
  }
  return shape;
}

static void widenInput(InputShape &shape, const InputShape &earlier) {
  if (shape.values != earlier.values || shape.codes != earlier.codes)
    return;
  shape.nullValues |= earlier.nullValues;
  shape.nullCodes |= earlier.nullCodes;
  if (shape.fits && (!earlier.fits || earlier.fits.bits > shape.fits.bits))
    shape.fits = earlier.fits;
}

void StageCall::selectKernel(Shape needed) {
  if (shape)
    for (auto [input, earlier] : llvm::zip(needed.inputs, shape->inputs))
      widenInput(input, earlier);
  if (needed == shape)
    return;
  code = execution.compile(needed, kernel);
  shape = std::move(needed);
}

void StageCall::addValidity(const Values &values) {
  const uint8_t *validity = values.getLane().validity;
  if (!validity) {
    BufferPtr &ones =
        allValid.emplace_back(allocateBits(values.getLength(), execution.pool));
    std::fill_n(ones->mutable_data(), ones->size(), 0xFF);
    validity = ones->data();
  }
  addBuffer(validity, values.getLength());
}

void StageCall::begin(int64_t rows, llvm::ArrayRef<Input> inputs,
                      const Groups *groups, unsigned groupClass) {
  frame.clear();
  columns.clear();
  allValid.clear();
  collapsers.resize(inputs.size());
  rowsSeen += rows;
  Shape needed{stage, groupClass, {}, rowsSeen <= kUnoptimizedRows};
  for (auto [input, collapse] : llvm::zip_equal(inputs, collapsers)) {
    columns.push_back(collapse(input.column, execution.pool));
    needed.inputs.push_back(getShape(columns.back(), input.need));
  }
  selectKernel(needed);

  if (groups)
    addBuffer(groups->records->data(), groups->count);
  auto addValues = [&](const Values &values) {
    addBuffer(values.getLane().values, values.getLength());
  };
  for (auto [column, input] : llvm::zip_equal(columns, shape->inputs)) {
    if (input.codes)
      addValues(*column.codes[0]);
    if (input.nullCodes)
      addValidity(*column.codes[0]);
    if (input.values)
      addValues(*column.values);
    if (input.nullValues)
      addValidity(*column.values);
  }
}

void StageCall::finish() {
  const std::vector<std::string> &checks =
      execution.program.stages[stage].checks;
  llvm::SmallVector<uint64_t> counts(checks.size());
  for (uint64_t &count : counts)
    addBuffer(&count, 1);
  kernel(frame.data());
  for (auto [count, expression] : llvm::zip_equal(counts, checks))
    if (count)
      failOverflow(expression);
}

void segfold::failOverflow(const std::string &expression) {
  fail(ErrorCode::Overflow, "overflow in {0}: a value does not fit its type",
       expression);
}
