// Spells the order of rows as unsigned words.

#ifndef SEGFOLD_SORTING_SORTWORDS_H
#define SEGFOLD_SORTING_SORTWORDS_H

#include "Columns/Chunk.h"
#include "Program/Program.h"

namespace segfold {

using Ordering = llvm::ArrayRef<Subplan::Order>;
/// Gives the column of a term. It is asked only once a term must break a tie.
using GetColumn = llvm::function_ref<Column(unsigned column)>;

/// Each row stands for a string of 64-bit words, which compare as SQL orders
/// the rows. A term has a word that places its nulls, and then those of its
/// value. Most rows are told apart by few words, so each is made on demand.
class SortWords {
public:
  SortWords(Ordering order, GetColumn getColumn, RowNumbers rows,
            arrow::MemoryPool *pool)
      : order(order), getColumn(getColumn), rows(rows), pool(pool),
        terms(order.size()) {}

  /// A place in the strings. Step 0 is the word for nulls.
  struct Place {
    size_t term = 0, step = 0;
  };
  struct Entry {
    uint64_t word;
    /// An index in `rows`.
    uint32_t index;
  };

  /// Returns an entry for each row, with no word.
  PooledArray<Entry> listEntries() const;
  /// Gives entries their words at a place. They agree on all earlier ones.
  void fill(Place place, llvm::MutableArrayRef<Entry> entries);
  /// Whether all rows are known to have the same word there.
  bool isConstant(Place place) {
    return !place.step && !getTerm(place.term).positions.mayHaveNulls;
  }
  /// Returns the next place of the rows that have this word, if there is one.
  std::optional<Place> advance(Place place, uint64_t word);

private:
  struct Term {
    Column column;
    Positions positions;
  };

  const Term &getTerm(size_t term);

  Ordering order;
  GetColumn getColumn;
  RowNumbers rows;
  arrow::MemoryPool *pool;
  std::vector<std::optional<Term>> terms;
};

} // namespace segfold

#endif // SEGFOLD_SORTING_SORTWORDS_H
