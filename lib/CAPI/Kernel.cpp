// The C API of raw plans.

#include "segfold-c/Kernel.h"

#include "CAPI/Guard.h"
#include "Support/Fail.h"
#include "segfold/Engine.h"
#include "llvm/ADT/SmallVector.h"

using namespace segfold;
using namespace segfold::capi;

static_assert(SEGFOLD_REAL == static_cast<int>(ValueType::Real));

struct segfold_engine {
  Engine value;
};

struct segfold_kernel {
  Kernel value;
};

static const Kernel &unwrap(const segfold_kernel *kernel) {
  return require(kernel, "the kernel")->value;
}

static Argument unwrap(const segfold_argument &given) {
  if (given.type == SEGFOLD_REAL)
    return *require(static_cast<const double *>(given.data), "a real's data");
  Argument argument(static_cast<ValueType>(given.type), given.data, given.size);
  argument.start = given.start;
  return argument;
}

static Output unwrap(const segfold_output &given) {
  return {static_cast<ValueType>(given.type), given.data, given.size};
}

/// A call with few buffers allocates nothing.
template <typename T>
static auto unwrap(const T *items, size_t count, const char *name) {
  llvm::SmallVector<decltype(unwrap(*items)), 32> list;
  for (const T &item : require(items, count, name))
    list.push_back(unwrap(item));
  return list;
}

/// Hosts need not set `start` for a lane that has no stride.
static auto unwrap(const Kernel &kernel, const segfold_argument *items,
                   size_t count) {
  auto arguments = unwrap(items, count, "the arguments");
  for (auto [argument, port] : llvm::zip(arguments, kernel.getArguments()))
    if (port.stride)
      argument.stride = argument.start;
  return arguments;
}

static segfold_port wrap(std::span<const Port> ports, size_t index,
                         const char *what) {
  if (index >= ports.size())
    fail(ErrorCode::InvalidArgument, "expected an {0} below {1}, got {2}", what,
         ports.size(), index);
  const Port &port = ports[index];
  return {.name = port.name.c_str(),
          .type = static_cast<segfold_type>(port.type),
          .stride = port.stride,
          .slot_words = port.slotWords,
          .is_by_row = port.isByRow,
          .has_final_type = port.finalType.has_value(),
          .final_type =
              static_cast<segfold_type>(port.finalType.value_or(port.type))};
}

segfold_error *segfold_engine_new(const char *cpu, segfold_engine **engine) {
  return create(engine, [&] { return Engine({.cpu = orEmpty(cpu)}); });
}

void segfold_engine_free(segfold_engine *engine) { delete engine; }

segfold_error *segfold_engine_compile(const segfold_engine *engine,
                                      const char *plan,
                                      segfold_kernel **kernel) {
  return create(kernel, [&] {
    return require(engine, "the engine")
        ->value.compile(require(plan, "the plan"));
  });
}

void segfold_kernel_free(segfold_kernel *kernel) { delete kernel; }

segfold_error *segfold_kernel_run(const segfold_kernel *kernel,
                                  const segfold_argument *arguments,
                                  size_t argument_count,
                                  const segfold_output *outputs,
                                  size_t output_count) {
  return guard([&] {
    unwrap(kernel).run(unwrap(unwrap(kernel), arguments, argument_count),
                       unwrap(outputs, output_count, "the outputs"));
  });
}

segfold_error *segfold_kernel_accumulate(const segfold_kernel *kernel,
                                         const segfold_argument *arguments,
                                         size_t argument_count,
                                         const segfold_output *outputs,
                                         size_t output_count) {
  return guard([&] {
    unwrap(kernel).accumulate(unwrap(unwrap(kernel), arguments, argument_count),
                              unwrap(outputs, output_count, "the outputs"));
  });
}

segfold_error *segfold_kernel_seed(const segfold_kernel *kernel, size_t output,
                                   segfold_output sink) {
  return guard([&] { unwrap(kernel).seed(output, unwrap(sink)); });
}

segfold_error *segfold_kernel_merge(const segfold_kernel *kernel, size_t output,
                                    segfold_output into, segfold_argument from,
                                    const uint32_t *map, size_t map_count) {
  return guard([&] {
    if (map || map_count)
      unwrap(kernel).merge(output, unwrap(into), unwrap(from),
                           require(map, map_count, "the map"));
    else
      unwrap(kernel).merge(output, unwrap(into), unwrap(from));
  });
}

segfold_error *segfold_kernel_merge_unkeyed(const segfold_kernel *kernel,
                                            size_t output, segfold_output into,
                                            segfold_argument from) {
  return guard(
      [&] { unwrap(kernel).mergeUnkeyed(output, unwrap(into), unwrap(from)); });
}

segfold_error *segfold_kernel_finalize(const segfold_kernel *kernel,
                                       size_t output, segfold_argument sink,
                                       segfold_output values,
                                       const segfold_output *valid) {
  return guard([&] {
    unwrap(kernel).finalize(output, unwrap(sink), unwrap(values),
                            valid ? std::optional(unwrap(*valid))
                                  : std::nullopt);
  });
}

segfold_error *segfold_kernel_signature(const segfold_kernel *kernel,
                                        size_t *argument_count,
                                        size_t *output_count) {
  return guard([&] {
    require(argument_count, "the count of arguments");
    require(output_count, "the count of outputs");
    *argument_count = unwrap(kernel).getArguments().size();
    *output_count = unwrap(kernel).getOutputs().size();
  });
}

segfold_error *segfold_kernel_argument(const segfold_kernel *kernel,
                                       size_t argument, segfold_port *port) {
  return guard([&] {
    *require(port, "the result") =
        wrap(unwrap(kernel).getArguments(), argument, "argument");
  });
}

segfold_error *segfold_kernel_output(const segfold_kernel *kernel,
                                     size_t output, segfold_port *port) {
  return guard([&] {
    *require(port, "the result") =
        wrap(unwrap(kernel).getOutputs(), output, "output");
  });
}

segfold_error *segfold_kernel_groups(const segfold_kernel *kernel,
                                     size_t output,
                                     const segfold_argument *arguments,
                                     size_t argument_count, uint64_t *groups) {
  return guard([&] {
    *require(groups, "the result") = unwrap(kernel).getGroups(
        output, unwrap(unwrap(kernel), arguments, argument_count));
  });
}

segfold_error *segfold_kernel_slot_words(const segfold_kernel *kernel,
                                         size_t output, size_t *words) {
  return guard([&] {
    *require(words, "the result") = unwrap(kernel).getSlotWords(output);
  });
}
