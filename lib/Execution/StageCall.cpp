// Calls a compiled stage on one batch after another.

#include "Execution/StageCall.h"

#include "Columns/Types.h"
#include "Support/Fail.h"

#include <arrow/buffer.h>

using namespace segfold;

/// A stage gets so many shapes that fit closely, and more if it has the rows to
/// repay them.
constexpr size_t kCloseShapes = 8;

StageCall::StageCall(const Execution &execution, unsigned stage,
                     const Forecast &forecast)
    : execution(execution), stage(execution.subplan.stages[stage]),
      forecast(forecast), shapes(execution, this->stage) {
  if (!forecast.columns.empty())
    shapes.expect(forecast.columns);
}

StageCall::Variant &StageCall::findVariant(ColumnList &columns,
                                           unsigned groupClass) {
  Shape shape = shapes.layOut(columns, groupClass);
  auto found = std::ranges::find(variants, shape, &Variant::shape);
  if (found != variants.end())
    return *found;
  if (variants.size() + 1 >=
      kCloseShapes + (rowsSeen + forecast.rowsAhead) / TieredCode::kRowsToRepay)
    shapes.widenFully();
  return variants.emplace_back(shape, layOutFrame(stage.signature, shape));
}

void StageCall::selectKernel(Arguments &arguments, unsigned groupClass) {
  Variant &variant = findVariant(arguments.columns, groupClass);
  current = &variant;
  uint64_t rows = arguments.extent.hi - arguments.extent.lo;
  rowsSeen += rows;
  variant.rows += rows;
  if (variant.kernel.tier == Tier::Optimized)
    return;
  Workload work{stage.domain == kGroupDomain ? rows * kRowsPerGroup : rows,
                forecast.rowsAhead, forecast.threads};
  // A shape that came in mid-scan may soon go again.
  if (variants.size() > 1)
    work.rowsAhead = std::min(work.rowsAhead, 8 * variant.rows * work.threads);
  variant.kernel = execution.compile(stage, variant.shape, work);
}

static segfold_rt_slot viewBuffer(const void *data, uint64_t length) {
  return {reinterpret_cast<uintptr_t>(data), length};
}

void StageCall::fillFrame(Arguments &arguments) {
  auto viewValues = [](const Values &values) {
    return viewBuffer(values.getLane().values, values.getLength());
  };
  // An earlier batch's nulls may have put a validity into the shape.
  auto viewValidity = [&](const Values &values) {
    if (const uint8_t *validity = values.getLane().validity)
      return viewBuffer(validity, values.getLength());
    BufferPtr &ones = arguments.allValid.emplace_back(
        allocateBits(values.getLength(), execution.pool));
    std::fill_n(ones->mutable_data(), ones->size(), 0xFF);
    return viewBuffer(ones->data(), values.getLength());
  };
  arguments.overflows.resize(stage.checks.size());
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
    case Role::Literal:
      return {0, static_cast<uint64_t>(stage.literals[index].value)};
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
      return viewBuffer(&arguments.overflows[index], 1);
    }
    llvm_unreachable("unknown role");
  };
  frame.clear();
  llvm::transform(current->entries, std::back_inserter(frame), fill);
}

void StageCall::checkOverflows(const Arguments &arguments) const {
  for (auto [count, message] :
       llvm::zip_equal(arguments.overflows, stage.checks))
    if (count)
      throw Error(ErrorCode::Overflow, message);
}

void StageCall::call(Arguments &arguments) {
  fillFrame(arguments);
  current->kernel.run(frame.data());
  checkOverflows(arguments);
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
                     Collector &table) {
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

void StageCall::scanRuns(int64_t rows, Extent extent, ColumnList inputs,
                         const KeyRuns &runs, llvm::ArrayRef<uint32_t> groups,
                         Collector &table) {
  Arguments arguments{
      .rows = rows, .extent = extent, .columns = std::move(inputs)};
  selectKernel(arguments, /*groupClass=*/0);
  fillFrame(arguments);
  const std::vector<FrameEntry> &entries = current->entries;
  auto getSlot = [&](FrameEntry::Role role) -> segfold_rt_slot & {
    return frame[std::ranges::find(entries, role, &FrameEntry::role) -
                 entries.begin()];
  };
  segfold_rt_slot &folded = getSlot(FrameEntry::Role::Extent);
  segfold_rt_slot &record = getSlot(FrameEntry::Role::Records);
  const auto *records = static_cast<const uint8_t *>(table.getRecords());
  uint64_t recordBytes = execution.subplan.grouping->recordBytes;
  for (auto [run, group] : llvm::enumerate(groups)) {
    uint64_t lo = std::max<uint64_t>(runs.getStart(run), extent.lo);
    uint64_t hi = std::min<uint64_t>(runs.getEnd(run), extent.hi);
    if (lo >= hi)
      continue;
    folded = {lo, hi};
    record = viewBuffer(records + group * recordBytes, 1);
    current->kernel.run(frame.data());
  }
  checkOverflows(arguments);
}
