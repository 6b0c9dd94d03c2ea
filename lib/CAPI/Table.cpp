// The C API of tables, and of the options of calls on them.

#include "CAPI/Handles.h"
#include "Columns/ArrowErrors.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

using namespace segfold;
using namespace segfold::capi;

segfold_error *segfold_cancellation_new(segfold_cancellation **cancellation) {
  return create(cancellation, [] { return std::stop_source(); });
}

void segfold_cancellation_request(segfold_cancellation *cancellation) {
  if (cancellation)
    cancellation->value.request_stop();
}

void segfold_cancellation_free(segfold_cancellation *cancellation) {
  delete cancellation;
}

RunOptions capi::getRunOptions(const segfold_run_options *given) {
  RunOptions options;
  if (!given)
    return options;
  options.threads = given->threads;
  options.cpu = orEmpty(given->cpu);
  options.cacheFolder = orEmpty(given->cache_folder);
  if (given->group_memory)
    options.groupMemory = given->group_memory;
  options.memory = given->memory;
  options.tempFolder = orEmpty(given->temp_folder);
  options.unionByName = given->union_by_name;
  if (given->cancellation)
    options.cancellation = given->cancellation->value.get_token();
  if (given->progress)
    options.progress = [given](uint64_t rows) {
      given->progress(given->user, rows);
    };
  if (given->log)
    options.log = [given](std::string_view message) {
      given->log(given->user, std::string(message).c_str());
    };
  return options;
}

static CsvOptions getCsvOptions(const segfold_csv_options &given) {
  CsvOptions options{.delimiter = given.delimiter,
                     .decimalComma = given.decimal_comma,
                     .encoding = orEmpty(given.encoding),
                     .thousands = given.thousands,
                     .dateOrder = orEmpty(given.date_order),
                     .totalRow = orEmpty(given.total_row),
                     .escape = given.escape};
  if (given.header && given.no_header)
    fail(ErrorCode::InvalidArgument, "expected header or no_header, got both");
  if (given.header || given.no_header)
    options.header = given.header;
  for (auto [column, type] :
       require(given.types, given.type_count, "the types"))
    options.types[require(column, "a column")] = require(type, "a type");
  return options;
}

segfold_error *segfold_table_from_stream(ArrowArrayStream *stream,
                                         const char *id, const char *version,
                                         segfold_table **table) {
  return guard([&] {
    auto reader =
        check(arrow::ImportRecordBatchReader(require(stream, "the stream")),
              "cannot read the stream", ErrorCode::InvalidArgument);
    require(table, "the result");
    *table = new segfold_table{Table(*reader, {orNone(id), orNone(version)})};
  });
}

static Table namePaths(const char *const *paths, size_t count,
                       const segfold_csv_options *csv, TableOptions options) {
  std::vector<std::filesystem::path> list;
  for (const char *path : require(paths, count, "the paths"))
    list.emplace_back(require(path, "a path"));
  if (csv)
    options.csv = getCsvOptions(*csv);
  return Table(list, options);
}

segfold_error *segfold_table_from_paths(const char *const *paths, size_t count,
                                        const segfold_csv_options *csv,
                                        segfold_table **table) {
  return create(table, [&] { return namePaths(paths, count, csv, {}); });
}

segfold_error *segfold_table_union_by_name(const char *const *paths,
                                           size_t count,
                                           const segfold_csv_options *csv,
                                           segfold_table **table) {
  return create(table, [&] {
    return namePaths(paths, count, csv, {.unionByName = true});
  });
}

void segfold_table_free(segfold_table *table) { delete table; }
