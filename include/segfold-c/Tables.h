/* Tables, plans over them, states and stores.
 *
 * Error.h has the conventions. Each call is the C++ call of the same name, and
 * the headers in segfold/ have its details.
 *
 * Rows pass through Arrow's C stream interface, whose structs the host defines,
 * for example by including <arrow/c/abi.h>. The caller releases each `result`.
 * A pointer for a count of rows or segments may be NULL. */

#ifndef SEGFOLD_C_TABLES_H
#define SEGFOLD_C_TABLES_H

#include "segfold-c/Error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ArrowArrayStream;

typedef struct segfold_table segfold_table;
typedef struct segfold_plan segfold_plan;
typedef struct segfold_state segfold_state;
typedef struct segfold_cancellation segfold_cancellation;

/* -------------------------------- Options -------------------------------- */

SEGFOLD_EXPORT segfold_error *
segfold_cancellation_new(segfold_cancellation **cancellation);
/* Makes each call that has it, now or later, fail with `SEGFOLD_CANCELLED`. */
SEGFOLD_EXPORT void
segfold_cancellation_request(segfold_cancellation *cancellation);
SEGFOLD_EXPORT void
segfold_cancellation_free(segfold_cancellation *cancellation);

typedef struct segfold_run_options {
  /* The most threads, the caller's among them. 0 means one for each core. */
  unsigned threads;
  /* LLVM's name for a CPU. NULL means this machine's. */
  const char *cpu;
  /* The most bytes in one thread's table of groups. 0 means no limit. */
  uint64_t group_memory;
  const segfold_cancellation *cancellation;
  /* Both run on the caller's thread, and are given `user`. */
  void (*progress)(void *user, uint64_t rows);
  void (*log)(void *user, const char *message);
  void *user;
  /* Where compiled kernels are kept for later processes. It is made if it is
   * missing, and ignored if other users may write to it. NULL means nowhere. */
  const char *cache_folder;
  /* The bytes that a call may use. Groups and sorts beyond that go to temporary
   * files. 0 means three quarters of the machine's memory, or its container's.
   */
  uint64_t memory;
  /* Where those files go. NULL means $TMPDIR, or else /tmp. */
  const char *temp_folder;
  /* As `segfold_table_union_by_name`, for tables that a query names by path. */
  bool union_by_name;
} segfold_run_options;

/* -------------------------------- Tables --------------------------------- */

typedef struct segfold_column_type {
  const char *column;
  /* Such as "text", "int64" or "decimal(9,2)". */
  const char *type;
} segfold_column_type;

/* Settles what a CSV file leaves open, as in segfold/CsvOptions.h. */
typedef struct segfold_csv_options {
  const segfold_column_type *types;
  size_t type_count;
  char delimiter;
  bool decimal_comma;
  bool thousands;
  const char *encoding;
  const char *date_order;
  const char *total_row;
  /* At most one of these two. */
  bool header;
  bool no_header;
  char escape;
} segfold_csv_options;

/* Drains and releases the stream, also if it fails. The table holds on to the
 * arrays, whose buffers must not change. `id` and `version`, both or neither,
 * tell states that two tables are the same source. */
SEGFOLD_EXPORT segfold_error *
segfold_table_from_stream(struct ArrowArrayStream *stream, const char *id,
                          const char *version, segfold_table **table);

/* Names files, folders, globs, stores or URIs. Each call reads them anew. */
SEGFOLD_EXPORT segfold_error *
segfold_table_from_paths(const char *const *paths, size_t count,
                         const segfold_csv_options *csv, segfold_table **table);
/* Likewise, for a table that has the columns of all its files. One that a file
 * lacks is null in its rows. */
SEGFOLD_EXPORT segfold_error *
segfold_table_union_by_name(const char *const *paths, size_t count,
                            const segfold_csv_options *csv,
                            segfold_table **table);
SEGFOLD_EXPORT void segfold_table_free(segfold_table *table);

typedef struct segfold_named_table {
  const char *name;
  const segfold_table *table;
} segfold_named_table;

/* --------------------------------- Plans --------------------------------- */

