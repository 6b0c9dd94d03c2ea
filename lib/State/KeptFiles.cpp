// Tells the files that a state has kept from those that have their names now.

#include "State/KeptFiles.h"

#include "Formats/FileSource.h"
#include "Tables/FolderColumns.h"
#include "llvm/ADT/StringSet.h"

using namespace segfold;

using llvm::ArrayRef;

namespace {
/// The files of a table.
class PresentFiles {
public:
  PresentFiles(ArrayRef<SourcePtr> sources, ArrayRef<std::string> columns,
               Source::Poll poll);

  Source *findByName(const Covered &covered) const {
    return byId.lookup(covered.source.id);
  }
  /// Returns the file that it has become by a rename, which may have grown.
  Source *findRenamed(const Covered &covered) const;
  /// Whether the file has the covered rows, and perhaps more.
  bool hasRows(const Covered &covered, Source &file) const {
    return hasGrown(covered, file) || covered.matches(file.identity, [&] {
      return file.takeFingerprint(poll);
    });
  }

private:
  bool hasGrown(const Covered &covered, Source &file) const {
    return !covered.fingerprint.digest.empty() &&
           file.findGrowth(covered.fingerprint, columns, poll);
  }

  ArrayRef<std::string> columns;
  Source::Poll poll;
  llvm::StringMap<Source *> byId, byInode;
};
} // namespace

PresentFiles::PresentFiles(ArrayRef<SourcePtr> sources,
                           ArrayRef<std::string> columns, Source::Poll poll)
    : columns(columns), poll(poll) {
  for (const SourcePtr &source : sources)
    if (const SourceIdentity &file = source->identity;
        file.kind == SourceIdentity::Kind::File)
      byId[file.id] = byInode[FileSource::getInode(file.version)] =
          source.get();
}

/// A new file may well get the inode of a deleted one, and have equal rows.
Source *PresentFiles::findRenamed(const Covered &covered) const {
  const std::string &version = covered.source.version;
  Source *own = findByName(covered);
  Source *file = byInode.lookup(FileSource::getInode(version));
  if (!file || (own && FileSource::getInode(own->identity.version) ==
                           FileSource::getInode(version)))
    return nullptr;
  bool isUnwritten = FileSource::getLastWrite(file->identity.version) ==
                     FileSource::getLastWrite(version);
  return (isUnwritten ? hasRows(covered, *file) : hasGrown(covered, *file))
             ? file
             : nullptr;
}

static void rename(Covered &covered, const SourceIdentity &file) {
  auto getFolderValues = [](const std::filesystem::path &path) {
    return readFolderNames(path.parent_path());
  };
  // Without these it counts as changed.
  if (getFolderValues(covered.source.id) != getFolderValues(file.id)) {
    covered.source.version.clear();
    covered.fingerprint = {};
  }
  covered.source.id = file.id;
  covered.source.name = file.name;
  covered.hasVanished = false;
}

Coverage segfold::followFiles(const Coverage &coverage,
                              ArrayRef<SourcePtr> sources, bool keeps,
                              ArrayRef<std::string> columns,
                              Source::Poll poll) {
  PresentFiles present(sources, columns, poll);
  std::vector<Covered> all = coverage.getSources();
  std::vector<Covered *> unmoved;
  llvm::StringSet<> newNames;
  for (Covered &covered : all) {
    if (covered.source.kind != SourceIdentity::Kind::File)
      continue;
    Source *file = keeps ? present.findRenamed(covered) : nullptr;
    if (file && newNames.insert(file->identity.id).second)
      rename(covered, file->identity);
    else
      unmoved.push_back(&covered);
  }
  for (Covered *covered : unmoved) {
    Source *file = present.findByName(*covered);
    bool isReplaced =
        file && (newNames.contains(file->identity.id) ||
                 (covered->hasVanished && !present.hasRows(*covered, *file)));
    if (isReplaced)
      covered->source.id += " as of " + covered->source.version;
    covered->hasVanished = !file || isReplaced;
  }
  return Coverage(all);
}
