// What the package needs to divide a table among Dask's tasks.

#include "Python/Parts.h"

#include "Columns/ArrowErrors.h"
#include "Formats/FileFormat.h"
#include "Python/Interpreter.h"
#include "Tables/Paths.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

using namespace segfold;
using namespace segfold::python;

namespace nb = nanobind;

/// Each file's or store's address, and the file's bytes.
using Parts = std::vector<std::pair<std::string, uint64_t>>;

static Parts measureParts(llvm::ArrayRef<Location> files) {
  Parts parts;
  for (auto [index, file] : llvm::enumerate(files)) {
    for (const Location &later : lookAhead(files, index))
      later.volume->expect(later.path, Volume::Need::Status);
    parts.emplace_back(
        file.volume->getAddress(file.path),
        file.volume->isFolder(file.path)
            ? 0
            : std::stoull(file.volume->identify(file.path).version));
  }
  return parts;
}

static nb::list toList(const Parts &parts) {
  nb::list list;
  for (const auto &[address, bytes] : parts)
    list.append(
        nb::make_tuple(nb::bytes(address.data(), address.size()), bytes));
  return list;
}

/// Returns nothing for a file of another format.
static std::vector<uint64_t> countRowGroups(const std::filesystem::path &path,
                                            const RunOptions &options) {
  SourcePtr source = makeFileSource(locate(path), {});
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
  return [fold](llvm::ArrayRef<Location> files) {
    Parts parts = measureParts(files);
    std::optional<State> state;
    enterPython([&] {
      nb::gil_scoped_acquire gil;
      state = nb::cast<State>(fold(toList(parts)));
    });
    return std::move(state).value();
  };
}

void python::defineParts(nb::module_ &module) {
  module.def("find_parts", [](const std::vector<std::filesystem::path> &paths) {
    return toList(runCall([&](const RunOptions &run) {
      return measureParts(findParts(paths, run));
    }));
  });
  module.def("count_row_groups", [](const std::filesystem::path &path) {
    return runCall(
        [&](const RunOptions &run) { return countRowGroups(path, run); });
  });
}
