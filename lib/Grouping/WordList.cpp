// Grows and merges lists of words.

#include "Grouping/WordList.h"

#include "Columns/ArrowErrors.h"

using namespace segfold;

/// A slab has room for several of the largest blocks.
constexpr uint64_t kMostBlockWords = 1 << 11;

uint64_t *BlockArena::allocate(size_t words) {
  if (rest.size() < words) {
    // They double up to 16 MiB, or a fair part of the thread's memory.
    uint64_t most =
        std::min<uint64_t>(16 << 20, workspace.getThreadShare() / 8);
    uint64_t bytes = std::max(
        64 * kMostBlockWords,
        slabs.empty()
            ? 0
            : std::min<uint64_t>(most, 2 * slabs.back().first->size()));
    BufferPtr slab =
        allocateBytes(static_cast<int64_t>(bytes), getPool(workspace.options));
    slabs.emplace_back(slab, workspace.reserve(bytes));
    rest = {slab->mutable_data_as<uint64_t>(), bytes / 8};
  }
  return std::exchange(rest, rest.drop_front(words)).data();
}

/// A list grows by half, so at most a third of its room is idle.
void WordList::grow(BlockArena &arena) {
  constexpr size_t kHeaderWords = sizeof(Block) / 8;
  uint64_t size = std::clamp<uint64_t>(rows / 2, 2, kMostBlockWords);
  uint64_t *room = arena.allocate(kHeaderWords + size);
  last = new (room) Block{last, size};
  next = room + kHeaderWords;
  end = next + size;
}

void WordList::append(llvm::ArrayRef<uint64_t> words, BlockArena &arena) {
  while (!words.empty()) {
    if (next == end)
      grow(arena);
    llvm::ArrayRef fitting = words.take_front(end - next);
    next = llvm::copy(fitting, next);
    rows += fitting.size();
    words = words.drop_front(fitting.size());
  }
}

void WordList::listBlocks(
    llvm::SmallVectorImpl<llvm::ArrayRef<uint64_t>> &blocks) const {
  for (const Block *block = last; block; block = block->previous)
    blocks.emplace_back(reinterpret_cast<const uint64_t *>(block + 1),
                        block->size - (block == last ? end - next : 0));
}

void WordList::merge(WordList other) {
  uint64_t all = rows + other.rows;
  // Only the shorter is walked.
  if (!last || (other.last && other.rows > rows))
    std::swap(*this, other);
  rows = all;
  if (!other.last)
    return;
  other.last->size -= other.end - other.next;
  Block *first = other.last;
  while (first->previous)
    first = first->previous;
  first->previous = std::exchange(last->previous, other.last);
}

RecordType WordList::getRecordType() {
  auto seed = [](void *lists, uint64_t count) {
    std::fill_n(static_cast<WordList *>(lists), count, WordList());
  };
  auto merge = [](void *into, const void *from, const uint32_t *map,
                  uint64_t count) {
    for (uint64_t i = 0; i < count; ++i)
      static_cast<WordList *>(into)[map ? map[i] : i].merge(
          static_cast<const WordList *>(from)[i]);
  };
  return {sizeof(WordList), offsetof(WordList, rows), seed, merge};
}
