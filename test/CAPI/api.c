/* Tests the C API. It writes its files in the working folder. */

#include <arrow/c/abi.h>
#include <errno.h>
#include <segfold-c/Kernel.h>
#include <segfold-c/Tables.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(bool holds, const char *what, int line) {
  if (holds)
    return;
  printf("line %d: %s\n", line, what);
  exit(1);
}

static void expect(segfold_code code, segfold_error *error, int line) {
  check(segfold_error_code(error) == code, segfold_error_message(error), line);
  segfold_error_free(error);
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define EXPECT(code, call) expect(code, call, __LINE__)
#define OK(call) EXPECT(SEGFOLD_OK, call)

static void testKernels(void) {
  const char *plan =
      "fold.plan @p(%k: !fold.lane<ui8>, %v: !fold.lane<si32>, %r: "
      "!fold.extent) {\n"
      "  %by = fold.lane %k groups 2 : !fold.lane<ui8>\n"
      "  %0 = fold.group sum %v by %by over %r : !fold.lane<si32>\n"
      "  fold.return %0 : !fold.state<sum, si32>\n}";
  segfold_engine *engine = NULL;
  segfold_kernel *kernel = NULL;
  EXPECT(SEGFOLD_INVALID_ARGUMENT, segfold_engine_new("abacus", &engine));
  OK(segfold_engine_new(NULL, &engine));
  EXPECT(SEGFOLD_INVALID_PLAN,
         segfold_engine_compile(engine, "fold.plan", &kernel));
  CHECK(!kernel);
  OK(segfold_engine_compile(engine, plan, &kernel));
  segfold_engine_free(engine);

  uint8_t keys[] = {0, 1, 0, 9};
  int32_t values[] = {5, -1, 6, 7};
  int64_t sums[2] = {99, 99}, part[2] = {99, 99};
  segfold_argument in[] = {{SEGFOLD_UI8, keys, 4},
                           {SEGFOLD_SI32, values, 4},
                           {.type = SEGFOLD_EXTENT, .start = 1, .size = 4}};
  segfold_output out = {SEGFOLD_SI64, sums, 2}, other = {SEGFOLD_SI64, part, 2};
  OK(segfold_kernel_run(kernel, in, 3, &out, 1));
  CHECK(sums[0] == 6 && sums[1] == -1);
  OK(segfold_kernel_seed(kernel, 0, other));
  OK(segfold_kernel_accumulate(kernel, in, 3, &other, 1));
  OK(segfold_kernel_accumulate(kernel, in, 3, &other, 1));
  segfold_argument from = {SEGFOLD_SI64, part, 2};
  OK(segfold_kernel_merge(kernel, 0, out, from, NULL, 0));
  CHECK(sums[0] == 18 && sums[1] == -3);
  OK(segfold_kernel_merge(kernel, 0, out, from, (uint32_t[]){1, 1}, 2));
  CHECK(sums[0] == 18 && sums[1] == 7);
  size_t words = 0;
  OK(segfold_kernel_slot_words(kernel, 0, &words));
  CHECK(words == 1);

  in[2].size = 5;
  EXPECT(SEGFOLD_EXTENT_OUT_OF_RANGE,
         segfold_kernel_run(kernel, in, 3, &out, 1));
  in[0].type = SEGFOLD_F32;
  EXPECT(SEGFOLD_TYPE_MISMATCH, segfold_kernel_run(kernel, in, 3, &out, 1));
  EXPECT(SEGFOLD_INVALID_ARGUMENT,
         segfold_kernel_run(kernel, NULL, 3, &out, 1));
  EXPECT(SEGFOLD_INVALID_ARGUMENT, segfold_kernel_run(NULL, in, 3, &out, 1));
  CHECK(sums[0] == 18 && sums[1] == 7);
  segfold_kernel_free(kernel);
}

static void testSignatures(void) {
  const char *plan =
      "fold.plan @p(%v: !fold.lane<f32> stride 8, %floor: f64, %r: "
      "!fold.extent) {\n"
      "  %least = fold.splat %floor : !fold.lane<f32>\n"
      "  %big = fold.compare gt %v, %least : !fold.lane<f32>\n"
      "  %0 = fold.group min %v where %big over %r : !fold.lane<f32>\n"
      "  fold.return %0 : !fold.state<min, f32>\n}";
  segfold_engine *engine = NULL;
  segfold_kernel *kernel = NULL;
  OK(segfold_engine_new(NULL, &engine));
  OK(segfold_engine_compile(engine, plan, &kernel));
  segfold_engine_free(engine);

  size_t arguments = 0, outputs = 0;
  uint64_t groups = 0, valid = 0;
  segfold_port port;
  OK(segfold_kernel_signature(kernel, &arguments, &outputs));
  OK(segfold_kernel_groups(kernel, 0, NULL, 0, &groups));
  CHECK(arguments == 3 && outputs == 1 && groups == 1);
  OK(segfold_kernel_argument(kernel, 0, &port));
  CHECK(!strcmp(port.name, "v") && port.stride == 8 && port.is_by_row);
  OK(segfold_kernel_output(kernel, 0, &port));
  CHECK(port.type == SEGFOLD_SI64 && port.has_final_type &&
        port.final_type == SEGFOLD_F32);
  EXPECT(SEGFOLD_INVALID_ARGUMENT, segfold_kernel_output(kernel, 1, &port));

  float pairs[3][2] = {{4, 2}, {1, 2}, {3, 2}}, least = 0;
  double floor = 1.5;
  int64_t first = 0, rest = 0;
  segfold_argument in[] = {{SEGFOLD_F32, pairs, 3, sizeof pairs[0]},
                           {SEGFOLD_REAL, &floor},
                           {.type = SEGFOLD_EXTENT, .size = 1}};
  segfold_output into = {SEGFOLD_SI64, &first, 1};
  OK(segfold_kernel_run(kernel, in, 3, &into, 1));
  in[2] = (segfold_argument){.type = SEGFOLD_EXTENT, .start = 1, .size = 3};
  OK(segfold_kernel_run(kernel, in, 3,
                        &(segfold_output){SEGFOLD_SI64, &rest, 1}, 1));
  OK(segfold_kernel_merge_unkeyed(kernel, 0, into,
                                  (segfold_argument){SEGFOLD_SI64, &rest, 1}));
  OK(segfold_kernel_finalize(kernel, 0,
                             (segfold_argument){SEGFOLD_SI64, &first, 1},
                             (segfold_output){SEGFOLD_F32, &least, 1},
                             &(segfold_output){SEGFOLD_MASK, &valid, 1}));
  CHECK(least == 3 && valid == 1);
  in[0].start = 0;
  EXPECT(SEGFOLD_TYPE_MISMATCH, segfold_kernel_run(kernel, in, 3, &into, 1));
  in[1].data = NULL;
  EXPECT(SEGFOLD_INVALID_ARGUMENT, segfold_kernel_run(kernel, in, 3, &into, 1));
  segfold_kernel_free(kernel);
}

/* Takes a result of one row and one column. */
static int64_t takeNumber(struct ArrowArrayStream *result) {
  struct ArrowArray batch;
  CHECK(result->get_next(result, &batch) == 0 && batch.length == 1);
  int64_t number = *(const int64_t *)batch.children[0]->buffers[1];
  batch.release(&batch);
  result->release(result);
  return number;
}

static int64_t finalize(const segfold_state *state) {
  struct ArrowArrayStream result;
  OK(segfold_state_finalize(state, NULL, &result));
  return takeNumber(&result);
}

/* Returns the rows (ASH, 350) and (OAK, 120), which pass through a stream. */
static segfold_table *makeTable(void) {
  FILE *file = fopen("t.csv", "w");
  CHECK(file && fputs("sym|n\nASH|100\nOAK|120\nASH|250\n", file) >= 0 &&
        fclose(file) == 0);
  segfold_csv_options csv = {&(segfold_column_type){"n", "int32"}, 1, '|'};
  segfold_table *files = NULL, *table = NULL;
  OK(segfold_table_from_paths((const char *[]){"t.csv"}, 1, &csv, &files));
  segfold_named_table named = {"t", files};
  segfold_plan *plan = NULL;
  segfold_error *error =
      segfold_plan_from_sql("SELECT max(m) FROM t", &named, 1, NULL, &plan);
  CHECK(strcmp(segfold_error_name(error), "NotFound") == 0);
  CHECK(strstr(segfold_error_message(error), "'m'"));
  segfold_error_free(error);
  OK(segfold_plan_from_sql(
      "SELECT sym, sum(n)::BIGINT AS n FROM t GROUP BY 1 ORDER BY 1", &named, 1,
      NULL, &plan));
  struct ArrowArrayStream rows;
  OK(segfold_plan_run(plan, &named, 1, NULL, NULL, &rows));
  segfold_plan_free(plan);
  segfold_table_free(files);
  OK(segfold_table_from_stream(&rows, NULL, NULL, &table));
  CHECK(!rows.release);
  EXPECT(SEGFOLD_INVALID_ARGUMENT,
         segfold_table_from_stream(&rows, NULL, NULL, &table));
  return table;
}

static void testStates(const segfold_plan *plan, segfold_named_table named) {
  segfold_state *first = NULL, *second = NULL, *both = NULL, *copy = NULL;
  OK(segfold_plan_fold(plan, &named, 1, &(segfold_extent){0, 1}, NULL, &first));
  OK(segfold_plan_fold(plan, &named, 1, &(segfold_extent){1, 2}, NULL,
                       &second));
  EXPECT(SEGFOLD_OVERLAP,
         segfold_state_merge((const segfold_state *[]){first, first}, 2, NULL,
                             &both));
  OK(segfold_state_merge((const segfold_state *[]){first, second}, 2, NULL,
                         &both));
  CHECK(finalize(first) == 350 && finalize(both) == 470);

  OK(segfold_state_save(both, "both.state"));
  OK(segfold_state_load("both.state", &copy));
  CHECK(finalize(copy) == 470);
  segfold_state_free(copy);
  void *bytes = NULL;
  size_t size = 0;
  OK(segfold_state_serialize(second, &bytes, &size));
  EXPECT(SEGFOLD_CORRUPT, segfold_state_deserialize(bytes, size / 2, &copy));
  OK(segfold_state_deserialize(bytes, size, &copy));
  free(bytes);
  CHECK(finalize(copy) == 120);
  segfold_state_free(copy);
  segfold_state_free(first);
  segfold_state_free(second);
  segfold_state_free(both);
}

static void countLogs(void *count, const char *message) {
  *(int *)count += *message != 0;
}

static void cancel(void *cancellation, uint64_t rows) {
  segfold_cancellation_request(cancellation);
}

static void testStores(const segfold_plan *plan, const segfold_table *rows) {
  segfold_append_options once = {.id = "a", .split_by = "sym"};
  OK(segfold_store_append("store", rows, &once, NULL));
  OK(segfold_store_append("store", rows, &once, NULL));
  segfold_table *store = NULL;
  OK(segfold_table_from_paths((const char *[]){"store"}, 1, NULL, &store));
  segfold_named_table named = {"t", store};
  segfold_state *before = NULL, *after = NULL;
  OK(segfold_plan_refresh(plan, NULL, &named, 1, NULL, &before));
  OK(segfold_store_append("store", rows, NULL, NULL));
  OK(segfold_plan_refresh(plan, before, &named, 1, NULL, &after));
  uint64_t covered = 0, scanned = 0, segments = 0, pending = 0, skipped = 9;
  OK(segfold_state_rows(after, &covered, &scanned));
  CHECK(covered == 4 && scanned == 2 && finalize(after) == 940);

  segfold_cancellation *cancellation = NULL;
  OK(segfold_cancellation_new(&cancellation));
  segfold_run_options options = {
      .cancellation = cancellation, .progress = cancel, .user = cancellation};
  segfold_compact_options bySym = {(const char *[]){"sym"}, 1};
  EXPECT(SEGFOLD_CANCELLED,
         segfold_store_compact("store", &bySym, &options, NULL, NULL));
  struct ArrowArrayStream result;
  EXPECT(SEGFOLD_CANCELLED,
         segfold_plan_run(plan, &named, 1, NULL, &options, &result));
  segfold_cancellation_free(cancellation);
  OK(segfold_store_pending("store", &segments, &pending));
  CHECK(segments == 3 && pending == 4);
  OK(segfold_store_append("store", rows, NULL, NULL));
  OK(segfold_store_compact("store", &bySym, NULL, &segments, &skipped));
  CHECK(segments == 4 && skipped == 0);
  segfold_state_free(before);

  /* The partition now mixes rows that the state has with rows that it lacks. */
  int logs = 0;
  options = (segfold_run_options){.log = countLogs, .user = &logs};
  OK(segfold_plan_refresh(plan, after, &named, 1, &options, &before));
  CHECK(logs == 1 && finalize(before) == 1410);
  segfold_state_free(before);
  segfold_state_free(after);
  segfold_table_free(store);
}

static void countViews(void *count, const char *name, const char *query) {
  *(int *)count += !strcmp(name, "all") && strstr(query, "sum(n)");
}

static void testReports(const segfold_plan *plan, const segfold_table *rows) {
  const char *query = "SELECT sum(n) FROM t";
  segfold_append_options split = {.split_by_columns =
                                      (const char *[]){"sym", "n"},
                                  .split_by_column_count = 2,
                                  .add_columns = true};
  OK(segfold_store_append("viewed", rows, &split, NULL));
  OK(segfold_store_add_view("viewed", "all", query, NULL));
  int views = 0;
  OK(segfold_store_views("viewed", countViews, &views));
  CHECK(views == 1);

  segfold_table *both = NULL;
  OK(segfold_table_union_by_name((const char *[]){"viewed", "store"}, 2, NULL,
                                 &both));
  segfold_named_table named = {"t", both};
  segfold_state *state = NULL, *kept = NULL;
  OK(segfold_plan_fold(plan, &named, 1, NULL, NULL, &state));
  uint64_t covered = 0, scanned = 0;
  OK(segfold_state_rows(state, &covered, &scanned));
  CHECK(covered == 8 && scanned == 6);

  named.table = rows;
  EXPECT(SEGFOLD_NOT_FOUND,
         segfold_plan_refresh(plan, state, &named, 1, NULL, &kept));
  OK(segfold_plan_refresh_missing(plan, state, SEGFOLD_MISSING_KEEP, &named, 1,
                                  NULL, &kept));
  struct ArrowArrayStream result;
  OK(segfold_state_sql(kept, query, NULL, 0, NULL, 0, NULL, &result));
  CHECK(takeNumber(&result) == 2350);
  EXPECT(SEGFOLD_PLAN_MISMATCH,
         segfold_state_sql(kept, "SELECT min(n) FROM t", NULL, 0, NULL, 0, NULL,
                           &result));
  OK(segfold_store_drop_view("viewed", "all", NULL));
  EXPECT(SEGFOLD_NOT_FOUND, segfold_store_drop_view("viewed", "all", NULL));
  segfold_state_free(state);
  segfold_state_free(kept);
  segfold_table_free(both);
}

static void testCsvOptions(void) {
  FILE *file = fopen("bare.csv", "w");
  CHECK(file && fputs("\"a\\\",b\",1\nc,2\n", file) >= 0 && fclose(file) == 0);
  const char *path = "bare.csv";
  segfold_csv_options csv = {.no_header = true, .escape = '\\'};
  segfold_table *table = NULL;
  OK(segfold_table_from_paths(&path, 1, &csv, &table));
  segfold_named_table named = {"t", table};
  segfold_plan *plan = NULL;
  OK(segfold_plan_from_sql("SELECT sum(column1)::BIGINT FROM t", &named, 1,
                           NULL, &plan));
  struct ArrowArrayStream result;
  OK(segfold_plan_run(plan, &named, 1, NULL, NULL, &result));
  CHECK(takeNumber(&result) == 3);
  segfold_plan_free(plan);
  OK(segfold_run_sql("SELECT sum(column1)::BIGINT FROM t", &named, 1, NULL,
                     &result));
  CHECK(takeNumber(&result) == 3);
  segfold_table_free(table);
  csv.header = true;
  EXPECT(SEGFOLD_INVALID_ARGUMENT,
         segfold_table_from_paths(&path, 1, &csv, &table));
}

static void testParametersAndTheCache(segfold_named_table named) {
  const char *query =
      "SELECT count(*) FILTER ($none IS NULL AND sym <> $sym) * $n FROM t";
  segfold_parameter values[] = {{"sym", "' OR '"},
                                {"none", NULL, SEGFOLD_PARAMETER_NULL},
                                {"n", "21", SEGFOLD_PARAMETER_NUMBER}};
  struct ArrowArrayStream result;
  segfold_run_options options = {.cache_folder = "kernels"};
  OK(segfold_run_sql_params(query, values, 3, &named, 1, &options, &result));
  CHECK(takeNumber(&result) == 42);
  /* Only a folder that is there, and holds something, cannot be removed. */
  CHECK(remove("kernels") && errno == ENOTEMPTY);
  segfold_plan *plan = NULL;
  OK(segfold_plan_from_sql_params(query, values, 3, &named, 1, NULL, &plan));
  OK(segfold_plan_run(plan, &named, 1, NULL, NULL, &result));
  CHECK(takeNumber(&result) == 42);
  segfold_plan_free(plan);
  values[2].value = "1 + 1";
  EXPECT(SEGFOLD_INVALID_ARGUMENT,
         segfold_run_sql_params(query, values, 3, &named, 1, NULL, &result));
  values[2] = values[0];
  EXPECT(SEGFOLD_INVALID_ARGUMENT,
         segfold_run_sql_params(query, values, 3, &named, 1, NULL, &result));
}

int main(void) {
  testKernels();
  testSignatures();
  testCsvOptions();
  segfold_table *table = makeTable();
  segfold_named_table named = {"t", table};
  segfold_plan *translated = NULL, *plan = NULL;
  OK(segfold_plan_from_sql("SELECT sum(n)::BIGINT FROM t", &named, 1, NULL,
                           &translated));
  const char *text = NULL;
  OK(segfold_plan_text(translated, &text));
  OK(segfold_plan_parse(text, &plan));
  segfold_plan_free(translated);
  testStates(plan, named);
  testStores(plan, table);
  testReports(plan, table);
  testParametersAndTheCache(named);
  segfold_plan_free(plan);
  segfold_table_free(table);
  return 0;
}
