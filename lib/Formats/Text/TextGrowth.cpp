// Tells a text file that has grown from one that was rewritten.

#include "Formats/Text/TextSource.h"
#include "Support/TextDigest.h"
#include "llvm/Support/xxhash.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

using namespace segfold;

/// States hold the fingerprints, so this never changes.
constexpr uint64_t kHashedBytes = 1 << 18;

TextSource::Prefix TextSource::readPrefix(uint64_t bytes, Poll poll) const {
  auto file = openFile(arrow::default_memory_pool());
  std::string digest = getDigest("");
  uint64_t feeds = 0, returns = 0;
  bool endsLine = false, isWide = false;
  for (uint64_t first = 0; first < bytes; first += kHashedBytes) {
    if (poll)
      poll();
    BufferPtr block =
        readBytes(*file, first, std::min(kHashedBytes, bytes - first));
    llvm::StringRef text = std::string_view(*block);
    digest = getDigest(digest + std::to_string(llvm::xxh3_64bits(text)));
    (text.contains('\n') ? feeds : returns) += TextWindow::countLines(text);
    endsLine = text.ends_with('\n') || text.ends_with('\r');
    // In UTF-16 a byte is no character, and the first two say how to read all.
    isWide |= !first && text.contains('\0');
  }
  Prefix prefix{{bytes, digest}};
  if (endsLine && !isWide)
    prefix.end = {.byte = bytes, .line = 1 + (feeds ? feeds : returns)};
  return prefix;
}

Fingerprint TextSource::takeFingerprint(Poll poll) {
  if (!mayGrow())
    return FileSource::takeFingerprint(poll);
  if (!fingerprint) {
    fingerprint = readPrefix(countBytes(), poll).fingerprint;
    checkUnchanged();
  }
  return *fingerprint;
}

void TextSource::checkUnchanged() const {
  if (!hasChanged())
    return;
  if (fingerprint && mayGrow())
    if (Prefix now = readPrefix(countBytes(), nullptr);
        now.end && now.fingerprint == fingerprint)
      return;
  FileSource::checkUnchanged();
}

std::optional<TextPosition>
TextSource::findGrowth(const Fingerprint &earlier,
                       llvm::ArrayRef<std::string> names, Poll poll) {
  if (!mayGrow() || earlier.bytes >= countBytes())
    return std::nullopt;
  // This comes first, so a rewrite between the two passes shows in one.
  takeFingerprint(poll);
  Prefix prefix = readPrefix(earlier.bytes, poll);
  if (!prefix.end || prefix.fingerprint != earlier ||
      !keepsRows(earlier.bytes, names))
    return std::nullopt;
  return prefix.end;
}
