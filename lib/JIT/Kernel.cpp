// Checks a raw call, and then makes it.

#include "JIT/Compiler.h"
#include "JIT/KernelImpl.h"
#include "JIT/Preflight.h"
#include "Support/Fail.h"

#include <alloca.h>

using namespace segfold;

namespace {
struct ThrowingChecker {
  using Word = uint64_t;
  using Slot = segfold_rt_slot;
  using Frame = Slot *;

  static void setSize(Frame frame, size_t index, Word size) {
    frame[index].second = size;
  }
  static Word get(uint64_t constant) { return constant; }
  static int64_t asSigned(Word word) { return static_cast<int64_t>(word); }

  template <typename... Args>
  static void require(bool holds, ErrorCode code, const char *format,
                      const Args &...args) {
    if (!holds)
      fail(code, format, args...);
  }

  template <typename Visit>
  static void forEachEntry(Slot map, Visit visit) {
    llvm::for_each(
        std::span(reinterpret_cast<const uint32_t *>(map.first), map.second),
        visit);
  }

  void addSpan(Slot span) { spans.push_back(span); }
  template <typename Visit>
  void forEachSpan(Visit visit) const {
    llvm::for_each(spans, visit);
  }

  std::vector<Slot> spans;
};

using Checks = Preflight<ThrowingChecker>;
} // namespace

[[noreturn]] static void refuseType(const Signature::Parameter &port,
                                    ValueType type, uint64_t stride) {
  if (type != port.type)
    fail(ErrorCode::TypeMismatch, "expected {0} for {1}, got {2}",
         getInfo(port.type).description, port.subject,
         getInfo(type).description);
  auto describe = [](uint64_t bytes) -> std::string {
    return bytes ? llvm::formatv("a stride of {0} bytes", bytes).str()
                 : "no stride";
  };
  fail(ErrorCode::TypeMismatch, "expected {0} for {1}, got {2}",
       describe(port.stride), port.subject, describe(stride));
}

/// Checks what C's compiler does for an object file: the type.
static segfold_rt_slot pass(const Signature::Parameter &port,
                            const Argument &given) {
  if (given.type != port.type || given.stride != port.stride) [[unlikely]]
    refuseType(port, given.type, given.stride);
  return {given.type == ValueType::Extent
              ? given.start
              : reinterpret_cast<uintptr_t>(given.data),
          given.size};
}

static segfold_rt_slot pass(const Signature::Parameter &port,
                            const Output &given) {
  return pass(port, Argument(given.type, given.data, given.size));
}

//===----------------------------------------------------------------------===//
// Folding
//===----------------------------------------------------------------------===//

Kernel::Impl::Impl(Signature given, std::shared_ptr<const Code> code)
    : signature(std::move(given)), code(code),
      check(code->get<CallCheck *>(kCallCheckName)),
      accumulate(
          code->get<segfold_rt_accumulate_fn>(kCompiledName + ".accumulate")),
      arguments(signature.arguments.begin(), signature.arguments.end()),
      outputs(signature.outputs.begin(), signature.outputs.end()) {
  for (const Signature::Sink &sink : signature.outputs) {
    SinkFunctions &found = functions.emplace_back();
    if (!sink.kind)
      continue;
    std::string index = std::to_string(sink.functions);
    found = {code->get<segfold_rt_seed_fn>(kCompiledName + ".seed." + index),
             code->get<segfold_rt_merge_fn>(kCompiledName + ".merge." + index)};
  }
}

/// Throws the error of a call that the compiled checks have refused.
[[noreturn]] LLVM_ATTRIBUTE_NOINLINE static void
explainRefusal(const Signature &signature, List<Argument> given,
               List<Output> written, bool seeds) {
  if (given.size() != signature.arguments.size() ||
      written.size() != signature.outputs.size())
    fail(ErrorCode::InvalidArgument,
         "expected {0} arguments and {1} outputs, got {2} and {3}",
         signature.arguments.size(), signature.outputs.size(), given.size(),
         written.size());
  std::vector<segfold_rt_slot> frame;
  for (auto [port, argument] : llvm::zip_equal(signature.arguments, given))
    frame.push_back(pass(port, argument));
  for (auto [port, output] : llvm::zip_equal(signature.outputs, written))
    frame.push_back(pass(port, output));
  Checks(signature).checkCall(frame.data(), /*accumulates=*/!seeds);
  fail(ErrorCode::InvalidArgument,
       "the call's arguments changed while they were checked");
}

void Kernel::Impl::call(List<Argument> given, List<Output> written,
                        bool seeds) const {
  // The limits of a plan keep this small.
  auto *frame = static_cast<segfold_rt_slot *>(
      alloca((arguments.size() + outputs.size()) * sizeof(segfold_rt_slot)));
  if (given.size() != arguments.size() || written.size() != outputs.size() ||
      (!seeds && signature.repeatsState) ||
      check(given.data(), written.data(), frame))
    explainRefusal(signature, given, written, seeds);
  for (size_t i = 0; seeds && i < written.size(); ++i)
    if (functions[i].seed)
      functions[i].seed(written[i].data, frame[given.size() + i].second);
  accumulate(frame);
}