/* The fact table's rows from `lo` up to `hi`. NULL in its place means all. */
typedef struct segfold_extent {
  uint64_t lo;
  uint64_t hi;
} segfold_extent;

/* As in segfold/Parameters.h. */
typedef enum segfold_parameter_type {
  SEGFOLD_PARAMETER_TEXT,
  SEGFOLD_PARAMETER_NUMBER,
  SEGFOLD_PARAMETER_FLOAT,
  SEGFOLD_PARAMETER_BOOL,
  SEGFOLD_PARAMETER_DATE,
  SEGFOLD_PARAMETER_TIME,
  SEGFOLD_PARAMETER_TIMESTAMP,
  SEGFOLD_PARAMETER_INTERVAL,
  SEGFOLD_PARAMETER_NULL,
  SEGFOLD_PARAMETER_UNTYPED
} segfold_parameter_type;

/* The value of `$name` in a query. Only that of a null may be NULL. */
typedef struct segfold_parameter {
  const char *name;
  const char *value;
  segfold_parameter_type type;
} segfold_parameter;

SEGFOLD_EXPORT segfold_error *segfold_plan_parse(const char *text,
                                                 segfold_plan **plan);
SEGFOLD_EXPORT segfold_error *
segfold_plan_from_sql(const char *query, const segfold_named_table *tables,
                      size_t table_count, const segfold_run_options *options,
                      segfold_plan **plan);
SEGFOLD_EXPORT segfold_error *segfold_plan_from_sql_params(
    const char *query, const segfold_parameter *parameters,
    size_t parameter_count, const segfold_named_table *tables,
    size_t table_count, const segfold_run_options *options,
    segfold_plan **plan);
SEGFOLD_EXPORT void segfold_plan_free(segfold_plan *plan);

/* Gives text that parses back to the plan, and lives as long as the plan. */
SEGFOLD_EXPORT segfold_error *segfold_plan_text(const segfold_plan *plan,
                                                const char **text);

SEGFOLD_EXPORT segfold_error *
segfold_plan_run(const segfold_plan *plan, const segfold_named_table *tables,
                 size_t table_count, const segfold_extent *extent,
                 const segfold_run_options *options,
                 struct ArrowArrayStream *result);

SEGFOLD_EXPORT segfold_error *
segfold_plan_fold(const segfold_plan *plan, const segfold_named_table *tables,
                  size_t table_count, const segfold_extent *extent,
                  const segfold_run_options *options, segfold_state **state);

/* Reads only the rows that `old` lacks, which may be NULL. If it must read rows
 * again, it logs why. */
SEGFOLD_EXPORT segfold_error *
segfold_plan_refresh(const segfold_plan *plan, const segfold_state *old,
                     const segfold_named_table *tables, size_t table_count,
                     const segfold_run_options *options, segfold_state **state);

/* What becomes of the rows of a source that has vanished. As
 * `segfold::Missing`. */
typedef enum segfold_missing {
  SEGFOLD_MISSING_REFUSE,
  SEGFOLD_MISSING_KEEP,
  SEGFOLD_MISSING_FORGET
} segfold_missing;

SEGFOLD_EXPORT segfold_error *segfold_plan_refresh_missing(
    const segfold_plan *plan, const segfold_state *old, segfold_missing missing,
    const segfold_named_table *tables, size_t table_count,
    const segfold_run_options *options, segfold_state **state);

/* Runs a query once. Unlike a plan from it, this most often reads a CSV or JSON
 * file only once, and it answers EXPLAIN. */
SEGFOLD_EXPORT segfold_error *
segfold_run_sql(const char *query, const segfold_named_table *tables,
                size_t table_count, const segfold_run_options *options,
                struct ArrowArrayStream *result);
SEGFOLD_EXPORT segfold_error *
segfold_run_sql_params(const char *query, const segfold_parameter *parameters,
                       size_t parameter_count,
                       const segfold_named_table *tables, size_t table_count,
                       const segfold_run_options *options,
                       struct ArrowArrayStream *result);

/* --------------------------------- States -------------------------------- */

