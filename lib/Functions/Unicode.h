// Walks and changes the characters of a text. Bytes that are not UTF-8 pass
// through as they are.

#ifndef SEGFOLD_FUNCTIONS_UNICODE_H
#define SEGFOLD_FUNCTIONS_UNICODE_H

#include "Columns/Hash.h"
#include "Functions/Arguments.h"

namespace segfold {

inline bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

inline bool isAscii(std::string_view text) {
  uint64_t all = 0;
  if (text.size() < sizeof(all))
    return llvm::none_of(text, [](char byte) { return byte & 0x80; });
  for (size_t i = 0; i + sizeof(all) < text.size(); i += sizeof(all))
    all |= loadAs<uint64_t>(&text[i]);
  return !((all | getTail(text)) & 0x8080'8080'8080'8080);
}

inline int64_t countCharacters(std::string_view text) {
  return std::ssize(text) -
         (isAscii(text) ? 0 : llvm::count_if(text, continuesCharacter));
}

/// Returns the characters from `first` up to `end`, as far as it has them.
std::string_view sliceCharacters(std::string_view text, int64_t first,
                                 int64_t end);

/// Whether it is one of Unicode's spaces. Tabs and line breaks are not.
bool isSpace(std::string_view character);

enum class LetterCase { Lower, Upper };
/// Changes each character by itself, whatever the language.
void changeCase(std::string_view text, LetterCase wanted, TextWriter &out);
/// Changes all at once, if they lie end to end and are ASCII. Otherwise it
/// returns null.
Data changeAsciiCases(const Operand &texts, LetterCase wanted,
                      arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_UNICODE_H
