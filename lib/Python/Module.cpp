// The extension module under the Python package, which checks the arguments.

#include "API/Calls.h"
#include "API/PlanImpl.h"
#include "Columns/ArrowErrors.h"
#include "Execution/Context.h"
#include "Python/Interpreter.h"
#include "Python/Kernels.h"
#include "Python/Parts.h"
#include "SQL/Query.h"
#include "Support/Advice.h"
#include "Support/Uri.h"
#include "Tables/AppendTable.h"
#include "Tables/TableImpl.h"
#include "segfold/Plan.h"
#include "segfold/Store.h"
#include "llvm/Support/JSON.h"

#include <arrow/api.h>
#include <arrow/c/bridge.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

using namespace segfold;
using namespace segfold::python;

namespace nb = nanobind;
using namespace nb::literals;

using Rows = std::optional<std::pair<uint64_t, uint64_t>>;
using ReleaseGil = nb::call_guard<WithoutGil>;

constexpr const char *kStreamCapsule = "arrow_array_stream";

namespace {
/// Offers a table through Arrow's PyCapsule interface.
struct Result {
  nb::capsule exportStream(nb::handle /*requestedSchema*/) const {
    auto stream = std::make_unique<ArrowArrayStream>();
    check(arrow::ExportRecordBatchReader(
        std::make_shared<arrow::TableBatchReader>(table), stream.get()));
    return {stream.release(), kStreamCapsule, [](void *pointer) noexcept {
              std::unique_ptr<ArrowArrayStream> owned(
                  static_cast<ArrowArrayStream *>(pointer));
              if (owned->release)
                owned->release(owned.get());
            }};
  }

  std::shared_ptr<arrow::Table> table;
};
} // namespace

/// Leaves a large result in the chunks that its threads made.
static Result getResult(llvm::function_ref<HeldTable(Workspace &)> compute,
                        const Resources &resources) {
  return {runInWorkspace([&](Workspace &own) { return compute(own).load(own); },
                         resources)};
}

/// Making a `pathlib.Path` would run Python code inside nanobind.
static nb::bytes toBytes(const std::filesystem::path &path) {
  return nb::bytes(path.c_str(), path.native().size());
}

/// A message may quote a path or a label that is not UTF-8.
static std::string toUtf8(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text)
                                  : llvm::json::fixUTF8(text);
}

static std::optional<Extent> getExtent(Rows rows) {
  return rows ? std::optional(Extent{rows->first, rows->second}) : std::nullopt;
}

