// Makes a raw plan's arguments from columns of files, and from parameters.

#include "Columns/ArrowErrors.h"
#include "Columns/Rows.h"
#include "Execution/ReadTable.h"
#include "JIT/Signature.h"
#include "RawRun.h"
#include "Support/Fail.h"
#include "Support/Names.h"

#include <arrow/api.h>

using namespace segfold;
using namespace segfold::cli;

using llvm::StringRef;

ColumnType cli::getColumnType(ValueType type) {
  using enum ColumnType::Kind;
  if (type == ValueType::Mask)
    return {Bool};
  return {type <= ValueType::SI64   ? Int
          : type <= ValueType::UI64 ? UInt
                                    : Float,
          8 * getInfo(type).bytes};
}

namespace {
/// The tables that lanes may come from.
class LaneTables {
public:
  LaneTables(const Kernel &kernel, const Tables &tables,
             const Parameters &parameters, Workspace &workspace);

  /// Returns the column of a lane or a mask, in the plain layout.
  Data read(const Port &port) const;

private:
  /// Returns the table's name, which may be empty, and the column's.
  std::pair<std::string, std::string> getSource(const Port &port) const;

  const Parameters &parameters;
  Workspace &workspace;
  std::map<std::string, Snapshot> snapshots;
  /// They help to find the header of a text file.
  std::vector<std::string> wanted;
};
} // namespace

LaneTables::LaneTables(const Kernel &kernel, const Tables &tables,
                       const Parameters &parameters, Workspace &workspace)
    : parameters(parameters), workspace(workspace) {
  for (const auto &[name, table] : tables)
    snapshots[name] = Table::Impl::takeSnapshot(table, workspace.options);
  for (const Port &port : kernel.getArguments())
    if (getInfo(port.type).bytes)
      wanted.push_back(getSource(port).second);
}

std::pair<std::string, std::string>
LaneTables::getSource(const Port &port) const {
  auto given = parameters.find(port.name);
  StringRef name = given == parameters.end() ? port.name : given->second.value;
  if (auto [table, column] = name.split('.');
      !column.empty() && snapshots.contains(table.str()))
    return {table.str(), column.str()};
  return {"", name.str()};
}

Data LaneTables::read(const Port &port) const {
  auto [wantedTable, column] = getSource(port);
  std::vector<std::string> holders, all;
  for (const auto &[name, table] : snapshots) {
    if (!wantedTable.empty() && name != wantedTable)
      continue;
    std::vector<std::string> names =
        table
            .getSchema({wanted, nullptr, &workspace.options, /*mayGuess=*/true})
            ->field_names();
    if (!findName(names, column).empty())
      holders.push_back(name);
    llvm::append_range(all, names);
  }
  if (holders.empty())
    fail(ErrorCode::NotFound,
         "expected a --table with a column '{0}', or --param {1}=COLUMN{2}",
         column, port.name, all.empty() ? "" : suggestName(all, column));
  if (holders.size() > 1)
    fail(ErrorCode::InvalidArgument,
         "the tables '{0}' and '{1}' both have a column '{2}'; choose one, as "
         "in --param {3}={0}.{2}",
         holders[0], holders[1], column, port.name);

  LoadedTable loaded =
      loadTable(snapshots.at(holders[0]), holders[0],
                {{column, getColumnType(port.type)}}, workspace);
  Data data = makePlain(loaded.rows.columns[0], getPool(workspace.options));
  if (int64_t nulls = data->GetNullCount())
    fail(ErrorCode::TypeMismatch,
         "expected no nulls in a raw plan's argument '{0}', but the column "
         "'{1}' of '{2}' has {3}",
         port.name, column, holders[0], nulls);
  return data;
}

uint64_t cli::countBytes(const Port &port, uint64_t size) {
  if (port.type == ValueType::Mask)
    return llvm::divideCeil(size, 64) * 8;
  return llvm::SaturatingMultiply<uint64_t>(
      size, port.stride ? port.stride : getInfo(port.type).bytes);
}

BufferPtr RawArguments::allocate(const Port &port, uint64_t size) {
  uint64_t own = countBytes(port, size);
  bytes = llvm::SaturatingAdd(bytes, own);
  if (bytes > getJoinedTableBytes(workspace))
    fail(ErrorCode::Limit,
         "a raw plan has all its lanes and outputs in memory, and with '{0}' "
         "they need more than the budget of {1} MiB",
         port.name, workspace.getBudget() >> 20);
  return buffers.emplace_back(
      allocateBits(static_cast<int64_t>(8 * own), getPool(workspace.options)));
}

Argument RawArguments::layOut(const Port &port,
                              const arrow::ArrayData &column) {
  uint8_t *into = allocate(port, column.length)->mutable_data();
  size_t width = getInfo(port.type).bytes,
         step = port.stride ? port.stride : width;
  for (int64_t row = 0; row < column.length; ++row) {
    const uint8_t *from = column.buffers[1]->data();
    if (port.type == ValueType::Mask)
      arrow::bit_util::SetBitTo(
          into, row, arrow::bit_util::GetBit(from, column.offset + row));
    else
      std::memcpy(into + row * step, from + (column.offset + row) * width,
                  width);
  }
  Argument lane(port.type, into, column.length);
  lane.stride = port.stride;
  return lane;
}

static Argument readNumber(const Port &port, const Parameters &parameters) {
  auto given = parameters.find(port.name);
  if (given == parameters.end())
    fail(ErrorCode::InvalidArgument, "expected --param {0}=NUMBER", port.name);
  StringRef text = StringRef(given->second.value).trim();
  text.consume_front("+");
  if (int64_t integer = 0;
      port.type == ValueType::Number && !text.getAsInteger(10, integer))
    return integer;
  if (double real = 0; port.type == ValueType::Real && !text.getAsDouble(real))
    return real;
  fail(ErrorCode::TypeMismatch, "expected {0} for argument '{1}', got '{2}'",
       getInfo(port.type).description, port.name, given->second.value);
}

RawArguments::RawArguments(const Kernel &kernel, const Tables &tables,
                           const Parameters &parameters,
                           std::optional<Extent> given, Workspace &workspace)
    : workspace(workspace) {
  std::vector<std::string> names;
  for (const Port &port : kernel.getArguments()) {
    if (port.slotWords)
      fail(ErrorCode::Unsupported,
           "no file gives a state, such as argument '{0}'; run this plan from "
           "Python, C or C++",
           port.name);
    if (port.type != ValueType::Extent)
      names.push_back(port.name);
  }
  for (const std::string &name : llvm::make_first_range(parameters))
    if (!llvm::is_contained(names, name))
      fail(ErrorCode::NotFound, "the plan has no lane or number '{0}'{1}", name,
           suggestName(names, name));

  LaneTables lanes(kernel, tables, parameters, workspace);
  std::optional<uint64_t> length;
  for (const Port &port : kernel.getArguments()) {
    list.push_back(port.type == ValueType::Extent ? Extent()
                   : getInfo(port.type).bytes ? layOut(port, *lanes.read(port))
                                              : readNumber(port, parameters));
    if (port.isByRow && !length)
      length = list.back().size;
  }
  if (!length && !given)
    fail(ErrorCode::InvalidArgument,
         "the plan reads no lane row by row, so it needs --extent");
  extent = given.value_or(Extent{0, length.value_or(0)});
  rows = length.value_or(extent.hi);
  for (Argument &argument : list)
    if (argument.type == ValueType::Extent)
      argument = extent;
}
