// What the package needs to divide a table among Dask's tasks.

#include "Python/Parts.h"

#include "API/PlanImpl.h"
#include "Columns/ArrowErrors.h"
#include "Formats/FileFormat.h"
#include "Python/Interpreter.h"
#include "Tables/Paths.h"
#include "llvm/ADT/StringSet.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace segfold;
using namespace segfold::python;

namespace nb = nanobind;
using llvm::ArrayRef;

static std::vector<std::string> findFolderKeys(ArrayRef<SourcePtr> sources) {
  std::vector<std::filesystem::path> folders;
  for (const SourcePtr &source : sources)
    if (const Location *file = source->getLocation())
      folders.push_back(file->path.parent_path());
    else
      folders.emplace_back(source->identity.store);
  return findSharedKeys(folders);
}

/// Returns the address and the bytes of each file, and the path of each store.
static nb::list listParts(ArrayRef<SourcePtr> sources) {
  nb::list parts;
  llvm::StringSet<> stores;
  auto add = [&](const std::string &address, uint64_t bytes) {
    parts.append(
        nb::make_tuple(nb::bytes(address.data(), address.size()), bytes));
  };
  for (const SourcePtr &source : sources)
    if (const Location *file = source->getLocation())
      add(file->volume->getAddress(file->path), source->countBytes());
    else if (stores.insert(source->identity.store).second)
      add(source->identity.store, 0);
  return parts;
}

/// Returns nothing for a file of another format.
static std::vector<uint64_t> countRowGroups(const std::filesystem::path &path,
                                            const RunOptions &options) {
  SourcePtr source = makeFileSource(findParts(path).front(), {});
  if (source->infersTypes())
    return {};
  ScanRequest nothing;
  std::unique_ptr<Reader> reader = source->open(nothing, getPool(options));
  std::vector<uint64_t> counts;
  for (size_t piece = 0; piece < reader->countPieces(); ++piece)
    if (std::optional<uint64_t> rows = reader->describe(piece).rows)
      counts.push_back(*rows);
  return counts;
}

FoldFiles python::wrapFoldParts(nb::handle fold) {
  if (fold.is_none())
    return nullptr;
  return [fold](ArrayRef<SourcePtr> files, ArrayRef<SourcePtr> all) {
    std::optional<State> state;
    enterPython([&] {
      nb::gil_scoped_acquire gil;
      state = nb::cast<State>(fold(listParts(files), findFolderKeys(all)));
    });
    return std::move(state).value();
  };
}

void python::defineParts(nb::module_ &module) {
  module.def("find_parts", [](const Plan &plan, const Tables &tables) {
    std::vector<SourcePtr> sources = runInWorkspace(
        [&](Workspace &own) {
          return Call(*Plan::Impl::of(plan), own).findTables(tables)[0].sources;
        },
        {});
    return nb::make_tuple(listParts(sources), findFolderKeys(sources));
  });
  module.def("as_part", Table::Impl::asPart);
  module.def("count_row_groups", [](const std::filesystem::path &path) {
    return runCall(
        [&](const RunOptions &run) { return countRowGroups(path, run); });
  });
}
