// Counts heap allocations.

#ifndef SEGFOLD_TEST_UNIT_ALLOCATIONS_H
#define SEGFOLD_TEST_UNIT_ALLOCATIONS_H

#include <cstddef>
#include <functional>

namespace segfold::test {

/// Returns how often this thread allocates during `call`.
size_t countAllocations(const std::function<void()> &call);

} // namespace segfold::test

#endif // SEGFOLD_TEST_UNIT_ALLOCATIONS_H
