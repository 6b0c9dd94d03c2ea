// Decompresses Snappy, which most Parquet files use.
//
// A block is its size and then elements. An element's first byte, its tag, says
// whether it is a literal, whose bytes follow, or a copy of earlier output,
// whose distance follows.

#include "Formats/Parquet/Snappy.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/LEB128.h"

#include <parquet/exception.h>

using namespace segfold;

/// An element of up to this many bytes is one load and one store.
constexpr ptrdiff_t kMoveBytes = 16;
/// The longest that a tag can spell by itself.
constexpr ptrdiff_t kLongestElement = 64;

namespace {
/// The low two bits of a tag.
enum ElementKind : uint8_t { kLiteral, kNearCopy, kCopy, kFarCopy };

struct Tag {
  uint8_t length;
  /// The bytes that follow it, and hold a distance or a literal's length.
  uint8_t extraBytes;
  /// A copy's distance is this, plus the next four bytes under the mask.
  uint16_t distance;
  uint32_t mask;
};
} // namespace

static constexpr std::array<Tag, 256> kTags = [] {
  std::array<Tag, 256> tags;
  for (unsigned byte = 0; byte < tags.size(); ++byte) {
    auto length = static_cast<uint8_t>(byte / 4 + 1);
    auto nearLength = static_cast<uint8_t>(byte / 4 % 8 + 4);
    auto lengthBytes = static_cast<uint8_t>(length > 60 ? length - 60 : 0);
    // A literal's distance only has to pass the test for overlap.
    std::array<Tag, 4> kinds = {
        Tag{length, lengthBytes, kMoveBytes, 0},
        Tag{nearLength, 1, static_cast<uint16_t>(byte / 32 << 8), 0xFF},
        Tag{length, 2, 0, 0xFFFF}, Tag{UINT8_MAX, 4, 0, UINT32_MAX}};
    tags[byte] = kinds[byte % 4];
  }
  return tags;
}();

[[noreturn]] static void refuseSnappy() {
  throw parquet::ParquetException("a page's Snappy data is damaged");
}

SnappyBlock::SnappyBlock(llvm::ArrayRef<uint8_t> bytes) {
  unsigned used = 0;
  const char *error = nullptr;
  size = llvm::decodeULEB128(bytes.begin(), &used, bytes.end(), &error);
  if (error || bytes.empty() || size > INT32_MAX ||
      size > bytes.size() * kLongestElement / 3)
    refuseSnappy();
  elements = bytes.drop_front(used);
}

/// The bytes may overlap.
static void moveBytes(uint8_t *to, const uint8_t *from) {
  std::array<uint8_t, kMoveBytes> held;
  std::memcpy(held.data(), from, kMoveBytes);
  std::memcpy(to, held.data(), kMoveBytes);
}

/// Repeats the last `distance` bytes. It may write up to `last`.
static void repeatOutput(uint8_t *out, ptrdiff_t distance, ptrdiff_t length,
                         const uint8_t *last) {
  const uint8_t *from = out - distance, *end = out + length;
  if (last - end < kMoveBytes) {
    while (out < end)
      *out++ = *from++;
    return;
  }
  // Each of these doubles a short pattern.
  for (; out < end && out - from < kMoveBytes; out += out - from)
    moveBytes(out, from);
  for (; out < end; out += kMoveBytes, from += kMoveBytes)
    moveBytes(out, from);
}

void SnappyBlock::decompress(uint8_t *first) const {
  const uint8_t *in = elements.begin(), *end = elements.end();
  uint8_t *out = first, *last = first + size;
  while (in < end) {
    // Short elements, far from all ends. Their kinds are hard to predict, so
    // both of the possible next tags are loaded, and nothing branches.
    for (size_t byte = *in;
         end - in > kLongestElement + 1 && last - out >= kMoveBytes;) {
      Tag tag = kTags[byte];
      ptrdiff_t distance =
          tag.distance + (llvm::support::endian::read32le(in + 1) & tag.mask);
      if (tag.length > kMoveBytes || distance < tag.length ||
          distance > out - first) [[unlikely]]
        break;
      size_t kind = byte % 4, literalBytes = byte / 4 + 2, copyBytes = kind + 1;
      const volatile uint8_t *tags = in;
      size_t afterLiteral = tags[literalBytes], afterCopy = tags[copyBytes];
      moveBytes(out, kind ? out - distance : in + 1);
      out += tag.length;
      in += __builtin_unpredictable(kind) ? copyBytes : literalBytes;
      byte = __builtin_unpredictable(kind) ? afterCopy : afterLiteral;
    }

    uint8_t byte = *in++;
    Tag tag = kTags[byte];
    if (tag.extraBytes > end - in)
      refuseSnappy();
    int64_t extra = 0,
            length = byte % 4 == kFarCopy ? byte / 4 + 1 : tag.length;
    for (unsigned i = 0; i < tag.extraBytes; ++i)
      extra |= int64_t{*in++} << 8 * i;
    if (byte % 4 == kLiteral) {
      length = tag.extraBytes ? extra + 1 : length;
      if (length > end - in || length > last - out)
        refuseSnappy();
      std::memcpy(out, std::exchange(in, in + length), length);
    } else {
      int64_t distance = tag.distance + extra;
      if (!distance || distance > out - first || length > last - out)
        refuseSnappy();
      repeatOutput(out, distance, length, last);
    }
    out += length;
  }
  if (out != last)
    refuseSnappy();
}
