// Mirrors each call in a model of what has been synced.

#include "StoreDisk.h"

#include "Support/RandomId.h"

using namespace segfold;
using namespace segfold::test;

class Disk::Writer : public WritableFile {
public:
  Writer(Disk &disk, std::unique_ptr<WritableFile> file, Node &node)
      : disk(disk), file(std::move(file)), node(node) {}

  void append(std::string_view bytes) override {
    disk.beforeCall();
    std::string_view fitting = bytes.substr(0, disk.freeBytes);
    disk.freeBytes -= fitting.size();
    file->append(fitting);
    *node.bytes += fitting;
    if (fitting.size() < bytes.size())
      fail(ErrorCode::Io, "the disk is full");
  }

  void sync() override {
    disk.beforeCall();
    node.syncedBytes = node.bytes->size();
  }

private:
  Disk &disk;
  std::unique_ptr<WritableFile> file;
  Node &node;
};

class Disk::Reader : public ReadableFile {
public:
  Reader(Disk &disk, std::unique_ptr<ReadableFile> file)
      : disk(disk), file(std::move(file)) {}

  uint64_t getSize() override {
    disk.beforeCall();
    return file->getSize();
  }

  size_t read(uint64_t offset, std::span<char> into) override {
    disk.beforeCall();
    return file->read(offset, into);
  }

private:
  Disk &disk;
  std::unique_ptr<ReadableFile> file;
};

Disk::Disk(const Image &image)
    : root(std::filesystem::temp_directory_path() /
           ("segfold-" + makeRandomId())) {
  FileSystem::createDirectory(root);
  nodes.push_back(std::make_unique<Node>());
  for (const auto &[path, bytes] : image) {
    if (bytes)
      FileSystem::create(root / path)->append(*bytes);
    else
      FileSystem::createDirectory(root / path);
    add(root / path, bytes);
    changes.back().isSynced = true;
  }
}

Disk::~Disk() {
  std::error_code ignored;
  std::filesystem::remove_all(root, ignored);
}

Disk::Node *Disk::find(const Path &path) const {
  Node *node = nodes.front().get();
  for (const Path &name : path.lexically_normal().lexically_relative(root))
    if (!name.empty() && name != ".")
      node = node->entries.at(name);
  return node;
}

Disk::Entry Disk::findEntry(const Path &path) const {
  return {find(path.parent_path()), path.filename()};
}

Disk::Node *Disk::add(const Path &path, std::optional<std::string> bytes) {
  size_t size = bytes ? bytes->size() : 0;
  nodes.push_back(std::make_unique<Node>(Node{std::move(bytes), size}));
  record({{}, findEntry(path), nodes.back().get()});
  return nodes.back().get();
}

void Disk::record(const Change &change) {
  if (change.from.directory)
    change.from.directory->entries.erase(change.from.name);
  if (change.to.directory)
    change.to.directory->entries[change.to.name] = change.node;
  changes.push_back(change);
}

Image Disk::cutPower(const std::function<bool()> &survives) const {
  std::map<const Node *, std::map<std::string, const Node *>> entries;
  for (const auto &[from, to, node, isSynced] : changes) {
    if (!isSynced && !survives())
      continue;
    entries[from.directory].erase(from.name);
    entries[to.directory][to.name] = node;
  }
  Image image;
  std::vector<std::pair<Path, const Node *>> unvisited = {{"", find(root)}};
  while (!unvisited.empty()) {
    auto [path, directory] = unvisited.back();
    unvisited.pop_back();
    for (const auto &[name, node] : entries[directory]) {
      std::optional<std::string> &bytes = image[path / name] = node->bytes;
      if (!bytes) {
        unvisited.emplace_back(path / name, node);
        continue;
      }
      size_t unsynced = bytes->size() - node->syncedBytes;
      if (!survives())
        bytes->resize(node->syncedBytes);
      else if (!survives())
        bytes->resize(node->syncedBytes + unsynced / 2);
    }
  }
  return image;
}

Image Disk::loseUnsynced() const {
  return cutPower([] { return false; });
}

Image Disk::keepUnsynced() const {
  return cutPower([] { return true; });
}

std::unique_ptr<FileSystem::WritableFile> Disk::create(const Path &path) {
  beforeCall();
  auto file = FileSystem::create(path);
  return std::make_unique<Writer>(*this, std::move(file), *add(path, ""));
}

std::unique_ptr<FileSystem::ReadableFile> Disk::open(const Path &path) {
  beforeCall();
  auto file = FileSystem::open(path);
  return file ? std::make_unique<Reader>(*this, std::move(file)) : nullptr;
}

std::vector<std::string> Disk::list(const Path &directory) {
  beforeCall();
  return FileSystem::list(directory);
}

std::unique_ptr<FileSystem::Lock>
Disk::lock(const Path &directory, Locking how,
           const std::function<void()> &poll) {
  beforeCall();
  return FileSystem::lock(directory, how, poll);
}

void Disk::createDirectory(const Path &directory) {
  beforeCall();
  if (std::filesystem::exists(directory))
    return;
  FileSystem::createDirectory(directory);
  add(directory, std::nullopt);
}

void Disk::rename(const Path &from, const Path &to) {
  beforeCall();
  FileSystem::rename(from, to);
  record({findEntry(from), findEntry(to), find(from)});
}

void Disk::remove(const Path &path) {
  beforeCall();
  bool existed = std::filesystem::exists(path);
  FileSystem::remove(path);
  if (existed && !std::filesystem::exists(path))
    record({findEntry(path), {}, nullptr});
}

void Disk::syncDirectory(const Path &directory) {
  beforeCall();
  if (directory == root / "..")
    return;
  const Node *synced = find(directory);
  // Syncing where a file came from says nothing of where it went.
  for (Change &change : changes)
    change.isSynced |= synced == (change.to.directory ? change.to.directory
                                                      : change.from.directory);
}
