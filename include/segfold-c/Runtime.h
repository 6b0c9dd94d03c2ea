/* The interface between compiled plans and the runtime.
 *
 * Compiled code is the only caller. Every function takes the context that the
 * plan's entry was given, and returns 0 or an error code. The context owns the
 * sources, the allocations, the cancellation flag and the error's message. */

#ifndef SEGFOLD_C_RUNTIME_H
#define SEGFOLD_C_RUNTIME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Changes whenever code compiled for one version cannot run on the next. */
#define SEGFOLD_RT_VERSION 1

typedef struct segfold_rt_context segfold_rt_context;

/* One argument or output of a kernel, whose frame is an array of these.
 *
 *   lane, mask, sink   the address, and the length in values, bits or groups
 *   extent             the first row, and the row after the last
 *   i64                unused, and the value */
typedef struct segfold_rt_slot {
  uintptr_t first;
  uint64_t second;
} segfold_rt_slot;

/* Folds the frame's extent into the frame's sinks. */
typedef void (*segfold_rt_accumulate_fn)(const segfold_rt_slot *frame);

/* Makes `groups` groups of a sink empty. */
typedef void (*segfold_rt_seed_fn)(void *sink, uint64_t groups);

/* Merges group i of `from` into group `map[i]` of `into`, or into group i if
 * `map` is null. */
typedef void (*segfold_rt_merge_fn)(void *into, const void *from,
                                    const uint32_t *map, uint64_t groups);

/* The compiled entry of a table plan. */
typedef int32_t (*segfold_rt_entry_fn)(segfold_rt_context *context);

/* Fails unless this runtime implements `version`. */
int32_t segfold_rt_require_version(segfold_rt_context *context,
                                   int32_t version);

/* Compacts the stores of the plan's `index`th `fold.merge_segments`. */
int32_t segfold_rt_merge_segments(segfold_rt_context *context, int32_t index);

/* Walks the fact table's segments on the worker threads, merges the workers'
 * sinks, and leaves the result in the context. The context supplies the scan,
 * compiled for the shape that the data turns out to have. */
int32_t segfold_rt_fold_segments(segfold_rt_context *context,
                                 segfold_rt_seed_fn seed,
                                 segfold_rt_merge_fn merge);

#ifdef __cplusplus
}
#endif

#endif /* SEGFOLD_C_RUNTIME_H */
