// Finds a text within others, in linear time.

#include "Functions/Search.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

using namespace segfold;

using std::string_view;

/// Returns the offset of `part`, or else how many places it has ruled out.
/// `memmem` takes longer to prepare than to search a short text. So this tries
/// the places where three of its bytes fit, until too many have been wrong.
static std::pair<size_t, bool> tryLikelyPlaces(string_view text,
                                               string_view part) {
  size_t done = 0;
#ifdef __SSE2__
  constexpr size_t kWidth = sizeof(__m128i);
  size_t places = text.size() - part.size() + 1, compared = 0;
  if (places < kWidth) {
    size_t at = text.find(part);
    return {std::min(at, places), at < places};
  }
  auto makeTest = [&](size_t offset) {
    return [bytes = &text[offset],
            wanted = _mm_set1_epi8(part[offset])](size_t at) {
      return _mm_cmpeq_epi8(
          _mm_loadu_si128(reinterpret_cast<const __m128i *>(bytes + at)),
          wanted);
    };
  };
  auto first = makeTest(0), middle = makeTest(part.size() / 2),
       last = makeTest(part.size() - 1);
  auto test = [=](size_t at) {
    return _mm_movemask_epi8(first(at) & middle(at) & last(at));
  };
  for (; done < places && compared <= 8 * (done + kWidth); done += kWidth) {
    while (done + 2 * kWidth < places && !(test(done) | test(done + kWidth)))
      done += 2 * kWidth;
    size_t at = std::min(done, places - kWidth);
    for (unsigned fits = test(at); fits;
         fits &= fits - 1, compared += part.size())
      if (size_t place = at + std::countr_zero(fits);
          text.substr(place).starts_with(part))
        return {place, true};
  }
#endif
  return {done, false};
}

size_t segfold::findText(string_view text, string_view part) {
  if (part.size() <= 1 || text.size() < part.size())
    return part.size() == 1 ? text.find(part[0])
           : part.empty()   ? 0
                            : string_view::npos;
  auto [done, isFound] = tryLikelyPlaces(text, part);
  if (isFound || done + part.size() > text.size())
    return isFound ? done : string_view::npos;
  const void *found =
      memmem(&text[done], text.size() - done, part.data(), part.size());
  return found ? static_cast<const char *>(found) - text.data()
               : string_view::npos;
}

void segfold::markRowsWith(const Operand &texts, int64_t rows, string_view part,
                           uint8_t *bits) {
  std::optional<string_view> all = texts.getAllBytes();
  for (int64_t row = 0; row < rows; ++row) {
    if (!texts.isValid(row) || texts.getText(row).size() < part.size())
      continue;
    string_view rest = texts.getText(row);
    if (all)
      rest = {rest.begin(), all->end()};
    size_t at = findText(rest, part);
    if (at == string_view::npos) {
      if (all)
        return;
      continue;
    }
    const char *start = rest.begin() + at;
    while (!part.empty() && texts.getText(row).end() <= start)
      ++row;
    if (start + part.size() <= texts.getText(row).end())
      arrow::bit_util::SetBit(bits, row);
  }
}