SEGFOLD_EXPORT segfold_error *
segfold_state_merge(const segfold_state *const *states, size_t count,
                    const segfold_run_options *options, segfold_state **merged);
SEGFOLD_EXPORT segfold_error *
segfold_state_finalize(const segfold_state *state,
                       const segfold_run_options *options,
                       struct ArrowArrayStream *result);
/* Answers another query from the state. `tables` are for further joins. */
SEGFOLD_EXPORT segfold_error *
segfold_state_sql(const segfold_state *state, const char *query,
                  const segfold_parameter *parameters, size_t parameter_count,
                  const segfold_named_table *tables, size_t table_count,
                  const segfold_run_options *options,
                  struct ArrowArrayStream *result);
SEGFOLD_EXPORT void segfold_state_free(segfold_state *state);

/* Gives the fact rows that it covers, and those that were read to make it. */
SEGFOLD_EXPORT segfold_error *segfold_state_rows(const segfold_state *state,
                                                 uint64_t *covered,
                                                 uint64_t *scanned);

SEGFOLD_EXPORT segfold_error *segfold_state_save(const segfold_state *state,
                                                 const char *path);
SEGFOLD_EXPORT segfold_error *segfold_state_load(const char *path,
                                                 segfold_state **state);

/* The same bytes in memory. The caller frees `*bytes` with `free`. */
SEGFOLD_EXPORT segfold_error *
segfold_state_serialize(const segfold_state *state, void **bytes, size_t *size);
SEGFOLD_EXPORT segfold_error *segfold_state_deserialize(const void *bytes,
                                                        size_t size,
                                                        segfold_state **state);

/* --------------------------------- Stores -------------------------------- */

typedef struct segfold_append_options {
  /* Repeating an append with an id does nothing. */
  const char *id;
  /* Writes a segment for each value of a column, or each first character. */
  const char *split_by;
  const char *split_by_first_char;
  /* More columns to split by: a segment is written for each combination. */
  const char *const *split_by_columns;
  size_t split_by_column_count;
  /* Adds the columns that the store lacks. */
  bool add_columns;
} segfold_append_options;

typedef enum segfold_compact_method {
  SEGFOLD_HYBRID,
  SEGFOLD_BY_PART,
  SEGFOLD_BY_COLUMN,
} segfold_compact_method;

/* As `segfold::CompactOptions`. 0 gives each number its default. */
typedef struct segfold_compact_options {
  /* NULL keeps the partition's order. */
  const char *const *parted_by;
  size_t parted_by_count;
  segfold_compact_method method;
  uint64_t limit_rows;
  uint64_t limit_bytes;
  uint64_t batch_segments;
  uint64_t memory;
} segfold_compact_options;

/* A store is its path, and `segfold_table_from_paths` reads it. */
SEGFOLD_EXPORT segfold_error *
segfold_store_append(const char *store, const segfold_table *rows,
                     const segfold_append_options *append,
                     const segfold_run_options *options);

/* Gives the segments that it merged, and those that it could not read. It logs
 * why it skipped each. */
SEGFOLD_EXPORT segfold_error *
segfold_store_compact(const char *store, const segfold_compact_options *compact,
                      const segfold_run_options *options, uint64_t *merged,
                      uint64_t *skipped);

/* Gives the segments that wait for a compaction, and their rows. */
SEGFOLD_EXPORT segfold_error *
segfold_store_pending(const char *store, uint64_t *segments, uint64_t *rows);

/* A view is a query with no joins, whose one table is the store. */
SEGFOLD_EXPORT segfold_error *
segfold_store_add_view(const char *store, const char *name, const char *query,
                       const segfold_run_options *options);
SEGFOLD_EXPORT segfold_error *
segfold_store_drop_view(const char *store, const char *name,
                        const segfold_run_options *options);
/* Calls `visit` for each view. Its texts last until it returns. */
SEGFOLD_EXPORT segfold_error *segfold_store_views(
    const char *store,
    void (*visit)(void *user, const char *name, const char *query), void *user);

#ifdef __cplusplus
}
#endif

#endif /* SEGFOLD_C_TABLES_H */
