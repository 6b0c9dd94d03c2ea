// Searches and writes a partition's history: blocks of sorted entries, each
// followed by its XXH3 hash.

#include "Store/History.h"

#include "Columns/ArrowErrors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace segfold;

using Entry = History::Entry;
using Key = decltype(Entry::key);

static_assert(sizeof(Entry) == 32);
constexpr uint64_t kBlockEntries = 64;
constexpr uint64_t kBlockBytes = kBlockEntries * sizeof(Entry) + 8;

/// The value of the last is its rows, and that of the one before its digest.
enum Tag : uint8_t { AppendWithoutDigest, AppendWithDigest, LoneSegment };

static Key readKey(llvm::StringRef digits) {
  Key key = {};
  llvm::fromHex(digits).copy(reinterpret_cast<char *>(key.data()), key.size());
  return key;
}

static uint64_t readWord(llvm::StringRef digits) {
  uint64_t word = 0;
  return digits.getAsInteger(16, word) ? 0 : word;
}

static uint64_t hashBlock(llvm::ArrayRef<Entry> block) {
  return llvm::xxh3_64bits(
      llvm::ArrayRef(reinterpret_cast<const uint8_t *>(block.data()),
                     block.size() * sizeof(Entry)));
}

Entry Entry::ofSegment(const std::string &id, const SegmentSpan &span) {
  if (span.isLone())
    return {readKey(id), LoneSegment, span.rows};
  return {readKey(id), readWord(span.writer), span.first};
}

Entry Entry::ofAppend(const Footer::Append &append) {
  return {readKey(append.key),
          append.digest.empty() ? AppendWithoutDigest : AppendWithDigest,
          readWord(append.digest)};
}

History::History(const Footer &footer, InputPtr input, std::string name)
    : input(std::move(input)), name(std::move(name)) {
  if (footer.history) {
    place = *footer.history;
    return;
  }
  std::vector<Entry> entries;
  for (const SegmentSpan &span : footer.segments)
    entries.push_back(Entry::ofSegment(span.writer, span));
  llvm::append_range(entries, llvm::map_range(footer.appends, Entry::ofAppend));
  std::ranges::stable_sort(entries, {}, &Entry::key);
  for (const Entry &entry : entries)
    blocks[place.entries++ / kBlockEntries].push_back(entry);
}

History::Block History::readBlock(uint64_t number) const {
  if (auto found = blocks.find(number); found != blocks.end())
    return found->second;
  Block block(std::min(kBlockEntries, place.entries - number * kBlockEntries));
  size_t size = block.size() * sizeof(Entry);
  auto bytes = check(
      input->ReadAt(static_cast<int64_t>(place.offset + number * kBlockBytes),
                    static_cast<int64_t>(size + 8)),
      "cannot read " + name, ErrorCode::Corrupt);
  uint64_t hash = 0;
  if (std::cmp_equal(bytes->size(), size + 8)) {
    std::memcpy(block.data(), bytes->data(), size);
    std::memcpy(&hash, bytes->data() + size, 8);
  }
  if (hash != hashBlock(block))
    fail(ErrorCode::Corrupt,
         "{0} is damaged: its list of segments fails its checksum", name);
  return block;
}

const Entry *History::find(const std::string &digits) const {
  Key key = readKey(digits);
  for (uint64_t first = 0, end = llvm::divideCeil(place.entries, kBlockEntries);
       first < end;) {
    uint64_t middle = std::midpoint(first, end);
    if (!blocks.contains(middle))
      blocks.emplace(middle, readBlock(middle));
    const Block &block = blocks.at(middle);
    auto found = std::ranges::lower_bound(block, key, {}, &Entry::key);
    if (found == block.end())
      first = middle + 1;
    else if (found->key == key)
      return &*found;
    else if (found == block.begin())
      end = middle;
    else
      break;
  }
  return nullptr;
}

void History::forEach(llvm::function_ref<void(const Entry &)> visit) const {
  for (uint64_t block :
       llvm::seq(llvm::divideCeil(place.entries, kBlockEntries)))
    llvm::for_each(readBlock(block), visit);
}

std::optional<Footer::Append>
History::findAppend(const std::string &key) const {
  const Entry *entry = find(key);
  if (!entry)
    return std::nullopt;
  return Footer::Append{key, entry->tag == AppendWithDigest
                                 ? llvm::formatv("{0:x-16}", entry->value).str()
                                 : ""};
}

SegmentSpans History::listLoneSegments() const {
  SegmentSpans spans;
  forEach([&](const Entry &entry) {
    if (entry.tag == LoneSegment)
      spans.push_back(SegmentSpan::ofLoneSegment(
          llvm::toHex(entry.key, /*LowerCase=*/true), entry.value));
  });
  return spans;
}

uint64_t History::digestSegments(const SegmentSpan &span) const {
  uint64_t digest = 0, writer = readWord(span.writer);
  forEach([&](const Entry &entry) {
    if (entry.tag == writer && entry.value >= span.first &&
        entry.value < span.end)
      digest +=
          SegmentSpan::digestId(llvm::toHex(entry.key, /*LowerCase=*/true));
  });
  return digest;
}

Footer::HistoryPlace History::write(std::vector<Entry> more,
                                    OutputFile &output) const {
  Footer::HistoryPlace written{.offset =
                                   static_cast<uint64_t>(check(output.Tell()))};
  Block block;
  auto finishBlock = [&] {
    uint64_t hash = hashBlock(block);
    output.append({reinterpret_cast<const char *>(block.data()),
                   block.size() * sizeof(Entry)});
    output.append({reinterpret_cast<const char *>(&hash), sizeof(hash)});
    block.clear();
  };
  // An append whose segments are merged at several times counts as at first.
  auto add = [&, last = std::optional<Key>()](const Entry &entry) mutable {
    if (std::exchange(last, entry.key) == entry.key)
      return;
    block.push_back(entry);
    if (++written.entries % kBlockEntries == 0)
      finishBlock();
  };

  std::ranges::stable_sort(more, {}, &Entry::key);
  auto next = more.begin();
  forEach([&](const Entry &entry) {
    while (next != more.end() && next->key < entry.key)
      add(*next++);
    add(entry);
  });
  while (next != more.end())
    add(*next++);
  if (!block.empty())
    finishBlock();
  return written;
}
