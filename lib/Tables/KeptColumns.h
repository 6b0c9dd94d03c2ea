// What a table in memory keeps for later plans.

#ifndef SEGFOLD_TABLES_KEPTCOLUMNS_H
#define SEGFOLD_TABLES_KEPTCOLUMNS_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace segfold {

/// Holds one value for each name and batch: loaded columns with their ranges,
/// codes and links. It never holds a fold's result. It is thread-safe.
class KeptColumns {
public:
  /// The batch number of what concerns the whole table.
  static constexpr size_t kWhole = SIZE_MAX;

  /// Returns the kept value, or keeps what `make` gives. A value that was made
  /// from another `basis` is replaced, so links to old tables do not pile up.
  template <typename T>
  std::shared_ptr<const T> get(const std::string &name, size_t batch,
                               llvm::function_ref<T()> make,
                               const std::string &basis = {}) {
    Entry &entry = find(name, batch);
    std::lock_guard lock(entry.making);
    if (!entry.value || entry.basis != basis) {
      entry.value = std::make_shared<const T>(make());
      entry.basis = basis;
    }
    return std::static_pointer_cast<const T>(entry.value);
  }

private:
  struct Entry {
    std::mutex making;
    std::string basis;
    std::shared_ptr<const void> value;
  };

  Entry &find(const std::string &name, size_t batch) {
    std::lock_guard lock(mutex);
    return entries[name][batch];
  }

  std::mutex mutex;
  std::map<std::string, std::map<size_t, Entry>> entries;
};

} // namespace segfold

#endif // SEGFOLD_TABLES_KEPTCOLUMNS_H
