// The memory and the cores that this process may use.

#ifndef SEGFOLD_SUPPORT_MACHINE_H
#define SEGFOLD_SUPPORT_MACHINE_H

#include <cstdint>
#include <filesystem>

namespace segfold {

struct MachineLimits {
  uint64_t memory = UINT64_MAX;
  uint64_t cores = UINT64_MAX;
};

/// Returns the tightest limits of the process's control groups, of either
/// version, and of those above them. `/proc` and `/sys` are under `root`.
MachineLimits readControlGroups(const std::filesystem::path &root);

/// Returns those limits, and at most the machine's memory. They are read once.
const MachineLimits &getMachineLimits();

} // namespace segfold

#endif // SEGFOLD_SUPPORT_MACHINE_H
