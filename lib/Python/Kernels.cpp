// The extension's classes for raw plans. The package passes addresses, and
// keeps their arrays alive.

#include "Python/Kernels.h"

#include "JIT/KernelImpl.h"
#include "JIT/RawCompiler.h"
#include "Python/Interpreter.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

using namespace segfold;

namespace nb = nanobind;

/// A type, an address or an extent's start, a size, and a stride.
using RawBuffer = std::tuple<int, uint64_t, uint64_t, uint64_t>;
using RawBuffers = std::vector<RawBuffer>;

static Argument toArgument(const RawBuffer &buffer) {
  auto [type, first, size, stride] = buffer;
  Argument argument(static_cast<ValueType>(type),
                    reinterpret_cast<void *>(first), size);
  argument.start = first;
  argument.stride = stride;
  return argument;
}

static Output toOutput(const RawBuffer &buffer) {
  auto [type, first, size, stride] = buffer;
  return {static_cast<ValueType>(type), reinterpret_cast<void *>(first), size};
}

static nb::list listPorts(std::span<const Port> ports) {
  nb::list all;
  for (const Port &port : ports)
    all.append(nb::make_tuple(
        python::decodeText(port.name), static_cast<int>(port.type), port.stride,
        port.slotWords, port.isByRow,
        port.finalType ? static_cast<int>(*port.finalType) : -1));
  return all;
}

static Kernel compileRaw(std::string_view text) {
  // It is never destroyed: other threads may still use it while one exits.
  static auto *compiler = new RawCompiler({});
  return compiler->compile({text});
}

void python::defineKernels(nb::module_ &module) {
  nb::call_guard<WithoutGil> released;
  nb::class_<Kernel>(module, "Kernel")
      .def_static("compile", compileRaw, released)
      .def_static(
          "compile_strided",
          [](std::string_view text, const std::vector<int64_t> &strides) {
            return compileRaw(PlanText{text}.withStrides(strides));
          },
          released)
      .def("warnings",
           [](const Kernel &kernel) {
             return Kernel::Impl::of(kernel).warnings;
           })
      .def(
          "arguments",
          [](const Kernel &kernel) { return listPorts(kernel.getArguments()); })
      .def("outputs",
           [](const Kernel &kernel) { return listPorts(kernel.getOutputs()); })
      .def("slot_words", &Kernel::getSlotWords)
      .def(
          "groups",
          [](const Kernel &kernel, size_t output, const RawBuffers &arguments) {
            return kernel.getGroups(output,
                                    llvm::map_to_vector(arguments, toArgument));
          })
      .def(
          "run",
          [](const Kernel &kernel, const RawBuffers &arguments,
             const RawBuffers &outputs) {
            kernel.run(llvm::map_to_vector(arguments, toArgument),
                       llvm::map_to_vector(outputs, toOutput));
          },
          released)
      .def(
          "merge",
          [](const Kernel &kernel, size_t output, RawBuffer into,
             RawBuffer from) {
            Kernel::Impl::of(kernel).merge(output, toOutput(into),
                                           toArgument(from));
          },
          released)
      .def(
          "finalize",
          [](const Kernel &kernel, size_t output, RawBuffer sink,
             RawBuffer values, RawBuffer valid) {
            kernel.finalize(output, toArgument(sink), toOutput(values),
                            toOutput(valid));
          },
          released);
}
