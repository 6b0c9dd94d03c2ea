// Streams a CSV file as whole lines of UTF-8.

#include "Runtime/CsvText.h"

#include "Store/ArrowErrors.h"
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

CsvText::CsvText(std::shared_ptr<arrow::io::InputStream> file, bool isGzipped,
                 const std::string &encoding, std::string name,
                 arrow::MemoryPool *pool)
    : name(std::move(name)), input(std::move(file)), encoding(encoding) {
  if (isGzipped) {
    codec = check(arrow::util::Codec::Create(arrow::Compression::GZIP));
    input =
        check(arrow::io::CompressedInputStream::Make(codec.get(), input, pool));
  }
  if (!encoding.empty()) {
    void *opened = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<intptr_t>(opened) == -1)
      fail(ErrorCode::InvalidArgument,
           "expected an encoding such as cp1252, latin1 or utf-16, got '{0}'",
           encoding);
    decoder.reset(opened, iconv_close);
  }
  extend();
  if (StringRef mark = "\uFEFF"; get().starts_with(mark))
    drop(mark.size());
  // UTF-16 without its mark passes for UTF-8, but no header holds a zero.
  if (get().substr(0, get().find('\n')).contains('\0'))
    refuseEncoding(0);
}

CsvText::~CsvText() = default;

size_t CsvText::countLines(StringRef text) {
  size_t feeds = llvm::count(text, '\n');
  return feeds ? feeds : llvm::count(text, '\r');
}

std::string CsvText::locate(size_t offset, size_t linesBack) const {
  return llvm::formatv(
      "{0}, line {1}", name,
      firstLine + countLines(StringRef(text).take_front(offset)) - linesBack);
}

void CsvText::refuseEncoding(size_t offset) const {
  fail(ErrorCode::InvalidArgument,
       "{0}: expected CSV text in {1}; name the file's encoding with "
       "--encoding, such as cp1252 or utf-16, or if it is a spreadsheet or an "
       "archive, save it as CSV",
       locate(offset), encoding.empty() ? "UTF-8" : encoding);
}

void CsvText::drop(size_t bytes) {
  firstLine += countLines(get().take_front(bytes));
  text.erase(0, bytes);
  size -= bytes;
}

void CsvText::decode(StringRef bytes) {
  undecoded += bytes;
  char *from = undecoded.data();
  size_t left = undecoded.size();
  for (int error = E2BIG; left && error == E2BIG;) {
    size_t room = left + 16;
    text.resize(text.size() + room);
    char *to = text.data() + text.size() - room;
    error =
        iconv(decoder.get(), &from, &left, &to, &room) == SIZE_MAX ? errno : 0;
    text.resize(text.size() - room);
    if (error == EILSEQ || (error == EINVAL && bytes.empty()))
      refuseEncoding(text.size());
  }
  undecoded.erase(0, undecoded.size() - left);
}

void CsvText::readBlock() {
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

bool CsvText::extend() {
  size_t start = size;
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
  return size > start;
}
