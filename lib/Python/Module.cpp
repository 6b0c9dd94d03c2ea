// The extension module under the Python package, which checks the arguments.

#include "Runtime/Paths.h"
#include "Runtime/TableImpl.h"
#include "Store/ArrowErrors.h"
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

#include <chrono>

using namespace segfold;

namespace nb = nanobind;
using namespace nb::literals;

using Rows = std::optional<std::pair<uint64_t, uint64_t>>;
using ReleaseGil = nb::call_guard<nb::gil_scoped_release>;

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

/// Returns options whose call warns, and stops on Ctrl-C. Taking the GIL can
/// mean waiting for another thread, so it is done only a few times a second.
static RunOptions getOptions(unsigned threads = 0) {
  using Clock = std::chrono::steady_clock;
  RunOptions options{threads};
  options.progress = [last = Clock::now()](uint64_t) mutable {
    if (Clock::now() - last < std::chrono::milliseconds(50))
      return;
    nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals())
      throw nb::python_error();
    last = Clock::now();
  };
  options.log = [](std::string_view notice) {
    nb::gil_scoped_acquire gil;
    if (PyErr_WarnFormat(PyExc_UserWarning, 2, "%s",
                         std::string(notice).c_str()))
      throw nb::python_error();
  };
  return options;
}

/// A message may quote a path or a label that is not UTF-8.
static std::string toUtf8(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text)
                                  : llvm::json::fixUTF8(text);
}

static std::optional<Extent> getExtent(Rows rows) {
  return rows ? std::optional(Extent{rows->first, rows->second}) : std::nullopt;
}

static Table importTable(const nb::capsule &capsule,
                         const TableOptions &options, bool isSchemaOnly) {
  auto *stream = static_cast<ArrowArrayStream *>(
      PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (!stream)
    throw nb::python_error();
  // The producer may need the GIL on threads of its own.
  nb::gil_scoped_release released;
  auto reader =
      check(arrow::ImportRecordBatchReader(stream), "cannot read the stream");
  if (isSchemaOnly)
    reader = check(arrow::RecordBatchReader::Make({}, reader->schema()));
  return Table(*reader, options);
}

static void raise(const std::exception_ptr &exception, void *) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error &error) {
    std::string_view text = error.what();
    nb::object message = nb::steal(PyUnicode_DecodeUTF8(
        text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
    nb::object type = nb::module_::import_("segfold").attr("Error");
    PyErr_SetObject(type.ptr(), type(getName(error.code()), message).ptr());
  }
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
      .def_rw("encoding", &CsvOptions::encoding);
  nb::class_<TableOptions>(module, "TableOptions")
      .def(nb::init<std::optional<std::string>, std::optional<std::string>,
                    bool, CsvOptions>(),
           "id"_a.none(), "version"_a.none(), "keeps_columns"_a, "csv"_a);
  nb::class_<Table>(module, "Table")
      .def(nb::init<std::vector<std::filesystem::path>, const TableOptions &>())
      .def_static("from_stream", importTable)
      .def(
          "parts",
          [](const Table &table) {
            return findParts(Table::Impl::getPaths(table));
          },
          ReleaseGil())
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

static void definePlans(nb::module_ &module) {
  nb::class_<Plan>(module, "Plan")
      .def_static(
          "parse", [](std::string_view text) { return Plan(text); },
          ReleaseGil())
      .def_static(
          "from_sql",
          [](std::string_view query, const Tables &tables) {
            return Plan::fromSql(query, tables, getOptions());
          },
          ReleaseGil())
      .def("text", &Plan::str)
      .def("table_names", &Plan::getTableNames)
      .def(
          "run",
          [](const Plan &plan, const Tables &tables, unsigned threads) {
            return Result{plan.run(tables, getOptions(threads))};
          },
          ReleaseGil())
      .def(
          "fold",
          [](const Plan &plan, const Tables &tables, unsigned threads,
             Rows rows) {
            return plan.fold(tables, getOptions(threads), getExtent(rows));
          },
          "tables"_a, "threads"_a, "rows"_a.none(), ReleaseGil())
      .def(
          "refresh",
          [](const Plan &plan, const std::optional<State> &state,
             const Tables &tables, unsigned threads) {
            return plan.refresh(state, tables, getOptions(threads));
          },
          "state"_a.none(), "tables"_a, "threads"_a, ReleaseGil());
}

static void defineStates(nb::module_ &module) {
  nb::class_<State>(module, "State")
      .def_static(
          "merge",
          [](const std::vector<State> &states) {
            return State::merge(states, getOptions());
          },
          ReleaseGil())
      .def(
          "finalize",
          [](const State &state) {
            return Result{state.finalize(getOptions())};
          },
          ReleaseGil())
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
               nb::gil_scoped_release released;
               return state.serialize();
             }();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def_static("deserialize", [](const nb::bytes &bytes) {
        std::string_view view(bytes.c_str(), bytes.size());
        nb::gil_scoped_release released;
        return State::deserialize(view);
      });
}

static void defineStores(nb::module_ &module) {
  using Name = std::optional<std::string>;
  nb::class_<Segment>(module, "Segment")
      .def_ro("path", &Segment::path)
      .def_ro("rows", &Segment::rows)
      .def_ro("bytes", &Segment::bytes);
  nb::class_<CompactOptions>(module, "CompactOptions")
      .def(nb::init<>())
      .def_rw("parted_by", &CompactOptions::partedBy)
      .def_rw("limit_rows", &CompactOptions::limitRows)
      .def_rw("limit_bytes", &CompactOptions::limitBytes)
      .def_rw("batch_segments", &CompactOptions::batchSegments)
      .def_rw("memory", &CompactOptions::memory);
  auto append = [](const Store &store, const Table &rows, const Name &id,
                   const Name &splitBy, const Name &byFirstChar) {
    RunOptions run = getOptions();
    run.log = nullptr;
    return store.append(rows, {id, splitBy, byFirstChar}, run);
  };
  auto compact = [](const Store &store, CompactOptions options, int method) {
    options.method = static_cast<CompactOptions::Method>(method);
    // A warning can be an exception, which must not stop the compaction.
    std::vector<std::string> notices;
    RunOptions run = getOptions();
    run.log = [&](std::string_view notice) {
      notices.push_back(toUtf8(notice));
    };
    CompactReport report = store.compact(options, run);
    return std::tuple(report.batches, report.byColumn, report.skipped, notices);
  };
  nb::class_<Store>(module, "Store")
      .def(nb::init<std::filesystem::path>())
      .def("append", append, "rows"_a, "id"_a.none(), "split_by"_a.none(),
           "by_first_char"_a.none(), ReleaseGil())
      .def(
          "pending",
          [](const Store &store) {
            return store.inspect(getOptions()).pending;
          },
          ReleaseGil())
      .def("compact", compact, ReleaseGil());
}

NB_MODULE(_core, module) {
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise);
  module.attr("version") = SEGFOLD_VERSION;
  defineTables(module);
  definePlans(module);
  defineStates(module);
  defineStores(module);
}
