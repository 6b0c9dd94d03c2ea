// Computes the functions of text.

#include "Columns/Visit.h"
#include "Functions/Functions.h"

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

/// Calls `visit` with the row and the text of each value that is not null.
template <typename Visit>
static void forEachText(const Values &values, Visit visit) {
  const uint8_t *validity = values.getLane().validity;
  visitBytes(*values.data, [&, length = values.getLength()](auto read) {
    for (int64_t row = 0; row < length; ++row)
      if (isSet(validity, row))
        visit(row, read(row));
  });
}

/// `holds` takes a text, and the call's literal.
template <typename Test>
static BoundFunction bindTest(const FunctionCall &call, Test holds,
                              arrow::MemoryPool *pool) {
  return [literal = std::string_view(call.getText(0)), holds,
          pool](const Values &values) {
    BufferPtr bits = allocateBits(values.getLength(), pool);
    forEachText(values, [&](int64_t row, std::string_view text) {
      if (holds(text, literal))
        arrow::bit_util::SetBit(bits->mutable_data(), row);
    });
    return arrow::ArrayData::Make(arrow::boolean(), values.getLength(),
                                  {copyValidity(*values.data, pool), bits});
  };
}

static Data countCharacters(const Values &values, arrow::MemoryPool *pool) {
  BufferPtr counts = allocateBytes(8 * values.getLength(), pool);
  auto *first = counts->mutable_data_as<int64_t>();
  std::fill_n(first, values.getLength(), 0);
  forEachText(values, [&](int64_t row, std::string_view text) {
    first[row] = std::ranges::count_if(
        text, [](char byte) { return (byte & 0xC0) != 0x80; });
  });
  return arrow::ArrayData::Make(arrow::int64(), values.getLength(),
                                {copyValidity(*values.data, pool), counts});
}

BoundFunction segfold::bindTextFunction(const FunctionCall &call,
                                        arrow::MemoryPool *pool) {
  llvm::StringRef name = call.function->name;
  if (name == "length")
    return
        [pool](const Values &values) { return countCharacters(values, pool); };
  if (name == "like")
    return bindTest(call, isLike, pool);
  if (name == "less")
    return bindTest(call, std::less<std::string_view>(), pool);
  if (name == "greater")
    return bindTest(call, std::greater<std::string_view>(), pool);
  return nullptr;
}
