// A set of a column's values, as ranges.

#include "Program/ValueSet.h"

#include "llvm/ADT/STLExtras.h"

using namespace segfold;

SortKey segfold::readSortKey(std::string_view bytes, const ColumnType &type) {
  if (type.isBytes())
    return std::string(bytes);
  unsigned __int128 bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  Storage::Kind kind = type.getStorage().kind;
  if (kind == Storage::Kind::Float)
    return getFloatKey(
        bytes.size() == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                          : std::bit_cast<double>(static_cast<uint64_t>(bits)));
  size_t spare = kind == Storage::Kind::Signed ? 128 - 8 * bytes.size() : 0;
  return static_cast<__int128>(bits << spare) >> spare;
}

/// Returns the least key above `key`.
static SortKey getNext(SortKey key) {
  if (auto *text = std::get_if<std::string>(&key))
    text->push_back('\0');
  else
    ++std::get<__int128>(key);
  return key;
}

ValueSet ValueSet::atLeast(SortKey key) {
  ValueSet set;
  set.edges.push_back(std::move(key));
  return set;
}

ValueSet ValueSet::above(SortKey key) {
  return atLeast(getNext(std::move(key)));
}

ValueSet ValueSet::of(std::vector<SortKey> members) {
  llvm::sort(members);
  members.erase(llvm::unique(members), members.end());
  ValueSet set;
  for (const SortKey &member : members) {
    if (!set.edges.empty() && set.edges.back() == member)
      set.edges.pop_back();
    else
      set.edges.push_back(member);
    set.edges.push_back(getNext(member));
  }
  return set;
}

ValueSet ValueSet::startingWith(std::string prefix) {
  ValueSet set = atLeast(prefix);
  prefix.erase(prefix.find_last_not_of('\xFF') + 1);
  if (!prefix.empty()) {
    ++prefix.back();
    set.edges.emplace_back(std::move(prefix));
  }
  return set;
}

ValueSet ValueSet::operator~() const {
  ValueSet rest = *this;
  rest.hasLowest = !hasLowest;
  return rest;
}

ValueSet ValueSet::operator&(const ValueSet &other) const {
  ValueSet both;
  both.hasLowest = hasLowest && other.hasLowest;
  for (size_t i = 0, j = 0; i < edges.size() || j < other.edges.size();) {
    const SortKey &edge = j == other.edges.size() || (i < edges.size() &&
                                                      edges[i] < other.edges[j])
                              ? edges[i]
                              : other.edges[j];
    i += i < edges.size() && edges[i] == edge;
    j += j < other.edges.size() && other.edges[j] == edge;
    if ((hasKeysAfter(i) && other.hasKeysAfter(j)) !=
        both.hasKeysAfter(both.edges.size()))
      both.edges.push_back(edge);
  }
  return both;
}

/// Counts the edges up to and including `key`.
template <typename Stored, typename Key>
static size_t countPassed(llvm::ArrayRef<SortKey> edges, Key key) {
  auto isPassed = [&](const SortKey &edge) {
    return std::get<Stored>(edge) <= key;
  };
  return llvm::partition_point(edges, isPassed) - edges.begin();
}

bool ValueSet::contains(__int128 key) const {
  return hasKeysAfter(countPassed<__int128>(edges, key));
}

bool ValueSet::contains(std::string_view key) const {
  return hasKeysAfter(countPassed<std::string>(edges, key));
}

bool ValueSet::overlaps(const SortKey &min, const SortKey &max) const {
  auto next = llvm::upper_bound(edges, min);
  return hasKeysAfter(next - edges.begin()) ||
         (next != edges.end() && *next <= max);
}
