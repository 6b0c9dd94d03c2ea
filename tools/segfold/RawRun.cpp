// Runs a raw plan, and makes a table of its outputs.

#include "RawRun.h"

#include "Columns/Types.h"
#include "JIT/KernelImpl.h"
#include "TextFormats.h"

#include <arrow/api.h>

#include <numeric>

using namespace segfold;
using namespace segfold::cli;

namespace {
/// Makes the columns, all of one length.
class OutputTable {
public:
  OutputTable(RawArguments &memory, uint64_t length)
      : memory(memory), length(length) {}

  /// Adds a column of nulls, and returns the first `size` of its values and of
  /// its validity.
  std::pair<Output, Output> addColumn(std::string name, ValueType type,
                                      uint64_t size);
  /// Likewise, but the rows of `valid` are not null, and it returns only the
  /// values.
  Output addValidColumn(const std::string &name, ValueType type, Extent valid,
                        uint64_t size);
  HeldTable finish(Workspace &workspace);

private:
  RawArguments &memory;
  uint64_t length;
  llvm::StringSet<> names;
  arrow::FieldVector fields;
  arrow::ArrayDataVector columns;
};
} // namespace

std::pair<Output, Output>
OutputTable::addColumn(std::string name, ValueType type, uint64_t size) {
  fields.push_back(arrow::field(takeUniqueName(name, names),
                                getArrowType(getColumnType(type))));
  BufferPtr values = memory.allocate({name, type}, length);
  BufferPtr valid = memory.allocate({name, ValueType::Mask}, length);
  columns.push_back(arrow::ArrayData::Make(
      fields.back()->type(), static_cast<int64_t>(length), {valid, values}));
  return {{type, values->mutable_data(), size},
          {ValueType::Mask, valid->mutable_data(), size}};
}

Output OutputTable::addValidColumn(const std::string &name, ValueType type,
                                   Extent valid, uint64_t size) {
  auto [values, mask] = addColumn(name, type, size);
  arrow::bit_util::SetBitsTo(static_cast<uint8_t *>(mask.data),
                             static_cast<int64_t>(valid.lo),
                             static_cast<int64_t>(valid.hi - valid.lo), true);
  return values;
}

HeldTable OutputTable::finish(Workspace &workspace) {
  HeldChunks chunks;
  if (Chunk rows{static_cast<int64_t>(length)}; length) {
    llvm::append_range(rows.columns, columns);
    chunks.emplace_back(rows, workspace);
  }
  return {arrow::schema(fields), chunks};
}

/// Statistics have no one value, so each word of their slots is a column.
static void addWords(OutputTable &table, const Signature::Sink &sink,
                     const Output &slots) {
  uint64_t groups = slots.size / sink.slotWords;
  for (const SlotLayout::Field &field : sink.layout->fields)
    for (unsigned word = 0; word < field.bytes / 8; ++word) {
      bool isReal = sink.kind->encoding == Encoding::Moments && field.offset;
      std::string name = sink.name + "." + field.name;
      Output column = table.addValidColumn(
          field.bytes > 8 ? name + "." + std::to_string(word) : name,
          isReal ? ValueType::F64 : ValueType::SI64, {0, groups}, groups);
      const auto *words =
          static_cast<const int64_t *>(slots.data) + field.offset / 8 + word;
      for (uint64_t group = 0; group < groups; ++group)
        static_cast<int64_t *>(column.data)[group] =
            words[group * sink.slotWords];
    }
}

HeldTable cli::runKernel(const Kernel &kernel, RawArguments &arguments,
                         Workspace &workspace) {
  const std::vector<Signature::Sink> &sinks =
      Kernel::Impl::of(kernel).signature.outputs;
  std::vector<Output> outputs;
  uint64_t length = 0;
  for (auto [index, sink] : llvm::enumerate(sinks)) {
    uint64_t own =
        sink.kind ? kernel.getGroups(index, arguments.list) : arguments.rows;
    uint64_t size = sink.kind ? own * sink.slotWords : own;
    outputs.emplace_back(sink.type,
                         arguments.allocate(sink, size)->mutable_data(), size);
    length = std::max(length, own);
  }
  kernel.run(arguments.list, outputs);

  OutputTable table(arguments, length);
  auto *numbers = static_cast<int64_t *>(
      table.addValidColumn("index", ValueType::SI64, {0, length}, length).data);
  std::iota(numbers, numbers + length, 0);
  for (auto [index, sink, output] : llvm::enumerate(sinks, outputs)) {
    if (sink.finalType) {
      auto [values, valid] = table.addColumn(sink.name, *sink.finalType,
                                             output.size / sink.slotWords);
      kernel.finalize(index, {output.type, output.data, output.size}, values,
                      valid);
    } else if (sink.kind) {
      addWords(table, sink, output);
    } else if (Output column = table.addValidColumn(
                   sink.name, sink.type, arguments.extent, output.size);
               output.size) {
      std::memcpy(column.data, output.data, countBytes(sink, output.size));
    }
  }
  return table.finish(workspace);
}
