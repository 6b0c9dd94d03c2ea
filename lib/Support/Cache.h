// A bounded cache that many threads share.

#ifndef SEGFOLD_SUPPORT_CACHE_H
#define SEGFOLD_SUPPORT_CACHE_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

namespace segfold {

/// Keeps the most recently used values. Threads that want the same missing
/// value wait for one of them to make it; other keys are not held up.
template <typename T>
class Cache {
public:
  explicit Cache(size_t capacity) : capacity(capacity) {}

  std::shared_ptr<T> get(std::string_view key,
                         llvm::function_ref<std::shared_ptr<T>()> make) {
    std::shared_ptr<Entry> entry = touch(key);
    std::lock_guard lock(entry->making);
    if (!entry->value)
      entry->value = make();
    return entry->value;
  }

  /// Drops every value, and returns how many there were.
  size_t clear() {
    std::lock_guard lock(mutex);
    index.clear();
    return std::exchange(entries, {}).size();
  }

private:
  struct Entry {
    std::string key;
    std::mutex making;
    std::shared_ptr<T> value;
  };
  using Entries = std::list<std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> touch(std::string_view key) {
    std::lock_guard lock(mutex);
    if (auto found = index.find(key); found != index.end()) {
      entries.splice(entries.begin(), entries, found->second);
      return entries.front();
    }
    auto entry = entries.emplace_front(std::make_shared<Entry>());
    entry->key = key;
    index[entry->key] = entries.begin();
    if (entries.size() > capacity) {
      index.erase(entries.back()->key);
      entries.pop_back();
    }
    return entry;
  }

  const size_t capacity;
  std::mutex mutex;
  /// The most recently used comes first.
  Entries entries;
  std::unordered_map<std::string_view, typename Entries::iterator> index;
};

} // namespace segfold

#endif // SEGFOLD_SUPPORT_CACHE_H
