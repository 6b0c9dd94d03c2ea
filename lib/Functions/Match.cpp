// Tests values against a plan's literals.

#include "Functions/Match.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Columns/Visit.h"

#include <arrow/api.h>

using namespace segfold;

/// After a mismatch only the last `%` needs to take more of the text.
static bool isLike(std::string_view text, std::string_view pattern) {
  auto skipCharacter = [&](size_t at) {
    while (++at < text.size() && (text[at] & 0xC0) == 0x80) {
    }
    return at;
  };
  size_t t = 0, p = 0, retryText = 0, retryPattern = 0;
  while (t < text.size()) {
    if (p < pattern.size() && pattern[p] == '%') {
      retryPattern = ++p;
      retryText = t;
    } else if (p < pattern.size() &&
               (pattern[p] == '_' || pattern[p] == text[t])) {
      t = pattern[p++] == '_' ? skipCharacter(t) : t + 1;
    } else if (retryPattern) {
      p = retryPattern;
      t = retryText = skipCharacter(retryText);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%', p) == std::string_view::npos;
}

Matcher::Matcher(const Supply &match, const ColumnType &type,
                 arrow::MemoryPool *pool)
    : match(match), pool(pool) {
  if (match.name != "in")
    return;
  arrow::LargeBinaryBuilder builder(pool);
  check(builder.AppendValues(match.literals));
  Data literals = check(builder.Finish())->data();
  // Values of one width, without their offsets, are the plain layout.
  literals->type = getArrowType(type);
  if (!type.isBytes())
    literals->buffers = {nullptr, literals->buffers[2]};
  members.emplace(literals->type, pool).insert(Values(literals, pool));
}

Data Matcher::test(const Values &values) const {
  int64_t length = values.getLength();
  BufferPtr bits = members ? members->find(values, pool)->buffers[0]
                           : allocateBits(length, pool);
  auto testEach = [&](auto holds) {
    const uint8_t *validity = values.getLane().validity;
    visitBytes(*values.data, [&](auto read) {
      for (int64_t i = 0; i < length; ++i)
        if (isSet(validity, i) && holds(read(i), match.literals.front()))
          arrow::bit_util::SetBit(bits->mutable_data(), i);
    });
  };
  if (match.name == "like")
    testEach(isLike);
  else if (match.name == "less")
    testEach(std::less<std::string_view>());
  else if (match.name == "greater")
    testEach(std::greater<std::string_view>());
  return arrow::ArrayData::Make(arrow::boolean(), length,
                                {copyValidity(*values.data, pool), bits});
}
