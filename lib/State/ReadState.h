// Reads a state's file, and checks it.

#ifndef SEGFOLD_STATE_READSTATE_H
#define SEGFOLD_STATE_READSTATE_H

#include "Planning/StoredPlan.h"
#include "State/StateImpl.h"

namespace segfold {

/// Damage throws `Corrupt`, and a later format `Unsupported`.
class StateReader {
public:
  /// Reads the metadata. Messages call the file `name`.
  StateReader(std::shared_ptr<arrow::io::RandomAccessFile> file,
              std::string name);

  /// Has all but the groups and the kept tables.
  const State::Impl &getHeader() const { return header; }
  uint64_t countBytes() const;
  State::Impl read(Workspace &workspace) const;
  /// Reads only the groups of some base subplans, by their places in a state.
  std::vector<HeldChunks> readGroups(llvm::ArrayRef<size_t> wanted,
                                     Workspace &workspace) const;

private:
  /// The parts are numbered as in the file, and ascend.
  State::Impl readParts(const std::vector<int> &parts,
                        Workspace &workspace) const;
  size_t countParts() const;

  std::shared_ptr<arrow::io::RandomAccessFile> file;
  std::string name;
  std::shared_ptr<const RestoredPlan> restored;
  State::Impl header;
  /// Of each part.
  std::vector<std::string> digests;
};

} // namespace segfold

#endif // SEGFOLD_STATE_READSTATE_H
