// Compares what a store holds with what its ledger says that it should.

#include "Store/Losses.h"

#include "llvm/ADT/StringMap.h"

using namespace segfold;

AppendTallies::AppendTallies(const Ledger &ledger)
    : compacted(ledger.getCompaction().lastAppend) {
  for (const auto &[number, segments, key] : ledger.getAppends())
    tallies[number] = {.number = number, .expected = segments, .key = key};
}

void AppendTallies::addFolder(uint64_t number, const std::string &key) {
  tallies.try_emplace(number, Tally{.number = number, .key = key});
}

void AppendTallies::addSegment(uint64_t number, uint64_t index) {
  // Without a record in the ledger, a gap in the indices still shows.
  Tally &tally = tallies[number];
  tally.expected = std::max(tally.expected, index + 1);
  ++tally.found;
}

uint64_t AppendTallies::getLastNumber() const {
  return std::max(compacted, tallies.empty() ? 0 : tallies.rbegin()->first);
}

std::vector<AppendTallies::Tally> AppendTallies::findLosses() const {
  llvm::StringMap<uint64_t> lastWithKey;
  for (const auto &[number, tally] : tallies)
    lastWithKey[tally.key] = number;
  std::vector<Tally> losses;
  for (const auto &[number, tally] : tallies)
    if (number > compacted && tally.found < tally.expected &&
        (tally.key.empty() || lastWithKey[tally.key] == number))
      losses.push_back(tally);
  return losses;
}
