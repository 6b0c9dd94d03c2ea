// Calls a compiled stage on one batch after another.

#include "Execution/StageCall.h"

#include "Columns/Types.h"
#include "Support/Fail.h"

#include <arrow/buffer.h>

using namespace segfold;

/// Unoptimized code folds this many rows in a small part of the time that it
/// saves the compiler.
constexpr int64_t kUnoptimizedRows = 2048;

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

static InputShape getShape(const Column &column, Need need) {
  const Values::Lane &lane = column.values->getLane();
  InputShape shape{.nullValues = lane.validity != nullptr};
  if (need != Need::Validity)
    shape.values = lane.storage;
  if (need == Need::Range)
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

void StageCall::selectKernel(Arguments &arguments, unsigned groupClass) {
  const std::vector<Need> &needs = stage.signature.inputs;
  collapsers.resize(arguments.columns.size());
  Shape needed{groupClass};
  needed.inputs.reserve(arguments.columns.size());
  for (auto [index, column] : llvm::enumerate(arguments.columns)) {
    column = collapsers[index](std::move(column), execution.pool);
    needed.inputs.push_back(
        getShape(column, index < needs.size() ? needs[index] : Need::Values));
  }
  for (auto [input, earlier] : llvm::zip(needed.inputs, shape.inputs))
    widenInput(input, earlier);
  rowsSeen += arguments.rows;
  bool optimizes = rowsSeen > kUnoptimizedRows;
  if (kernel.run && needed == shape && optimizes == isOptimized)
    return;
  kernel = execution.compile(stage, needed, optimizes);
  shape = std::move(needed);
  isOptimized = optimizes;
  entries = layOutFrame(stage.signature, shape);
}

static segfold_rt_slot viewBuffer(const void *data, uint64_t length) {
  return {reinterpret_cast<uintptr_t>(data), length};
}

void StageCall::call(const Arguments &arguments) {
  std::vector<BufferPtr> allValid;
  auto viewValues = [](const Values &values) {
    return viewBuffer(values.getLane().values, values.getLength());
  };
  // An earlier batch's nulls may have put a validity into the shape.
  auto viewValidity = [&](const Values &values) {
    if (const uint8_t *validity = values.getLane().validity)
      return viewBuffer(validity, values.getLength());
    BufferPtr &ones =
        allValid.emplace_back(allocateBits(values.getLength(), execution.pool));
    std::fill_n(ones->mutable_data(), ones->size(), 0xFF);
    return viewBuffer(ones->data(), values.getLength());
  };
  llvm::SmallVector<uint64_t> overflows(stage.checks.size());
  auto fill = [&](FrameEntry entry) -> segfold_rt_slot {
    using Role = FrameEntry::Role;
    unsigned index = entry.index;
    switch (entry.role) {
    case Role::Codes:
      return viewValues(*arguments.columns[index].codes[0]);
    case Role::CodeValidity:
      return viewValidity(*arguments.columns[index].codes[0]);
    case Role::Values:
      return viewValues(*arguments.columns[index].values);
    case Role::Validity:
      return viewValidity(*arguments.columns[index].values);
    case Role::NullCode:
      return {0, arguments.addressing->keys[index].null};
    case Role::Stride:
      return {0, arguments.addressing->keys[index].stride};
    case Role::Origin:
      return {0, arguments.addressing->origin};
    case Role::GroupCount:
      return {0, arguments.groups};
    case Role::Extent:
      return {arguments.extent.lo, arguments.extent.hi};
    case Role::Records:
      return viewBuffer(arguments.records, arguments.groups);
    case Role::OutputValues:
      return viewBuffer(arguments.outputs[index]->buffers[1]->data(),
                        arguments.rows);
    case Role::OutputValidity:
      return viewBuffer(arguments.outputs[index]->buffers[0]->data(),
                        arguments.rows);
    case Role::Overflows:
      return viewBuffer(&overflows[index], 1);
    }
    llvm_unreachable("unknown role");
  };
  frame.clear();
  llvm::transform(entries, std::back_inserter(frame), fill);
  kernel.run(frame.data());
  for (auto [count, expression] : llvm::zip_equal(overflows, stage.checks))
    if (count)
      failOverflow(expression);
}

std::vector<Data> StageCall::run(int64_t rows, ColumnList inputs,
                                 const Groups *groups) {
  Arguments arguments{.rows = rows,
                      .extent = {0, static_cast<uint64_t>(rows)},
                      .columns = std::move(inputs),
                      .records = groups ? groups->records->data() : nullptr,
                      .groups = static_cast<uint64_t>(rows)};
  for (const ColumnType &type : stage.signature.outputs) {
    int64_t bytes = type.getStorage().bits / 8;
    arguments.outputs.push_back(arrow::ArrayData::Make(
        getArrowType(type), rows,
        {allocateBits(rows, execution.pool),
         bytes ? allocateBytes(bytes * rows, execution.pool)
               : allocateBits(rows, execution.pool)}));
  }
  selectKernel(arguments, /*groupClass=*/0);
  call(arguments);
  return std::move(arguments.outputs);
}

void StageCall::scan(int64_t rows, Extent extent, ColumnList inputs,
                     const GroupTable::Addressing &addressing,
                     GroupTable &table) {
  for (const GroupTable::Addressing::Key &key : addressing.keys)
    inputs.push_back(key.column);
  Arguments arguments{.rows = rows,
                      .extent = extent,
                      .columns = std::move(inputs),
                      .records = table.getRecords(),
                      .groups = table.getCapacity(),
                      .addressing = &addressing};
  selectKernel(arguments, table.getGroupClass());
  call(arguments);
}

void segfold::failOverflow(const std::string &expression) {
  fail(ErrorCode::Overflow, "overflow in {0}: a value does not fit its type",
       expression);
}
