/* Prints each symbol's largest trade in the file, folder or store that is
 * named. */

#include <arrow/c/abi.h>
#include <inttypes.h>
#include <segfold-c/Tables.h>
#include <stdio.h>

static const char kQuery[] =
    "SELECT sym, max(size)::BIGINT FROM trades "
    "WHERE sym IS NOT NULL AND size > 0 GROUP BY sym ORDER BY sym";

static void printRows(struct ArrowArrayStream *result) {
  struct ArrowArray batch;
  while (result->get_next(result, &batch) == 0 && batch.release) {
    const struct ArrowArray *syms = batch.children[0],
                            *sizes = batch.children[1];
    const int32_t *starts = (const int32_t *)syms->buffers[1] + syms->offset;
    const int64_t *largest = (const int64_t *)sizes->buffers[1] + sizes->offset;
    for (int64_t i = 0; i < batch.length; ++i)
      printf("%.*s: %" PRId64 "\n", starts[i + 1] - starts[i],
             (const char *)syms->buffers[2] + starts[i], largest[i]);
    batch.release(&batch);
  }
  result->release(result);
}

int main(int argc, const char **argv) {
  segfold_table *table = NULL;
  segfold_plan *plan = NULL;
  struct ArrowArrayStream result;

  segfold_error *error =
      segfold_table_from_paths(argv + 1, argc - 1, NULL, &table);
  segfold_named_table trades = {"trades", table};
  if (!error)
    error = segfold_plan_from_sql(kQuery, &trades, 1, NULL, &plan);
  if (!error)
    error = segfold_plan_run(plan, &trades, 1, NULL, NULL, &result);
  if (!error)
    printRows(&result);
  else
    printf("%s: %s\n", segfold_error_name(error), segfold_error_message(error));

  int status = error != NULL;
  segfold_error_free(error);
  segfold_plan_free(plan);
  segfold_table_free(table);
  return status;
}
