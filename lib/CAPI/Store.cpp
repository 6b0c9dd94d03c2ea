// The C API of stores.

#include "segfold/Store.h"

#include "CAPI/Handles.h"
#include "Support/Fail.h"

using namespace segfold;
using namespace segfold::capi;

static_assert(SEGFOLD_BY_COLUMN ==
              static_cast<int>(CompactOptions::Method::Column));

static Store getStore(const char *path) {
  return Store(require(path, "the store"));
}

static AppendOptions getAppendOptions(const segfold_append_options &given) {
  AppendOptions options{.id = orNone(given.id),
                        .splitBy = orNone(given.split_by),
                        .splitByFirstChar = orNone(given.split_by_first_char),
                        .addsColumns = given.add_columns};
  for (const char *column : require(given.split_by_columns,
                                    given.split_by_column_count, "the columns"))
    options.splitByColumns.emplace_back(require(column, "a column"));
  return options;
}

static CompactOptions getCompactOptions(const segfold_compact_options &given) {
  if (static_cast<unsigned>(given.method) > SEGFOLD_BY_COLUMN)
    fail(ErrorCode::InvalidArgument, "expected a method of compaction, got {0}",
         static_cast<int>(given.method));
  CompactOptions options{.method =
                             static_cast<CompactOptions::Method>(given.method),
                         .limitRows = given.limit_rows,
                         .limitBytes = given.limit_bytes};
  std::vector<std::string> keys;
  for (const char *key :
       require(given.parted_by, given.parted_by_count, "the keys"))
    keys.emplace_back(require(key, "a key"));
  if (given.parted_by)
    options.partedBy = keys;
  if (given.batch_segments)
    options.batchSegments = given.batch_segments;
  if (given.memory)
    options.memory = given.memory;
  return options;
}

segfold_error *segfold_store_append(const char *store,
                                    const segfold_table *rows,
                                    const segfold_append_options *append,
                                    const segfold_run_options *options) {
  return guard([&] {
    getStore(store).append(require(rows, "the rows")->value,
                           append ? getAppendOptions(*append) : AppendOptions(),
                           getRunOptions(options));
  });
}

segfold_error *segfold_store_compact(const char *store,
                                     const segfold_compact_options *compact,
                                     const segfold_run_options *options,
                                     uint64_t *merged, uint64_t *skipped) {
  return guard([&] {
    CompactReport report = getStore(store).compact(
        compact ? getCompactOptions(*compact) : CompactOptions(),
        getRunOptions(options));
    uint64_t count = report.byColumn.size();
    for (const std::vector<Segment> &batch : report.batches)
      count += batch.size();
    giveCount(merged, count);
    giveCount(skipped, report.skipped.size());
  });
}

segfold_error *segfold_store_pending(const char *store, uint64_t *segments,
                                     uint64_t *rows) {
  return guard([&] {
    std::vector<Segment> pending = getStore(store).inspect().pending;
    uint64_t count = 0;
    for (const Segment &segment : pending)
      count += segment.rows;
    giveCount(segments, pending.size());
    giveCount(rows, count);
  });
}

segfold_error *segfold_store_add_view(const char *store, const char *name,
                                      const char *query,
                                      const segfold_run_options *options) {
  return guard([&] {
    getStore(store).addView(require(name, "the name"),
                            require(query, "the query"),
                            getRunOptions(options));
  });
}

segfold_error *segfold_store_drop_view(const char *store, const char *name,
                                       const segfold_run_options *options) {
  return guard([&] {
    getStore(store).dropView(require(name, "the name"), getRunOptions(options));
  });
}

segfold_error *segfold_store_views(const char *store,
                                   void (*visit)(void *user, const char *name,
                                                 const char *query),
                                   void *user) {
  return guard([&] {
    if (!visit)
      fail(ErrorCode::InvalidArgument,
           "expected a function, got a null pointer");
    for (const auto &[name, query] : getStore(store).inspect().views)
      visit(user, name.c_str(), query.c_str());
  });
}
