// The ids of the segments and appends that a partition holds.
//
// They lie in the partition's file, outside Parquet's pages and footer, and so
// are committed with the rows. They are sorted, so a search reads a few blocks
// however long the store has lived.

#ifndef SEGFOLD_STORE_HISTORY_H
#define SEGFOLD_STORE_HISTORY_H

#include "Store/Metadata.h"
#include "Store/Streams.h"

#include <map>

namespace segfold {

/// It serves one thread at a time. Reading a damaged block throws `Corrupt`.
class History {
public:
  /// As it is stored, little-endian.
  struct Entry {
    static Entry ofSegment(const std::string &id, const SegmentSpan &span);
    static Entry ofAppend(const Footer::Append &append);

    /// A segment's id, or an append's key.
    std::array<uint8_t, 16> key;
    /// A segment's writer and its first place. The lowest tags mark the other
    /// kinds of entry.
    uint64_t tag, value;
  };

  History() = default;
  /// Of the partition in `input`, which messages call `name`.
  History(const Footer &footer, InputPtr input, std::string name);

  bool hasSegment(const std::string &id) const { return find(id); }
  std::optional<Footer::Append> findAppend(const std::string &key) const;

  /// These two read all entries.
  SegmentSpans listLoneSegments() const;
  /// Returns the digest of the segments that start within `span`.
  uint64_t digestSegments(const SegmentSpan &span) const;

  /// Writes its entries and more, and returns where they lie.
  Footer::HistoryPlace write(std::vector<Entry> more, OutputFile &output) const;

private:
  using Block = std::vector<Entry>;

  Block readBlock(uint64_t number) const;
  const Entry *find(const std::string &key) const;
  void forEach(llvm::function_ref<void(const Entry &)> visit) const;

  InputPtr input;
  std::string name;
  Footer::HistoryPlace place;
  /// Those that searches have read. In format 1 they all come from the footer.
  mutable std::map<uint64_t, Block> blocks;
};

} // namespace segfold

#endif // SEGFOLD_STORE_HISTORY_H
