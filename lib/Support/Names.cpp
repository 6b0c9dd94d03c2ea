// Looks up the names that people type.

#include "Support/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

static std::wstring foldCase(StringRef name) {
  std::wstring letters;
  if (!ConvertUTF8toWide(name, letters))
    return {name.begin(), name.end()};
  for (wchar_t &letter : letters)
    letter = sys::unicode::foldCharSimple(letter);
  return letters;
}

SmallVector<size_t, 1> segfold::findName(ArrayRef<std::string> names,
                                         StringRef name) {
  SmallVector<size_t, 1> found;
  for (auto [index, candidate] : enumerate(names))
    if (candidate == name)
      found.push_back(index);
  if (!found.empty())
    return found;
  std::wstring folded = foldCase(name);
  for (auto [index, candidate] : enumerate(names))
    if (foldCase(candidate) == folded)
      found.push_back(index);
  return found;
}

std::string segfold::suggestName(ArrayRef<std::string> names, StringRef name) {
  constexpr size_t kListed = 12;
  unsigned least = std::min<size_t>(name.size() / 3, 8) + 2;
  StringRef nearest;
  for (StringRef candidate : names)
    if (unsigned distance =
            candidate.edit_distance_insensitive(name, true, least);
        distance < std::min<size_t>(least, name.size())) {
      least = distance;
      nearest = candidate;
    }
  if (!nearest.empty())
    return ("; did you mean '" + nearest + "'?").str();
  if (names.empty())
    return "";
  return "; expected one of '" + join(names.take_front(kListed), "', '") +
         (names.size() > kListed ? "', ..." : "'");
}

bool segfold::isAmong(llvm::StringRef word, llvm::StringRef words) {
  return !word.empty() && llvm::is_contained(llvm::split(words, ' '), word);
}

bool segfold::isPlainName(llvm::StringRef name) {
  return !name.empty() && llvm::isAlpha(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}
