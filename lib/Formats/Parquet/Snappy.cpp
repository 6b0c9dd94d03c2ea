// Decompresses Snappy, which most Parquet files use.
//
// A block is its size and then elements. An element's first byte, its tag, says
// whether it is a literal, whose bytes follow, or a copy of earlier output,
// whose distance follows.
//
// Most of a page of numbers is *pairs*: a short literal, or none, and then a
// short copy. What takes the time is finding where the next one starts. So
// vectors first measure the pair that would start at each byte, and then one
// load leads from each pair to the next.

#include "Formats/Parquet/Snappy.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/LEB128.h"

#include <parquet/exception.h>

using namespace segfold;

/// One load and one store move this many bytes. No pair's copy is longer.
constexpr ptrdiff_t kMoveBytes = 16;
/// No pair's literal is longer.
constexpr int kPairLiteral = 8;
/// The longest that a tag can spell by itself.
constexpr ptrdiff_t kLongestElement = 64;
/// The input that is measured at once.
constexpr ptrdiff_t kWindowBytes = 1024;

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

/// By the byte of the input at which a pair would start.
struct PairSizes {
  /// The input that it takes, or 0 if there is no pair.
  std::array<uint8_t, kWindowBytes> whole;
  /// The input that its literal takes, with the tag.
  std::array<uint8_t, kWindowBytes> literal;
};

class Decompressor {
public:
  Decompressor(llvm::ArrayRef<uint8_t> input, uint8_t *first, size_t size)
      : in(input.begin()), end(input.end()), first(first), out(first),
        last(first + size) {}

  void run(VectorLevel level);

private:
  bool readPair(size_t literalBytes);
  void readElement();

  const uint8_t *in, *end;
  uint8_t *first, *out, *last;
};

using MovedBytes = std::array<uint8_t, kMoveBytes>;
} // namespace

static constexpr std::array<Tag, 256> kTags = [] {
  std::array<Tag, 256> tags;
  for (unsigned byte = 0; byte < tags.size(); ++byte) {
    auto length = static_cast<uint8_t>(byte / 4 + 1);
    auto nearLength = static_cast<uint8_t>(byte / 4 % 8 + 4);
    auto lengthBytes = static_cast<uint8_t>(length > 60 ? length - 60 : 0);
    std::array<Tag, 4> kinds = {
        Tag{length, lengthBytes, 0, 0},
        Tag{nearLength, 1, static_cast<uint16_t>(byte / 32 << 8), 0xFF},
        Tag{length, 2, 0, 0xFFFF}, Tag{length, 4, 0, UINT32_MAX}};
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
  MovedBytes held;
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
  // A number that repeats needs no loop, whose end would be hard to predict.
  if ((distance == 4 || distance == 8) && last - out >= kLongestElement) {
    std::array<uint8_t, 8> word;
    std::memcpy(word.data(), from, 4);
    std::memcpy(word.data() + 4, out - 4, 4);
    for (ptrdiff_t i = 0; i < kLongestElement; i += 8)
      llvm::copy(word, out + i);
    return;
  }
  // Each of these doubles a short pattern.
  for (; out < end && out - from < kMoveBytes; out += out - from)
    moveBytes(out, from);
  for (; out < end; out += kMoveBytes, from += kMoveBytes)
    moveBytes(out, from);
}

SEGFOLD_INLINE static inline void measurePairs(const uint8_t *__restrict in,
                                               ptrdiff_t count,
                                               PairSizes *__restrict sizes) {
  for (ptrdiff_t i = 0; i < count; ++i) {
    uint8_t tag = in[i], copyTag = tag;
#pragma GCC unroll 8
    for (int length = 1; length <= kPairLiteral; ++length) {
      uint8_t after = in[i + 1 + length];
      copyTag = tag == 4 * (length - 1) + kLiteral ? after : copyTag;
    }
    uint8_t kind = copyTag % 4;
    bool isShortCopy =
        kind == kNearCopy || (kind == kCopy && copyTag < 4 * kMoveBytes);
    uint8_t literal = tag % 4 == kLiteral ? tag / 4 + 2 : 0;
    sizes->literal[i] = literal;
    sizes->whole[i] = isShortCopy ? literal + 1 + kind : 0;
  }
}

/// Writes the pair that starts at `in`, unless it needs more care.
SEGFOLD_INLINE inline bool Decompressor::readPair(size_t literalBytes) {
  const uint8_t *copy = in + literalBytes;
  Tag tag = kTags[*copy];
  ptrdiff_t distance =
      tag.distance + (llvm::support::endian::read32le(copy + 1) & tag.mask);
  if (distance < tag.length || distance > out - first ||
      last - out < 2 * kMoveBytes) [[unlikely]]
    return false;
  uint8_t *middle = out + literalBytes - (literalBytes != 0);
  // A copy often reads just what the last one wrote. The CPU hands that on
  // without a stall only if the literal's store has not come in between.
  MovedBytes copied;
  std::memcpy(copied.data(), middle - distance, kMoveBytes);
  moveBytes(out, in + 1);
  if (middle - distance + tag.length > out)
    moveBytes(middle, middle - distance);
  else
    std::memcpy(middle, copied.data(), kMoveBytes);
  out = middle + tag.length;
  return true;
}

SEGFOLD_INLINE inline void Decompressor::readElement() {
  uint8_t byte = *in++;
  Tag tag = kTags[byte];
  if (tag.extraBytes > end - in)
    refuseSnappy();
  int64_t extra = 0, length = tag.length;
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

SEGFOLD_INLINE inline void Decompressor::run(VectorLevel level) {
  PairSizes sizes;
  // A pair is read with loads that reach past it.
  while (end - in > 2 * kMoveBytes) {
    const uint8_t *window = in;
    ptrdiff_t count = std::min(kWindowBytes, end - in - 2 * kMoveBytes);
    runAtLevel(level, [=, sizes = &sizes](auto) SEGFOLD_INLINE {
      measurePairs(window, count, sizes);
    });
    for (ptrdiff_t at = 0; at < count; in = window + at) {
      if (sizes.whole[at] && readPair(sizes.literal[at])) [[likely]] {
        at += sizes.whole[at];
      } else {
        readElement();
        at = in - window;
      }
    }
  }
  while (in < end)
    readElement();
  if (out != last)
    refuseSnappy();
}

void SnappyBlock::decompress(uint8_t *first, VectorLevel level) const {
  Decompressor(elements, first, size).run(level);
}
