// The C API of raw plans.

#include "segfold-c/Kernel.h"

#include "CAPI/Guard.h"
#include "segfold/Engine.h"
#include "llvm/ADT/SmallVector.h"

using namespace segfold;
using namespace segfold::capi;

static_assert(SEGFOLD_NUMBER == static_cast<int>(ValueType::Number));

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
    unwrap(kernel).run(unwrap(arguments, argument_count, "the arguments"),
                       unwrap(outputs, output_count, "the outputs"));
  });
}

segfold_error *segfold_kernel_accumulate(const segfold_kernel *kernel,
                                         const segfold_argument *arguments,
                                         size_t argument_count,
                                         const segfold_output *outputs,
                                         size_t output_count) {
  return guard([&] {
    unwrap(kernel).accumulate(
        unwrap(arguments, argument_count, "the arguments"),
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

segfold_error *segfold_kernel_slot_words(const segfold_kernel *kernel,
                                         size_t output, size_t *words) {
  return guard([&] {
    *require(words, "the result") = unwrap(kernel).getSlotWords(output);
  });
}
