// Compares what a store holds with what its ledger says that it should.

#ifndef SEGFOLD_STORE_LOSSES_H
#define SEGFOLD_STORE_LOSSES_H

#include "Store/Ledger.h"

#include <map>

namespace segfold {

/// Counts the segments of each append that no compaction has dealt with.
class AppendTallies {
public:
  explicit AppendTallies(const Ledger &ledger);

  /// These note what a listing finds.
  void addFolder(uint64_t number, const std::string &key);
  void addSegment(uint64_t number, uint64_t index);

  uint64_t getLastNumber() const;

  struct Tally {
    uint64_t number = 0, expected = 1, found = 0;
    std::string key;
  };
  /// Returns the appends that lack segments, unless a repeat has brought them
  /// back.
  std::vector<Tally> findLosses() const;

private:
  uint64_t compacted;
  std::map<uint64_t, Tally> tallies;
};

} // namespace segfold

#endif // SEGFOLD_STORE_LOSSES_H
