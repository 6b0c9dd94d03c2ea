// Tests reading a container's limits, from files that stand for the kernel's.

#include "Support/Machine.h"

#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <unistd.h>

using namespace segfold;

/// Returns the memory and the cores.
static std::pair<uint64_t, uint64_t>
readLimitsFrom(const std::map<std::string, std::string> &files) {
  std::filesystem::path root =
      testing::TempDir() + "segfold-machine-" + std::to_string(getpid());
  for (const auto &[name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  MachineLimits limits = readControlGroups(root);
  std::filesystem::remove_all(root);
  return {limits.memory, limits.cores};
}

TEST(MachineTest, TheTightestGroupCounts) {
  EXPECT_EQ(
      readLimitsFrom({{"proc/self/cgroup", "0::/pod/job"},
                      {"sys/fs/cgroup/pod/memory.max", "1000"},
                      {"sys/fs/cgroup/pod/cpu.max", "max 100000"},
                      {"sys/fs/cgroup/pod/job/memory.max", "max"},
                      {"sys/fs/cgroup/pod/job/cpu.max", "250000 100000"}}),
      std::pair(1000UL, 3UL));
}

TEST(MachineTest, AGroupOfVersionOneMayBeMountedAsTheTop) {
  EXPECT_EQ(readLimitsFrom(
                {{"proc/self/cgroup", "5:memory:/box/7\n3:cpu,cpuacct:/box/7"},
                 {"sys/fs/cgroup/memory/memory.limit_in_bytes", "4096"},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            std::pair(4096UL, 1UL));
}

TEST(MachineTest, NoQuotaIsNoLimit) {
  EXPECT_EQ(readLimitsFrom({{"proc/self/cgroup", "3:cpu:/"},
                            {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                            {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            std::pair(UINT64_MAX, UINT64_MAX));
}