void Kernel::run(List<Argument> arguments, List<Output> outputs) const {
  impl->call(arguments, outputs, /*seeds=*/true);
}

void Kernel::accumulate(List<Argument> arguments, List<Output> outputs) const {
  impl->call(arguments, outputs, /*seeds=*/false);
}

//===----------------------------------------------------------------------===//
// Sinks
//===----------------------------------------------------------------------===//

const Signature::Sink &Kernel::Impl::getFold(size_t output) const {
  Checks(signature).checkOutput(output);
  Checks(signature).checkFold(signature.outputs[output]);
  return signature.outputs[output];
}

void Kernel::seed(size_t output, Output sink) const {
  const Signature::Sink &fold = impl->getFold(output);
  segfold_rt_slot slots = pass(fold, sink);
  Checks(impl->signature).checkBuffer(fold, slots);
  impl->functions[output].seed(sink.data, slots.second);
}

void Kernel::Impl::merge(size_t output, Output into, Argument from,
                         std::optional<std::span<const uint32_t>> map) const {
  const Signature::Sink &sink = getFold(output);
  segfold_rt_slot target = pass(sink, into), source = pass(sink, from),
                  entries{};
  if (map)
    entries = {reinterpret_cast<uintptr_t>(map->data()), map->size()};
  Checks(signature).checkMerge(sink, target, source, map ? &entries : nullptr);
  functions[output].merge(into.data, from.data, map ? map->data() : nullptr,
                          source.second);
}

static void requireKey(const Signature::Sink &sink) {
  if (!sink.isKeyed)
    fail(ErrorCode::ExtentUnsupported,
         "expected a keyed fold, but {0} has no key; mergeUnkeyed is for that",
         sink.subject);
}

void Kernel::merge(size_t output, Output into, Argument from) const {
  requireKey(impl->getFold(output));
  impl->merge(output, into, from);
}

void Kernel::merge(size_t output, Output into, Argument from,
                   std::span<const uint32_t> map) const {
  requireKey(impl->getFold(output));
  impl->merge(output, into, from, map);
}

void Kernel::mergeUnkeyed(size_t output, Output into, Argument from) const {
  if (const Signature::Sink &sink = impl->getFold(output); sink.isKeyed)
    fail(ErrorCode::ExtentUnsupported,
         "expected a fold with no key, but {0} has one; merge is for that",
         sink.subject);
  impl->merge(output, into, from);
}

void Kernel::finalize(size_t output, Argument sink, Output values,
                      std::optional<Output> valid) const {
  const Signature::Sink &fold = impl->getFold(output);
  if (!fold.finalType)
    fail(ErrorCode::Unsupported,
         "{0} is of the kind '{1}', which has no one value; read its fields",
         fold.subject, fold.name);
  Checks checks(impl->signature);
  segfold_rt_slot slots = pass(fold, sink);
  checks.checkBuffer(fold, slots);
  auto check = [&](const Signature::Parameter &port, Output given) {
    segfold_rt_slot buffer = pass(port, given);
    checks.checkBuffer(port, buffer);
    checks.checkGroups(port, buffer.second, slots.second);
    checks.checkApart(port, buffer, fold, slots);
    return buffer;
  };
  Signature::Parameter port =
                           Signature::describe(*fold.finalType, "the values"),
                       mask =
                           Signature::describe(ValueType::Mask, "the validity");
  segfold_rt_slot written = check(port, values);
  if (valid)
    checks.checkApart(mask, check(mask, *valid), port, written);
  finalizeSink(fold, sink.data, slots.second, values.data,
               valid ? valid->data : nullptr);
}

//===----------------------------------------------------------------------===//
// The signature
//===----------------------------------------------------------------------===//

std::span<const Port> Kernel::getArguments() const { return impl->arguments; }

std::span<const Port> Kernel::getOutputs() const { return impl->outputs; }

uint64_t Kernel::getGroups(size_t output, List<Argument> arguments) const {
  const Signature &signature = impl->signature;
  const Signature::Sink &sink = impl->getFold(output);
  if (std::optional<uint64_t> groups = sink.getFixedGroups())
    return *groups;
  if (arguments.size() != signature.arguments.size())
    fail(ErrorCode::InvalidArgument,
         "expected {0} arguments, which give the groups of {1}, got {2}",
         signature.arguments.size(), sink.subject, arguments.size());
  auto *frame = static_cast<segfold_rt_slot *>(
      alloca(arguments.size() * sizeof(segfold_rt_slot)));
  for (size_t i = 0; i < arguments.size(); ++i)
    frame[i] = pass(signature.arguments[i], arguments[i]);
  if (!sink.folds.empty())
    return Checks(signature).countGroups(sink.folds[0], frame);
  unsigned state = sink.states[0];
  Checks(signature).checkBuffer(signature.arguments[state], frame[state]);
  return frame[state].second;
}

size_t Kernel::getSlotWords(size_t output) const {
  return impl->getFold(output).slotWords;
}
