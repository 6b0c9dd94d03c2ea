// Reads the limits that a container sets.

#include "Support/Machine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <fstream>
#include <unistd.h>

using namespace segfold;

/// A file that is missing sets no limit, nor does one that says "max" or -1.
static void tighten(MachineLimits &limits, const std::filesystem::path &group) {
  for (const char *name : {"memory.max", "memory.limit_in_bytes"})
    if (int64_t bytes = 0; std::ifstream(group / name) >> bytes && bytes > 0)
      limits.memory = std::min<uint64_t>(limits.memory, bytes);

  int64_t quota = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0)
    limits.cores =
        std::min<uint64_t>(limits.cores, llvm::divideCeilSigned(quota, period));
}

MachineLimits segfold::readControlGroups(const std::filesystem::path &root) {
  MachineLimits limits;
  std::ifstream memberships(root / "proc/self/cgroup");
  // A line is "ID:CONTROLLERS:PATH". Version 2 names no controllers.
  for (std::string line; std::getline(memberships, line);) {
    auto [controllers, path] =
        llvm::StringRef(line).split(':').second.split(':');
    if (!controllers.empty() && !controllers.contains("memory") &&
        !llvm::is_contained(llvm::split(controllers, ','), "cpu"))
      continue;
    // A container often has its own group mounted as the top one.
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers.str();
    tighten(limits, group);
    for (llvm::StringRef name : llvm::split(path, '/'))
      if (!name.empty())
        tighten(limits, group /= name.str());
  }
  return limits;
}

const MachineLimits &segfold::getMachineLimits() {
  static const MachineLimits limits = [] {
    MachineLimits found = readControlGroups("/");
    found.memory = std::min<uint64_t>(
        found.memory, ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
    return found;
  }();
  return limits;
}
