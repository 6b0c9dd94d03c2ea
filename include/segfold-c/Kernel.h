/* Raw plans over the host's own memory. They need no Arrow.
 *
 * Error.h has the conventions, and segfold/Kernel.h the contract of each call.
 */

#ifndef SEGFOLD_C_KERNEL_H
#define SEGFOLD_C_KERNEL_H

#include "segfold-c/Error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum segfold_type {
  SEGFOLD_SI8,
  SEGFOLD_SI16,
  SEGFOLD_SI32,
  SEGFOLD_SI64,
  SEGFOLD_UI8,
  SEGFOLD_UI16,
  SEGFOLD_UI32,
  SEGFOLD_UI64,
  SEGFOLD_F32,
  SEGFOLD_F64,
  SEGFOLD_MASK,
  SEGFOLD_EXTENT,
  SEGFOLD_NUMBER,
  SEGFOLD_REAL,
} segfold_type;

/* A lane or a sink has `size` values, and a mask `size` bits in 64-bit words.
 * An extent is the rows from `start` up to `size`. A number is its `size`, and
 * a real is the `double` at `data`. A lane that the plan gives a stride has
 * that in `start`. */
typedef struct segfold_argument {
  segfold_type type;
  const void *data;
  uint64_t size;
  uint64_t start;
} segfold_argument;

/* A sink is `SEGFOLD_F64` for a sum of floats, `SEGFOLD_MASK` for a scatter,
 * and otherwise `SEGFOLD_SI64`. */
typedef struct segfold_output {
  segfold_type type;
  void *data;
  uint64_t size;
} segfold_output;

/* As `segfold::Port`. The name lives as long as the kernel. */
typedef struct segfold_port {
  const char *name;
  segfold_type type;
  uint64_t stride;
  size_t slot_words;
  bool is_by_row;
  bool has_final_type;
  segfold_type final_type;
} segfold_port;

/* One long-lived JIT, and its cache of kernels. */
typedef struct segfold_engine segfold_engine;
typedef struct segfold_kernel segfold_kernel;

/* `cpu` is LLVM's name for one, or NULL for this machine's. */
SEGFOLD_EXPORT segfold_error *segfold_engine_new(const char *cpu,
                                                 segfold_engine **engine);
SEGFOLD_EXPORT void segfold_engine_free(segfold_engine *engine);

/* Compiles the text of a raw plan, or finds it in the cache. */
SEGFOLD_EXPORT segfold_error *
segfold_engine_compile(const segfold_engine *engine, const char *plan,
                       segfold_kernel **kernel);
SEGFOLD_EXPORT void segfold_kernel_free(segfold_kernel *kernel);

/* Seeds the sinks, and folds the extent into them. */
SEGFOLD_EXPORT segfold_error *
segfold_kernel_run(const segfold_kernel *kernel,
                   const segfold_argument *arguments, size_t argument_count,
                   const segfold_output *outputs, size_t output_count);

/* Folds the extent into sinks that were seeded. */
SEGFOLD_EXPORT segfold_error *segfold_kernel_accumulate(
    const segfold_kernel *kernel, const segfold_argument *arguments,
    size_t argument_count, const segfold_output *outputs, size_t output_count);

/* Makes every group of a sink for the plan's `output`th output empty. */
SEGFOLD_EXPORT segfold_error *segfold_kernel_seed(const segfold_kernel *kernel,
                                                  size_t output,
                                                  segfold_output sink);

/* Merges group `i` of `from` into group `map[i]` of `into`, or into group `i`
 * if `map` is NULL. */
SEGFOLD_EXPORT segfold_error *
segfold_kernel_merge(const segfold_kernel *kernel, size_t output,
                     segfold_output into, segfold_argument from,
                     const uint32_t *map, size_t map_count);

/* Likewise, for a fold with no key. */
SEGFOLD_EXPORT segfold_error *
segfold_kernel_merge_unkeyed(const segfold_kernel *kernel, size_t output,
                             segfold_output into, segfold_argument from);

/* Writes each group's value, and to the mask `valid`, unless that is NULL,
 * whether it has one. */
SEGFOLD_EXPORT segfold_error *
segfold_kernel_finalize(const segfold_kernel *kernel, size_t output,
                        segfold_argument sink, segfold_output values,
                        const segfold_output *valid);

/* Gives the counts of the plan's arguments and outputs. */
SEGFOLD_EXPORT segfold_error *
segfold_kernel_signature(const segfold_kernel *kernel, size_t *argument_count,
                         size_t *output_count);
SEGFOLD_EXPORT segfold_error *
segfold_kernel_argument(const segfold_kernel *kernel, size_t argument,
                        segfold_port *port);
SEGFOLD_EXPORT segfold_error *
segfold_kernel_output(const segfold_kernel *kernel, size_t output,
                      segfold_port *port);

/* Gives the K of the `output`th output in a call with these arguments. None are
 * needed if K is a constant. */
SEGFOLD_EXPORT segfold_error *
segfold_kernel_groups(const segfold_kernel *kernel, size_t output,
                      const segfold_argument *arguments, size_t argument_count,
                      uint64_t *groups);

/* Gives the 64-bit words in one slot of the `output`th output. */
SEGFOLD_EXPORT segfold_error *
segfold_kernel_slot_words(const segfold_kernel *kernel, size_t output,
                          size_t *words);

#ifdef __cplusplus
}
#endif

#endif /* SEGFOLD_C_KERNEL_H */
