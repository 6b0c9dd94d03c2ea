// The extension's classes for raw plans.

#ifndef SEGFOLD_PYTHON_KERNELS_H
#define SEGFOLD_PYTHON_KERNELS_H

#include <nanobind/nanobind.h>

namespace segfold::python {

void defineKernels(nanobind::module_ &module);

} // namespace segfold::python

#endif // SEGFOLD_PYTHON_KERNELS_H
