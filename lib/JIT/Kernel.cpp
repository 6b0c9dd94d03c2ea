// Checks a raw call, and then makes it.

#include "JIT/Compiler.h"
#include "JIT/KernelImpl.h"
#include "Support/Fail.h"
#include "llvm/Support/MathExtras.h"

#include <alloca.h>

using namespace segfold;

using Port = Signature::Port;

namespace {
struct TypeInfo {
  const char *name;
  /// Of one value in memory, or of a mask's word.
  unsigned bytes;
};

/// The addresses that a buffer spans.
struct Span {
  uintptr_t begin, end;

  bool overlaps(Span other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
};
} // namespace

static TypeInfo getInfo(ValueType type) {
  static constexpr std::array<TypeInfo, 14> types = {{{"int8 values", 1},
                                                      {"int16 values", 2},
                                                      {"int32 values", 4},
                                                      {"int64 values", 8},
                                                      {"uint8 values", 1},
                                                      {"uint16 values", 2},
                                                      {"uint32 values", 4},
                                                      {"uint64 values", 8},
                                                      {"float values", 4},
                                                      {"double values", 8},
                                                      {"a mask", 8},
                                                      {"an extent", 0},
                                                      {"a number", 0},
                                                      {"an unknown type", 0}}};
  return types[std::min(static_cast<size_t>(type), types.size() - 1)];
}

//===----------------------------------------------------------------------===//
// Preflight
//===----------------------------------------------------------------------===//

template <typename Buffer>
static Span getSpan(const Buffer &buffer) {
  uint64_t values = buffer.type == ValueType::Mask
                        ? llvm::divideCeil(buffer.size, 64)
                        : buffer.size;
  auto begin = reinterpret_cast<uintptr_t>(buffer.data);
  return {begin, begin + values * getInfo(buffer.type).bytes};
}

/// Checks one buffer by itself, and returns its rows or groups.
template <typename Buffer>
static uint64_t checkBuffer(const Port &port, const Buffer &buffer) {
  if (buffer.type != port.type)
    fail(ErrorCode::TypeMismatch, "expected {0} for {1}, got {2}",
         getInfo(port.type).name, port.name, getInfo(buffer.type).name);
  unsigned bytes = getInfo(buffer.type).bytes;
  auto address = reinterpret_cast<uintptr_t>(buffer.data);
  if (bytes && buffer.size &&
      (!address || address & (bytes - 1) || buffer.size >> 60))
    fail(ErrorCode::InvalidArgument,
         "expected memory aligned to {0} bytes for {1}, got {2} values at {3}",
         bytes, port.name, buffer.size, buffer.data);
  if (port.slotWords <= 1)
    return buffer.size;
  if (buffer.size % port.slotWords)
    fail(ErrorCode::LengthMismatch,
         "expected {0} values for each group of {1}, got {2} in all",
         port.slotWords, port.name, buffer.size);
  return buffer.size / port.slotWords;
}

static uint64_t getGroups(const Signature &signature,
                          const Signature::Groups &groups,
                          List<Argument> arguments) {
  uint64_t product = groups.factor;
  for (unsigned index : groups.arguments) {
    product = llvm::SaturatingMultiply(product, arguments[index].size);
    if (!product || product > uint64_t{1} << 32)
      fail(ErrorCode::InvalidArgument,
           "expected from 1 to 2^32 groups in all, but {0} is {1}",
           signature.arguments[index].name,
           static_cast<int64_t>(arguments[index].size));
  }
  return product;
}

static void checkGroups(const Port &sink, uint64_t actual, uint64_t expected) {
  if (actual != expected)
    fail(ErrorCode::LengthMismatch, "expected {0} groups in {1}, got {2}",
         expected, sink.name, actual);
}

static void checkApart(const Port &sink, Span written, Span other) {
  if (written.overlaps(other))
    fail(ErrorCode::InvalidArgument,
         "expected {0} to overlap no other buffer of the call", sink.name);
}

/// Checks a call, and fills its frame.
static void preflight(const Signature &signature, List<Argument> arguments,
                      List<Output> outputs, segfold_rt_slot *frame) {
  const Port *firstByRow = nullptr;
  uint64_t rows = INT64_MAX;
  auto pass = [&](const Port &port, const auto &buffer, segfold_rt_slot &slot) {
    slot = {reinterpret_cast<uintptr_t>(buffer.data),
            checkBuffer(port, buffer)};
    if (!port.isByRow)
      return;
    if (firstByRow && slot.second != rows)
      fail(ErrorCode::LengthMismatch,
           "expected {0} rows in {1}, as in {2}, got {3}", rows, port.name,
           firstByRow->name, slot.second);
    firstByRow = firstByRow ? firstByRow : &port;
    rows = slot.second;
  };
  segfold_rt_slot *sinks = frame + arguments.size();
  for (size_t i = 0; i < arguments.size(); ++i)
    pass(signature.arguments[i], arguments[i], frame[i]);
  for (const Signature::Groups &groups : signature.addresses)
    getGroups(signature, groups, arguments);
  for (size_t i = 0; i < outputs.size(); ++i)
    pass(signature.outputs[i], outputs[i], sinks[i]);

  Extent extent;
  if (std::optional<unsigned> index = signature.extent) {
    extent = {arguments[*index].start, arguments[*index].size};
    frame[*index].first = extent.lo;
  }
  if (extent.lo > extent.hi || extent.hi > std::min(rows, uint64_t{1} << 62))
    fail(ErrorCode::ExtentOutOfRange,
         "expected an extent within {0} rows, got {1} to {2}",
         std::min(rows, uint64_t{1} << 62), extent.lo, extent.hi);

  for (size_t i = 0; i < outputs.size(); ++i) {
    const Signature::Sink &sink = signature.outputs[i];
    for (const Signature::Groups &groups : sink.folds)
      checkGroups(sink, sinks[i].second,
                  getGroups(signature, groups, arguments));
    for (unsigned state : sink.states)
      checkGroups(sink, sinks[i].second, frame[state].second);
    if (extent.hi - extent.lo > sink.maxRows)
      fail(ErrorCode::RowBound, "{0} is exact for up to {1} rows, got {2}",
           sink.name, sink.maxRows, extent.hi - extent.lo);
    Span written = getSpan(outputs[i]);
    for (const Argument &argument : arguments)
      checkApart(sink, written, getSpan(argument));
    for (const Output &earlier : outputs.first(i))
      checkApart(sink, written, getSpan(earlier));
  }
}

static const Signature::Sink &getFold(const Signature &signature,
                                      size_t output) {
  if (output >= signature.outputs.size())
    fail(ErrorCode::InvalidArgument, "expected an output below {0}, got {1}",
         signature.outputs.size(), output);
  const Signature::Sink &sink = signature.outputs[output];
  if (!sink.slotWords)
    fail(ErrorCode::ExtentUnsupported,
         "expected a fold, but {0} is written row by row", sink.name);
  return sink;
}

/// Checks what both kinds of merge need, and returns the two sinks' groups.
static std::pair<uint64_t, uint64_t> checkMerge(const Signature::Sink &sink,
                                                Output into, Argument from) {
  if (!sink.isKeyed)
    fail(ErrorCode::ExtentUnsupported,
         "expected a keyed fold, but {0} has no key", sink.name);
  std::pair groups = {checkBuffer(sink, into), checkBuffer(sink, from)};
  checkApart(sink, getSpan(into), getSpan(from));
  return groups;
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

Kernel::Impl::Impl(Signature signature, std::shared_ptr<const Code> code)
    : signature(std::move(signature)), code(code),
      accumulate(
          code->get<segfold_rt_accumulate_fn>(kCompiledName + ".accumulate")) {
  for (const Signature::Sink &sink : this->signature.outputs) {
    SinkFunctions &found = functions.emplace_back();
    if (!sink.slotWords)
      continue;
    std::string index = std::to_string(sink.functions);
    found = {code->get<segfold_rt_seed_fn>(kCompiledName + ".seed." + index),
             code->get<segfold_rt_merge_fn>(kCompiledName + ".merge." + index)};
  }
}

void Kernel::Impl::call(List<Argument> arguments, List<Output> outputs,
                        bool seeds) const {
  if (arguments.size() != signature.arguments.size() ||
      outputs.size() != signature.outputs.size())
    fail(ErrorCode::InvalidArgument,
         "expected {0} arguments and {1} outputs, got {2} and {3}",
         signature.arguments.size(), signature.outputs.size(), arguments.size(),
         outputs.size());
  // The limits of a plan keep this small.
  auto *frame = static_cast<segfold_rt_slot *>(
      alloca((arguments.size() + outputs.size()) * sizeof(segfold_rt_slot)));
  preflight(signature, arguments, outputs, frame);
  for (size_t i = 0; seeds && i < outputs.size(); ++i)
    if (functions[i].seed)
      functions[i].seed(outputs[i].data, frame[arguments.size() + i].second);
  accumulate(frame);
}

void Kernel::run(List<Argument> arguments, List<Output> outputs) const {
  impl->call(arguments, outputs, /*seeds=*/true);
}

void Kernel::accumulate(List<Argument> arguments, List<Output> outputs) const {
  impl->call(arguments, outputs, /*seeds=*/false);
}

void Kernel::seed(size_t output, Output sink) const {
  uint64_t groups = checkBuffer(getFold(impl->signature, output), sink);
  impl->functions[output].seed(sink.data, groups);
}

void Kernel::merge(size_t output, Output into, Argument from) const {
  const Signature::Sink &sink = getFold(impl->signature, output);
  auto [targets, groups] = checkMerge(sink, into, from);
  checkGroups(sink, groups, targets);
  impl->functions[output].merge(into.data, from.data, nullptr, groups);
}

void Kernel::merge(size_t output, Output into, Argument from,
                   std::span<const uint32_t> map) const {
  const Signature::Sink &sink = getFold(impl->signature, output);
  auto [targets, groups] = checkMerge(sink, into, from);
  if (map.size() != groups)
    fail(ErrorCode::LengthMismatch, "expected a map of {0} groups, got {1}",
         groups, map.size());
  checkApart(sink, getSpan(into), getSpan(Argument(map)));
  for (uint32_t target : map)
    if (target >= targets)
      fail(ErrorCode::InvalidArgument,
           "expected groups below {0} in the map, got {1}", targets, target);
  impl->functions[output].merge(into.data, from.data, map.data(), groups);
}

size_t Kernel::getSlotWords(size_t output) const {
  return getFold(impl->signature, output).slotWords;
}
