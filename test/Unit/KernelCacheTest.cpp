// Tests the bounds of the cache on disk, and threads that share a kernel.

#include "JIT/DiskCache.h"
#include "JIT/TieredCode.h"
#include "llvm/Support/FileSystem.h"

#include <gtest/gtest.h>

#include <fstream>
#include <future>

using namespace segfold;

namespace {
class DiskCacheTest : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<128> made;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("segfold", made));
    folder = std::filesystem::path(made.str().str()) / "kernels";
  }
  void TearDown() override {
    std::filesystem::remove_all(folder.parent_path());
  }

  /// Returns the folder's files, and their bytes.
  std::pair<uint64_t, uint64_t> measure() const {
    uint64_t files = 0, bytes = 0;
    for (const auto &file : std::filesystem::directory_iterator(folder)) {
      ++files;
      bytes += file.file_size();
    }
    return {files, bytes};
  }

  std::filesystem::path folder;
};
} // namespace

TEST_F(DiskCacheTest, ItKeepsFewEntriesAndThoseInUse) {
  DiskCache cache(folder);
  cache.store("idle", "code");
  cache.store("busy", "code");
  for (uint64_t i = 0; i < DiskCache::kMaxEntries * 3 / 2; ++i) {
    cache.store(std::to_string(i), "code");
    ASSERT_EQ(cache.load("busy"), "code");
  }
  EXPECT_EQ(cache.load("idle"), std::nullopt);
  EXPECT_EQ(measure().first, DiskCache::kMaxEntries);
}

TEST_F(DiskCacheTest, ItKeepsFewBytesAndRemovesNoOtherFile) {
  DiskCache cache(folder);
  std::vector<std::filesystem::path> others;
  for (char digit : std::string_view("0123456789abcdef"))
    std::ofstream(
        others.emplace_back(folder / (digit + std::string("a.kernel"))));
  std::string object(DiskCache::kMaxBytes / 40, 'x');
  for (int i = 0; i < 50; ++i)
    cache.store(std::to_string(i), object);
  EXPECT_EQ(cache.load("49"), object);
  EXPECT_LE(measure().second, DiskCache::kMaxBytes);
  for (const std::filesystem::path &other : others)
    EXPECT_TRUE(std::filesystem::exists(other));
}

/// The code is only a token here.
static std::shared_ptr<const Code> makeToken() {
  auto token = std::make_shared<int>();
  return {token, reinterpret_cast<const Code *>(token.get())};
}

TEST(TieredCodeTest, OthersGetQuickCodeWhileOneThreadOptimizes) {
  TieredCode code;
  std::promise<void> started, mayFinish;
  auto obtain = [&](Tier tier, bool compiles) {
    if (compiles && tier == Tier::Optimized) {
      started.set_value();
      mayFinish.get_future().wait();
    }
    return compiles ? makeToken() : nullptr;
  };
  auto ask = [&] { return code.get({.rows = 10}, 10, obtain).second; };
  std::future<Tier> optimizer = std::async(std::launch::async, ask);
  started.get_future().wait();
  EXPECT_EQ(ask(), Tier::Quick);
  mayFinish.set_value();
  EXPECT_EQ(optimizer.get(), Tier::Optimized);
  EXPECT_EQ(ask(), Tier::Optimized);
}

TEST(TieredCodeTest, RowsThatThreadsShareCountForLess) {
  auto obtain = [](Tier, bool compiles) {
    return compiles ? makeToken() : nullptr;
  };
  auto choose = [&](unsigned threads) {
    return TieredCode().get({10, 190, threads}, 100, obtain).second;
  };
  EXPECT_EQ(choose(2), Tier::Optimized);
  EXPECT_EQ(choose(3), Tier::Quick);
}

TEST(TieredCodeTest, OptimizedCodeFromAnEarlierProcessServesAnyRows) {
  auto obtain = [](Tier, bool) { return makeToken(); };
  EXPECT_EQ(TieredCode().get({1}, 100, obtain).second, Tier::Optimized);
}

TEST(TieredCodeTest, AFailedOptimizationIsTriedAgain) {
  TieredCode code;
  int failures = 1;
  auto obtain = [&](Tier, bool compiles) {
    if (compiles && failures--)
      throw std::bad_alloc();
    return compiles ? makeToken() : nullptr;
  };
  EXPECT_THROW(code.get({1}, 0, obtain), std::bad_alloc);
  EXPECT_EQ(code.get({1}, 0, obtain).second, Tier::Optimized);
}
