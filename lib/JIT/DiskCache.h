// Keeps object code in a folder, for later processes.

#ifndef SEGFOLD_JIT_DISKCACHE_H
#define SEGFOLD_JIT_DISKCACHE_H

#include "llvm/ADT/StringRef.h"

#include <filesystem>
#include <optional>

namespace segfold {

/// Each entry is one file: a checksum of its key and its object code, and then
/// that code. Any number of processes may share the folder. Whatever goes wrong
/// is a miss.
///
/// The code will be run, so the folder and each entry are used only if they are
/// this user's, and nobody else may write to them.
class DiskCache {
public:
  /// The most that the folder holds. The least recently used entries go first.
  static constexpr uint64_t kMaxBytes = 128 << 20, kMaxEntries = 4096;

  /// Makes the folder if it is missing. With an empty path it keeps nothing.
  explicit DiskCache(const std::filesystem::path &path);
  DiskCache(const DiskCache &) = delete;
  ~DiskCache();

  std::optional<std::string> load(llvm::StringRef key) const;
  void store(llvm::StringRef key, llvm::StringRef object) const;

  /// Returns the folder that `SEGFOLD_CACHE` names, or else one in the user's
  /// cache folder. It is empty if that variable is `off`.
  static std::filesystem::path getUsersFolder();

private:
  void trim(char share) const;

  /// Names are looked up in the folder that was checked, even if it is moved.
  int folder = -1;
};

} // namespace segfold

#endif // SEGFOLD_JIT_DISKCACHE_H
