// A file system that can fail any call, and knows what a power cut would leave.

#ifndef SEGFOLD_TEST_STOREDISK_H
#define SEGFOLD_TEST_STOREDISK_H

#include "Support/FileSystem.h"

#include <functional>
#include <map>
#include <optional>

namespace segfold::test {

/// A tree of files by relative path, in which a directory has no contents.
using Image = std::map<std::filesystem::path, std::optional<std::string>>;

/// Works on real files in a folder of its own, but only records the syncs.
class Disk : public FileSystem {
public:
  /// All of `image` is durable.
  explicit Disk(const Image &image = {});
  Disk(const Disk &) = delete;
  ~Disk() override;

  /// Returns what a power cut leaves. `survives` decides for each unsynced
  /// change to a directory, and for each half of a file's unsynced bytes.
  Image cutPower(const std::function<bool()> &survives) const;
  Image loseUnsynced() const;
  Image keepUnsynced() const;

  std::unique_ptr<WritableFile> create(const Path &path) override;
  std::unique_ptr<ReadableFile> open(const Path &path) override;
  std::vector<std::string> list(const Path &directory) override;
  std::unique_ptr<Lock> lock(const Path &directory, Locking how,
                             const std::function<void()> &poll) override;
  void createDirectory(const Path &directory) override;
  void rename(const Path &from, const Path &to) override;
  void remove(const Path &path) override;
  void syncDirectory(const Path &directory) override;

  const Path root;
  /// What it throws fails the call.
  std::function<void()> beforeCall = [] {};
  /// A write past so many more bytes is cut short, and fails.
  size_t freeBytes = SIZE_MAX;

private:
  class Writer;
  class Reader;

  struct Node {
    std::optional<std::string> bytes;
    size_t syncedBytes = 0;
    std::map<std::string, Node *> entries = {};
  };
  struct Entry {
    Node *directory = nullptr;
    std::string name;
  };
  /// A creation, a rename or a removal, which survives whole or not at all.
  struct Change {
    Entry from, to;
    Node *node;
    bool isSynced = false;
  };

  Node *find(const Path &path) const;
  Entry findEntry(const Path &path) const;
  Node *add(const Path &path, std::optional<std::string> bytes);
  void record(const Change &change);

  std::vector<std::unique_ptr<Node>> nodes;
  std::vector<Change> changes;
};

} // namespace segfold::test

#endif // SEGFOLD_TEST_STOREDISK_H
