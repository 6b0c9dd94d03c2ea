// Streams a text file as whole lines of UTF-8.

#include "Formats/Text/TextWindow.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Vectors.h"
#include "llvm/Support/JSON.h"

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/util/compression.h>
#include <arrow/util/utf8.h>

// These are the C library's. The toolchain's <iconv.h> would rename them to
// those of libiconv, which a wheel's users do not have.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void *iconv_open(const char *to, const char *from);
size_t iconv(void *decoder, char **in, size_t *inLeft, char **out,
             size_t *outLeft);
int iconv_close(void *decoder);
}
// NOLINTEND(readability-identifier-naming)

using namespace segfold;

using llvm::StringRef;

constexpr int64_t kBlockBytes = 1 << 20;
constexpr size_t kMaxRowBytes = 16 << 20;

std::shared_ptr<arrow::io::InputStream>
segfold::decompress(std::shared_ptr<arrow::io::InputStream> file,
                    arrow::Compression::type compression,
                    arrow::MemoryPool *pool) {
  if (compression == arrow::Compression::UNCOMPRESSED)
    return file;
  // The stream takes a decompressor of its own from the codec.
  auto codec = check(arrow::util::Codec::Create(compression));
  return check(arrow::io::CompressedInputStream::Make(codec.get(), file, pool));
}

TextWindow::TextWindow(std::shared_ptr<arrow::io::InputStream> input,
                       std::string name, Options given)
    : name(std::move(name)), input(std::move(input)),
      options(std::move(given)) {
  if (const std::string &encoding = options.encoding; !encoding.empty()) {
    void *opened = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<intptr_t>(opened) == -1)
      fail(ErrorCode::InvalidArgument,
           "expected an encoding such as cp1252, latin1 or utf-16, got '{0}'",
           encoding);
    decoder.reset(opened, iconv_close);
  }
  extend();
  // UTF-16 without its mark passes for UTF-8, but no header holds a zero.
  if (get().substr(0, get().find('\n')).contains('\0'))
    refuseEncoding(0);
}

static size_t countBytes(StringRef text, char wanted) {
  return runAtLevel(getVectorLevel(), [&](auto) SEGFOLD_INLINE {
    // Narrow counts fill the vectors.
    constexpr size_t kStep = 128;
    size_t count = 0;
    for (; text.size() >= kStep; text = text.drop_front(kStep)) {
      uint8_t few = 0;
      for (size_t i = 0; i < kStep; ++i)
        few += text.data()[i] == wanted;
      count += few;
    }
    return count + llvm::count(text, wanted);
  });
}

size_t TextWindow::countLines(StringRef text) {
  size_t feeds = countBytes(text, '\n');
  return feeds ? feeds : countBytes(text, '\r');
}

std::string TextBlock::locate(const char *place, size_t linesBack) const {
  StringRef before(text.data(), place - text.data());
  return llvm::formatv("{0}, line {1}", file,
                       firstLine + TextWindow::countLines(before) - linesBack);
}

std::string TextWindow::locate(size_t offset, size_t linesBack) const {
  return llvm::formatv(
      "{0}, line {1}", name,
      firstLine + countLines(StringRef(text).take_front(offset)) - linesBack);
}

void TextWindow::refuseEncoding(size_t offset) const {
  fail(ErrorCode::InvalidArgument, "{0}: expected {1}", locate(offset),
       options.encodingAdvice);
}

TextBlock TextWindow::take(size_t bytes) {
  TextBlock block{std::exchange(text, text.substr(bytes)), name, firstLine};
  block.text.resize(bytes);
  firstLine += countLines(block.text);
  size -= bytes;
  return block;
}

void TextWindow::jump(std::shared_ptr<arrow::io::InputStream> rest,
                      uint64_t line, Rewrite rewrite) {
  input = std::move(rest);
  options.rewrite = std::move(rewrite);
  if (decoder)
    iconv(decoder.get(), nullptr, nullptr, nullptr, nullptr);
  undecoded.clear();
  text.clear();
  size = 0;
  firstLine = line;
  hasEnded = false;
}

/// No bytes mean the file's end.
void TextWindow::decode(StringRef bytes) {
  auto convert = [&](char **from, size_t *left) {
    size_t room = undecoded.size() + 16;
    text.resize(text.size() + room);
    char *to = text.data() + text.size() - room;
    int error =
        iconv(decoder.get(), from, left, &to, &room) == SIZE_MAX ? errno : 0;
    text.resize(text.size() - room);
    if (error == EILSEQ || (error == EINVAL && bytes.empty()))
      refuseEncoding(text.size());
    return error;
  };
  undecoded += bytes;
  char *from = undecoded.data();
  size_t left = undecoded.size();
  while (left && convert(&from, &left) == E2BIG) {
  }
  undecoded.erase(0, undecoded.size() - left);
  // A decoder may hold back a letter, in case an accent follows.
  if (bytes.empty())
    convert(nullptr, nullptr);
}

void TextWindow::readBlock() {
  if (text.size() > kMaxRowBytes)
    fail(ErrorCode::Limit,
         "{0}: expected a row of at most {1} MiB; is a quote left open?",
         locate(0), kMaxRowBytes >> 20);
  std::shared_ptr<arrow::Buffer> block = check(
      input->Read(kBlockBytes), "cannot read " + name, ErrorCode::Corrupt);
  StringRef bytes = std::string_view(*block);
  if (decoder)
    decode(bytes);
  else
    text += bytes;
  hasEnded = bytes.empty();
  if (hasEnded && !text.empty() && text.back() != '\n' && text.back() != '\r')
    text += '\n';
}

bool TextWindow::extend() {
  size_t start = size;
  bool isFirst = text.empty() && firstLine == 1;
  while (size == start && !hasEnded) {
    readBlock();
    // A return at the very end may be half of a line break.
    StringRef known = text;
    if (!hasEnded)
      known.consume_back("\r");
    size = std::max(start, known.find_last_of("\r\n") + 1);
  }
  StringRef added = get().drop_front(start);
  arrow::util::InitializeUTF8();
  if (size_t offset = 0;
      !arrow::util::ValidateUTF8(added) && !llvm::json::isUTF8(added, &offset))
    refuseEncoding(start + offset);
  if (isFirst && added.consume_front("\uFEFF"))
    take(size - added.size());
  if (options.rewrite) {
    std::string lines = options.rewrite(get().drop_front(start));
    text.replace(start, size - start, lines);
    size = start + lines.size();
  }
  return size > start;
}