/// The stream's rows are all in memory, so this keeps the GIL.
static Table importTable(const nb::capsule &capsule,
                         const TableOptions &options) {
  auto *stream = static_cast<ArrowArrayStream *>(
      PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (!stream)
    throw nb::python_error();
  return Table(
      *check(arrow::ImportRecordBatchReader(stream), "cannot read the stream"),
      options);
}

static Error toError(const std::exception_ptr &exception) try {
  std::rethrow_exception(exception);
} catch (...) {
  return getCurrentError();
}

static void raise(const std::exception_ptr &exception, void *) {
  Error error = toError(exception);
  nb::str message = decodeText(error.what());
  enterPython([&] {
    // A Ctrl-C that came during the call is raised in this Python code.
    try {
      nb::handle type = nb::module_::import_("segfold").attr("Error");
      PyErr_SetObject(type.ptr(), type(getName(error.code()), message).ptr());
    } catch (nb::python_error &interruption) {
      interruption.restore();
    }
  });
}

static void defineTables(nb::module_ &module) {
  nb::class_<CsvOptions>(module, "CsvOptions")
      .def(nb::init<>())
      .def_rw("types", &CsvOptions::types)
      .def_rw("delimiter", &CsvOptions::delimiter)
      .def_rw("decimal_comma", &CsvOptions::decimalComma)
      .def_rw("thousands", &CsvOptions::thousands)
      .def_rw("date_order", &CsvOptions::dateOrder)
      .def_rw("total_row", &CsvOptions::totalRow)
      .def_rw("encoding", &CsvOptions::encoding)
      .def_rw("header", &CsvOptions::header, "value"_a.none())
      .def_rw("escape", &CsvOptions::escape);
  nb::class_<TableOptions>(module, "TableOptions")
      .def(nb::init<std::optional<std::string>, std::optional<std::string>,
                    bool, CsvOptions, bool>(),
           "id"_a.none(), "version"_a.none(), "keeps_columns"_a, "csv"_a,
           "union_by_name"_a);
  nb::class_<Table>(module, "Table")
      .def(nb::init<std::vector<std::filesystem::path>, const TableOptions &>())
      .def_static("from_stream", importTable)
      .def("contents", [](const Table &table) {
        std::shared_ptr<MemorySource> memory =
            Table::Impl::takeSnapshot(table).memory;
        return std::tuple(Result{memory->getTable()}, memory->identity.id,
                          memory->identity.version);
      });
  nb::class_<Result>(module, "Result")
      .def("__arrow_c_stream__", &Result::exportStream,
           "requested_schema"_a = nb::none());
}

/// Returns the names that may be columns, and the tables of which the query may
/// use others too.
static auto listColumns(std::string_view text, const Parameters &parameters) {
  sql::Query query(text, parameters);
  std::vector<std::string> whole;
  for (auto [reference, mayUseAnyColumn] : query.getStoredTables())
    if (mayUseAnyColumn)
      whole.push_back(reference->name.text);
  return std::pair(query.getIdentifiers(), whole);
}

static std::vector<std::string> listStoredColumns(const Plan &plan) {
  std::vector<std::string> names;
  for (const Subplan &subplan : Plan::Impl::of(plan)->program.subplans)
    for (const RuntimeColumn &column : subplan.columns)
      if (column.kind == RuntimeColumn::Kind::Stored)
        names.push_back(toUtf8(column.name));
  return names;
}

static std::vector<std::string> listOutputs(const AnalyzedPlan &plan) {
  std::vector<std::string> names;
  for (const Subplan::Output &output : plan.program.subplans.back().outputs)
    names.push_back(toUtf8(output.name));
  return names;
}

static void definePlans(nb::module_ &module) {
  nb::class_<Parameter>(module, "Parameter")
      .def("__init__", [](Parameter *self, const nb::bytes &value, int type) {
        new (self) Parameter{{value.c_str(), value.size()},
                             static_cast<Parameter::Type>(type)};
      });
  nb::class_<Resources>(module, "Resources")
      .def(nb::init<unsigned, uint64_t, std::filesystem::path>());
  nb::class_<Plan>(module, "Plan")
      .def_static(
          "parse", [](std::string_view text) { return Plan(text); },
          ReleaseGil())
      .def_static("from_sql",
                  [](std::string_view query, const Tables &tables,
                     const Parameters &parameters) {
                    return runCall([&](const RunOptions &run) {
                      return Plan::fromSql(query, tables, run, parameters);
                    });
                  })
      .def("text", &Plan::str)
      .def("table_names", &Plan::getTableNames)
      .def("column_names", listStoredColumns)
      .def("output_names",
           [](const Plan &plan) { return listOutputs(*Plan::Impl::of(plan)); })
      .def("run",
           [](const Plan &plan, const Tables &tables,
              const Resources &resources) {
             return getResult(
                 [&](Workspace &own) { return runPlan(plan, tables, own, {}); },
                 resources);
           })
      .def(
          "fold",
          [](const Plan &plan, const Tables &tables, const Resources &resources,
             Rows rows) {
            return runInWorkspace(
                [&](Workspace &own) {
                  return foldPlan(plan, tables, own, getExtent(rows));
                },
                resources);
          },
          "tables"_a, "resources"_a, "rows"_a.none())
      .def(
          "refresh",
          [](const Plan &plan, const std::optional<State> &state,
             const Tables &tables, const Resources &resources, int missing,
             nb::handle foldParts) {
            RefreshOptions options{.missing = static_cast<Missing>(missing),
                                   .foldFiles = wrapFoldParts(foldParts)};
            return runInWorkspace(
                [&](Workspace &own) {
                  return refreshPlan(plan, state, tables, own, options);
                },
                resources);
          },
          "state"_a.none(), "tables"_a, "resources"_a, "missing"_a,
          "fold_parts"_a.none());
  module.def("list_columns", listColumns);
  module.def("run_sql",
             [](std::string_view query, const Tables &tables,
                const Parameters &parameters, const Resources &resources) {
               return getResult(
                   [&](Workspace &own) {
                     return runQuery(query, tables, own, parameters);
                   },
                   resources);
             });
}

static void defineStates(nb::module_ &module) {
  nb::class_<State>(module, "State")
      .def_static(
          "merge",
          [](const std::vector<State> &states, const Resources &resources) {
            return runCall(
                [&](const RunOptions &run) {
                  return State::merge(states, run);
                },
                resources);
          })
      .def("finalize",
           [](const State &state, const Resources &resources) {
             return getResult(
                 [&](Workspace &own) { return finalizeState(state, own); },
                 resources);
           })
      .def("sql",
           [](const State &state, std::string_view query, const Tables &tables,
              const Parameters &parameters, const Resources &resources) {
             return getResult(
                 [&](Workspace &own) {
                   return askState(state, query, tables, own, parameters);
                 },
                 resources);
           })
      .def("output_names",
           [](const State &state) {
             return listOutputs(*State::Impl::of(state).plan);
           })
      .def("groups",
           [](const State &state) {
             uint64_t groups = 0;
             for (const HeldChunks &chunks : State::Impl::of(state).groups)
               groups += countRows(chunks);
             return groups;
           })
      .def("rows", &State::getRows)
      .def("rows_scanned", &State::getRowsScanned)
      .def("refolded",
           [](const State &state) {
             std::vector<std::string> reasons = state.getRefolded();
             std::ranges::transform(reasons, reasons.begin(), toUtf8);
             return reasons;
           })
      .def("save", &State::save, ReleaseGil())
      .def_static("load", &State::load, ReleaseGil())
      .def("serialize",
           [](const State &state) {
             std::string bytes = [&] {
               WithoutGil released;
               return state.serialize();
             }();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def_static("deserialize", [](const nb::bytes &bytes) {
        std::string_view view(bytes.c_str(), bytes.size());
        WithoutGil released;
        return State::deserialize(view);
      });
}

static void defineStores(nb::module_ &module) {
  nb::class_<Segment>(module, "Segment")
      .def_prop_ro("path",
                   [](const Segment &segment) { return toBytes(segment.path); })
      .def_ro("rows", &Segment::rows)
      .def_ro("bytes", &Segment::bytes);
  nb::class_<CompactOptions>(module, "CompactOptions")
      .def(nb::init<>())
      .def_rw("parted_by", &CompactOptions::partedBy)
      .def_rw("limit_rows", &CompactOptions::limitRows)
      .def_rw("limit_bytes", &CompactOptions::limitBytes)
      .def_rw("batch_segments", &CompactOptions::batchSegments)
      .def_rw("memory", &CompactOptions::memory);
  using Path = std::filesystem::path;
  nb::class_<AppendOptions>(module, "AppendOptions")
      .def(nb::init<>())
      .def_rw("id", &AppendOptions::id, "value"_a.none())
      .def_rw("split_by", &AppendOptions::splitByColumns)
      .def_rw("split_by_first_char", &AppendOptions::splitByFirstChar,
              "value"_a.none())
      .def_rw("add_columns", &AppendOptions::addsColumns);
  // A retry with the same rows is what an id is for, and is worth no warning.
  module.def("append", [](const Path &store, const Table &rows,
                          const AppendOptions &options) {
    return runCall([&](const RunOptions &run) {
      return appendTable(store, rows, options, run).segments;
    });
  });
  module.def("add_view",
             [](const Path &store, const std::string &name,
                const std::string &query, const Resources &resources) {
               runCall(
                   [&](const RunOptions &run) {
                     Store(store).addView(name, query, run);
                     return true;
                   },
                   resources);
             });
  module.def("drop_view", [](const Path &store, const std::string &name) {
    runCall([&](const RunOptions &run) {
      Store(store).dropView(name, run);
      return true;
    });
  });
  module.def("views", [](const Path &store) {
    return runCall([&](const RunOptions &run) {
      std::map<std::string, std::string> views;
      for (const auto &[name, query] :
           Directory(FileSystem::getReal(), store, run).requireSchema().views)
        views[toUtf8(name)] = toUtf8(query);
      return views;
    });
  });
  module.def("pending", [](const Path &store) {
    return runCall([&](const RunOptions &run) {
      return Store(store).inspect(run).pending;
    });
  });
  module.def(
      "compact", [](const Path &store, CompactOptions options, int method) {
        options.method = static_cast<CompactOptions::Method>(method);
        CompactReport report = runCall([&](const RunOptions &run) {
          return Store(store).compact(options, run);
        });
        return std::tuple(report.batches, report.byColumn, report.skipped);
      });
}

NB_MODULE(_core, module) {
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise);
  stopCallsAtExit();
  adviseForPython();
  module.attr("version") = SEGFOLD_VERSION;
  module.def("forget_kernels",
             [] { return getTableCompiler().forgetKernels(); });
  module.def("exchange_rows_to_repay", [](uint64_t rows) {
    return getTableCompiler().exchangeRowsToRepay(rows);
  });
  module.def("is_uri", [](const std::filesystem::path &path) {
    return Uri::parse(path.native()).has_value();
  });
  module.def("hide_secrets", [](const std::filesystem::path &path) {
    return decodeText(hideSecrets(path.native()));
  });
  defineTables(module);
  defineParts(module);
  definePlans(module);
  defineStates(module);
  defineStores(module);
  defineKernels(module);
}
