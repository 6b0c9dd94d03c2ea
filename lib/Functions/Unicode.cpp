// Walks and changes the characters of a text.

#include "Functions/Unicode.h"

#include "Columns/Vectors.h"

#include <arrow/type.h>
#include <utf8proc.h>

using namespace segfold;

/// Returns the offset after so many characters.
static size_t skipCharacters(std::string_view text, int64_t count) {
  if (count <= 0 || count >= std::ssize(text))
    return count <= 0 ? 0 : text.size();
  size_t at = 0;
  if (isAscii(text.substr(0, count + 1)))
    return count;
  for (; count && at < text.size(); --count)
    while (++at < text.size() && continuesCharacter(text[at])) {
    }
  return at;
}

std::string_view segfold::sliceCharacters(std::string_view text, int64_t first,
                                          int64_t end) {
  text.remove_prefix(skipCharacters(text, first));
  return text.substr(0,
                     skipCharacters(text, end - std::max<int64_t>(first, 0)));
}

/// Returns the bytes of the first character, or a negative number.
static int64_t decodeCharacter(std::string_view text, int32_t &character) {
  return utf8proc_iterate(reinterpret_cast<const uint8_t *>(text.data()),
                          std::ssize(text), &character);
}

bool segfold::isSpace(std::string_view character) {
  int32_t decoded = 0;
  if (character.size() == 1)
    return character[0] == ' ';
  return decodeCharacter(character, decoded) > 0 &&
         utf8proc_category(decoded) == UTF8PROC_CATEGORY_ZS;
}

static void changeAsciiCase(std::string_view text, LetterCase wanted,
                            char *changed) {
  runAtLevel(getVectorLevel(), [&](auto) SEGFOLD_INLINE {
    std::ranges::transform(
        text, changed,
        [first = wanted == LetterCase::Lower ? 'A' : 'a'](char c) {
          return static_cast<char>(
              static_cast<uint8_t>(c - first) < 26 ? c ^ 0x20 : c);
        });
  });
}

void segfold::changeCase(std::string_view text, LetterCase wanted,
                         TextWriter &out) {
  if (isAscii(text))
    return changeAsciiCase(text, wanted, out.extend(text.size()));
  bool lowers = wanted == LetterCase::Lower;
  while (!text.empty()) {
    int32_t character = 0;
    int64_t size = decodeCharacter(text, character);
    std::array<char, 4> changed = {text[0]};
    int64_t written =
        size <= 0
            ? 1
            : utf8proc_encode_char(lowers ? utf8proc_tolower(character)
                                          : utf8proc_toupper(character),
                                   reinterpret_cast<uint8_t *>(changed.data()));
    out.append({changed.data(), static_cast<size_t>(written)});
    text.remove_prefix(std::max<int64_t>(size, 1));
  }
}

Data segfold::changeAsciiCases(const Operand &texts, LetterCase wanted,
                               arrow::MemoryPool *pool) {
  std::optional<std::string_view> all = texts.getAllBytes();
  if (!all || !isAscii(*all))
    return nullptr;
  int64_t rows = texts.values.getLength();
  PooledArray<char> bytes(all->size(), pool);
  changeAsciiCase(*all, wanted, bytes.data());
  PooledArray<int64_t> offsets(rows + 1, pool);
  offsets[0] = 0;
  for (int64_t row = 0; row < rows; ++row)
    offsets[row + 1] = texts.getText(row).end() - all->begin();
  return arrow::ArrayData::Make(
      arrow::large_utf8(), rows,
      {copyValidity(*texts.values.data, pool), offsets.buffer, bytes.buffer});
}
