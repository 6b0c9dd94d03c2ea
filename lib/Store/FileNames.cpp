// The names of a store's appends and segments.

#include "Store/FileNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace segfold;

using llvm::StringRef;

/// Takes so many hexadecimal digits from the front, after `separator`.
static bool consume(StringRef &name, StringRef separator, size_t digits,
                    std::string &taken) {
  if (!name.consume_front(separator))
    return false;
  taken = name.take_front(digits);
  name = name.substr(digits);
  return taken.size() == digits && llvm::all_of(taken, llvm::isHexDigit);
}

template <typename Number>
static bool consume(StringRef &name, StringRef separator, size_t digits,
                    Number &number, unsigned radix = 10) {
  std::string taken;
  return consume(name, separator, digits, taken) &&
         !StringRef(taken).getAsInteger(radix, number);
}

std::optional<AppendName> AppendName::parse(StringRef name) {
  AppendName append;
  if (consume(name, "", 12, append.number) &&
      (name.empty() || consume(name, "-", 32, append.key)) && name.empty())
    return append;
  return std::nullopt;
}

std::string AppendName::str() const {
  return llvm::formatv("{0:d12}{1}{2}", number, key.empty() ? "" : "-", key);
}

std::optional<SegmentName> SegmentName::parse(const FileSystem::Path &path) {
  SegmentName segment{path};
  std::string file = path.filename(), writer;
  StringRef name = file;
  if (!name.consume_back(".parquet") || !consume(name, "", 6, segment.index) ||
      !consume(name, "-", 32, segment.id) ||
      !consume(name, "-", 8, segment.checksum, /*radix=*/16))
    return std::nullopt;
  uint64_t number = 0, count = 0;
  if (name.empty())
    segment.span = SegmentSpan::ofLoneSegment(segment.id);
  else if (consume(name, "-", 16, writer) && consume(name, "-", 12, number) &&
           consume(name, "-", 6, count) && name.empty() && number &&
           segment.index < count)
    segment.span = SegmentSpan::ofSegment(segment.id, StringRef(writer).lower(),
                                          number, segment.index, count);
  else
    return std::nullopt;
  return segment;
}

std::string SegmentName::str(const std::string &writer, uint64_t number,
                             uint64_t count) const {
  return llvm::formatv("{0:d6}-{1}-{2:x-8}-{3}-{4:d12}-{5:d6}.parquet", index,
                       id, checksum, writer, number, count);
}
