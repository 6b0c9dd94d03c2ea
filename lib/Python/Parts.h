// What the package needs to divide a table among Dask's tasks.

#ifndef SEGFOLD_PYTHON_PARTS_H
#define SEGFOLD_PYTHON_PARTS_H

#include "State/StateImpl.h"

#include <nanobind/nanobind.h>

namespace segfold::python {

/// Wraps a Python function from parts and folder keys to their state, for a
/// thread without the GIL. The function outlives the result.
FoldFiles wrapFoldParts(nanobind::handle fold);

void defineParts(nanobind::module_ &module);

} // namespace segfold::python

#endif // SEGFOLD_PYTHON_PARTS_H
