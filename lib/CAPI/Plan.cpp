// The C API of table plans and their states.

#include "CAPI/Handles.h"
#include "Columns/ArrowErrors.h"

#include <arrow/c/bridge.h>
#include <arrow/table.h>

using namespace segfold;
using namespace segfold::capi;

static const Plan &getPlan(const segfold_plan *plan) {
  return require(plan, "the plan")->value;
}

static const State &getState(const segfold_state *state) {
  return require(state, "the state")->value;
}

static Tables getTables(const segfold_named_table *tables, size_t count) {
  Tables named;
  for (auto [name, table] : require(tables, count, "the tables"))
    if (!named
             .emplace(require(name, "a table's name"),
                      require(table, "a table")->value)
             .second)
      fail(ErrorCode::InvalidArgument, "two tables are named '{0}'", name);
  return named;
}

static_assert(SEGFOLD_PARAMETER_UNTYPED ==
              static_cast<int>(Parameter::Type::Untyped));

static Parameters getParameters(const segfold_parameter *list, size_t count) {
  Parameters named;
  for (auto [name, value, type] : require(list, count, "the parameters"))
    if (!named
             .try_emplace(require(name, "a parameter's name"),
                          type == SEGFOLD_PARAMETER_NULL
                              ? ""
                              : require(value, "a parameter's value"),
                          static_cast<Parameter::Type>(type))
             .second)
      fail(ErrorCode::InvalidArgument, "two parameters are named '{0}'", name);
  return named;
}

static std::optional<Extent> getExtent(const segfold_extent *extent) {
  return extent ? std::optional(Extent{extent->lo, extent->hi}) : std::nullopt;
}

static segfold_error *
exportRows(ArrowArrayStream *result,
           llvm::function_ref<std::shared_ptr<arrow::Table>()> make) {
  return guard([&] {
    require(result, "the result");
    check(arrow::ExportRecordBatchReader(
        std::make_shared<arrow::TableBatchReader>(make()), result));
  });
}

//===----------------------------------------------------------------------===//
// Plans
//===----------------------------------------------------------------------===//

segfold_error *segfold_plan_parse(const char *text, segfold_plan **plan) {
  return create(plan, [&] { return Plan(require(text, "the text")); });
}

segfold_error *segfold_plan_from_sql(const char *query,
                                     const segfold_named_table *tables,
                                     size_t table_count,
                                     const segfold_run_options *options,
                                     segfold_plan **plan) {
  return segfold_plan_from_sql_params(query, nullptr, 0, tables, table_count,
                                      options, plan);
}

segfold_error *segfold_plan_from_sql_params(const char *query,
                                            const segfold_parameter *parameters,
                                            size_t parameter_count,
                                            const segfold_named_table *tables,
                                            size_t table_count,
                                            const segfold_run_options *options,
                                            segfold_plan **plan) {
  return create(plan, [&] {
    return Plan::fromSql(require(query, "the query"),
                         getTables(tables, table_count), getRunOptions(options),
                         getParameters(parameters, parameter_count));
  });
}

void segfold_plan_free(segfold_plan *plan) { delete plan; }

segfold_error *segfold_plan_text(const segfold_plan *plan, const char **text) {
  return guard(
      [&] { *require(text, "the result") = getPlan(plan).str().c_str(); });
}

segfold_error *
segfold_plan_run(const segfold_plan *plan, const segfold_named_table *tables,
                 size_t table_count, const segfold_extent *extent,
                 const segfold_run_options *options, ArrowArrayStream *result) {
  return exportRows(result, [&] {
    return getPlan(plan).run(getTables(tables, table_count),
                             getRunOptions(options), getExtent(extent));
  });
}

segfold_error *segfold_run_sql(const char *query,
                               const segfold_named_table *tables,
                               size_t table_count,
                               const segfold_run_options *options,
                               ArrowArrayStream *result) {
  return segfold_run_sql_params(query, nullptr, 0, tables, table_count, options,
                                result);
}

segfold_error *segfold_run_sql_params(const char *query,
                                      const segfold_parameter *parameters,
                                      size_t parameter_count,
                                      const segfold_named_table *tables,
                                      size_t table_count,
                                      const segfold_run_options *options,
                                      ArrowArrayStream *result) {
  return exportRows(result, [&] {
    return runSql(require(query, "the query"), getTables(tables, table_count),
                  getRunOptions(options),
                  getParameters(parameters, parameter_count));
  });
}

