// A growing list of words, as a group's record.

#ifndef SEGFOLD_GROUPING_WORDLIST_H
#define SEGFOLD_GROUPING_WORDLIST_H

#include "Grouping/Groups.h"

namespace segfold {

/// Gives lists their blocks, and frees them all at once. They count as held.
class BlockArena {
public:
  explicit BlockArena(Workspace &workspace) : workspace(workspace) {}

  uint64_t *allocate(size_t words);

private:
  Workspace &workspace;
  std::vector<std::pair<BufferPtr, Workspace::Reservation>> slabs;
  llvm::MutableArrayRef<uint64_t> rest;
};

/// It lies in a table of groups, as slots do, and all zeros is the empty one.
/// Merging two hands the blocks of one to the other.
class WordList {
public:
  static RecordType getRecordType();

  void append(uint64_t word, BlockArena &arena) {
    if (next == end)
      grow(arena);
    *next++ = word;
    ++rows;
  }
  void append(llvm::ArrayRef<uint64_t> words, BlockArena &arena);
  void appendNull() { ++rows; }

  /// Those of nulls too.
  uint64_t countRows() const { return rows; }
  /// Lists its words, in no order.
  void
  listBlocks(llvm::SmallVectorImpl<llvm::ArrayRef<uint64_t>> &blocks) const;

private:
  /// Its words follow it.
  struct Block {
    Block *previous;
    /// For the last of a list: the room in it.
    uint64_t size;
  };

  void grow(BlockArena &arena);
  void merge(WordList other);

  uint64_t rows;
  Block *last;
  /// The room that is left there.
  uint64_t *next, *end;
};

} // namespace segfold

#endif // SEGFOLD_GROUPING_WORDLIST_H