segfold_error *
segfold_plan_fold(const segfold_plan *plan, const segfold_named_table *tables,
                  size_t table_count, const segfold_extent *extent,
                  const segfold_run_options *options, segfold_state **state) {
  return create(state, [&] {
    return getPlan(plan).fold(getTables(tables, table_count),
                              getRunOptions(options), getExtent(extent));
  });
}

segfold_error *segfold_plan_refresh(const segfold_plan *plan,
                                    const segfold_state *old,
                                    const segfold_named_table *tables,
                                    size_t table_count,
                                    const segfold_run_options *options,
                                    segfold_state **state) {
  return segfold_plan_refresh_missing(plan, old, SEGFOLD_MISSING_REFUSE, tables,
                                      table_count, options, state);
}

static_assert(SEGFOLD_MISSING_FORGET == static_cast<int>(Missing::Forget));

segfold_error *segfold_plan_refresh_missing(
    const segfold_plan *plan, const segfold_state *old, segfold_missing missing,
    const segfold_named_table *tables, size_t table_count,
    const segfold_run_options *options, segfold_state **state) {
  return create(state, [&] {
    if (static_cast<unsigned>(missing) > SEGFOLD_MISSING_FORGET)
      fail(ErrorCode::InvalidArgument,
           "expected a choice for missing sources, got {0}",
           static_cast<int>(missing));
    RunOptions run = getRunOptions(options);
    State fresh = getPlan(plan).refresh(
        old ? std::optional(old->value) : std::nullopt,
        getTables(tables, table_count), run, static_cast<Missing>(missing));
    if (run.log)
      for (const std::string &reason : fresh.getRefolded())
        run.log("read every row again: " + reason);
    return fresh;
  });
}

//===----------------------------------------------------------------------===//
// States
//===----------------------------------------------------------------------===//

segfold_error *segfold_state_merge(const segfold_state *const *states,
                                   size_t count,
                                   const segfold_run_options *options,
                                   segfold_state **merged) {
  return create(merged, [&] {
    std::vector<State> parts;
    for (const segfold_state *state : require(states, count, "the states"))
      parts.push_back(getState(state));
    return State::merge(parts, getRunOptions(options));
  });
}

segfold_error *segfold_state_finalize(const segfold_state *state,
                                      const segfold_run_options *options,
                                      ArrowArrayStream *result) {
  return exportRows(
      result, [&] { return getState(state).finalize(getRunOptions(options)); });
}

segfold_error *segfold_state_sql(const segfold_state *state, const char *query,
                                 const segfold_parameter *parameters,
                                 size_t parameter_count,
                                 const segfold_named_table *tables,
                                 size_t table_count,
                                 const segfold_run_options *options,
                                 ArrowArrayStream *result) {
  return exportRows(result, [&] {
    return getState(state).sql(
        require(query, "the query"), getTables(tables, table_count),
        getRunOptions(options), getParameters(parameters, parameter_count));
  });
}

void segfold_state_free(segfold_state *state) { delete state; }

segfold_error *segfold_state_rows(const segfold_state *state, uint64_t *covered,
                                  uint64_t *scanned) {
  return guard([&] {
    giveCount(covered, getState(state).getRows());
    giveCount(scanned, getState(state).getRowsScanned());
  });
}

segfold_error *segfold_state_save(const segfold_state *state,
                                  const char *path) {
  return guard([&] { getState(state).save(require(path, "the path")); });
}

segfold_error *segfold_state_load(const char *path, segfold_state **state) {
  return create(state, [&] { return State::load(require(path, "the path")); });
}

segfold_error *segfold_state_serialize(const segfold_state *state, void **bytes,
                                       size_t *size) {
  return guard([&] {
    require(bytes, "the bytes");
    require(size, "the size");
    std::string serialized = getState(state).serialize();
    void *copy = std::malloc(serialized.size());
    if (!copy)
      throw std::bad_alloc();
    *size = serialized.copy(static_cast<char *>(copy), serialized.size());
    *bytes = copy;
  });
}

segfold_error *segfold_state_deserialize(const void *bytes, size_t size,
                                         segfold_state **state) {
  return create(state, [&] {
    return State::deserialize(
        {static_cast<const char *>(require(bytes, "the bytes")), size});
  });
}
