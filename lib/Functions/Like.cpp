// Matches text with the patterns of LIKE, in linear time.

#include "Functions/Functions.h"
#include "Functions/Search.h"
#include "Support/Fail.h"

#include <re2/re2.h>

using namespace segfold;

namespace {
class LikePattern {
public:
  LikePattern(std::string_view pattern, std::string_view escape);

  bool matches(std::string_view text) const;
  /// Returns the bits of the rows that may match, or null for all.
  BufferPtr findCandidates(const Operand &texts, const Arguments &x) const;

private:
  /// The texts between its `%`s.
  std::vector<std::string> parts{1};
  /// Stands in for those if it has a `_`.
  std::unique_ptr<re2::RE2> expression;
};
} // namespace

LikePattern::LikePattern(std::string_view pattern, std::string_view escape) {
  std::string regex;
  bool hasWildCharacter = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    bool isEscaped = !escape.empty() && pattern[i] == escape[0];
    if (isEscaped && ++i == pattern.size())
      fail(ErrorCode::InvalidArgument,
           "expected a character after the escape in the pattern '{0}'",
           pattern);
    if (!isEscaped && pattern[i] == '%') {
      parts.emplace_back();
      regex += ".*";
    } else if (!isEscaped && pattern[i] == '_') {
      hasWildCharacter = true;
      regex += R"((?:^.|[^\x80-\xBF])[\x80-\xBF]*)";
    } else {
      parts.back() += pattern[i];
      regex += re2::RE2::QuoteMeta(pattern.substr(i, 1));
    }
  }
  if (!hasWildCharacter)
    return;
  re2::RE2::Options options(re2::RE2::Quiet);
  options.set_encoding(re2::RE2::Options::EncodingLatin1);
  options.set_dot_nl(true);
  expression = std::make_unique<re2::RE2>(regex, options);
  if (!expression->ok())
    fail(ErrorCode::Limit, "a pattern of {0} bytes with '_' is too large",
         pattern.size());
}

bool LikePattern::matches(std::string_view text) const {
  if (expression)
    return re2::RE2::FullMatch(text, *expression);
  if (parts.size() == 1)
    return text == parts[0];
  if (!text.starts_with(parts.front()))
    return false;
  text.remove_prefix(parts.front().size());
  for (const std::string &part :
       llvm::ArrayRef(parts).drop_front().drop_back()) {
    size_t at = findText(text, part);
    if (at == std::string_view::npos)
      return false;
    text.remove_prefix(at + part.size());
  }
  return text.ends_with(parts.back());
}

BufferPtr LikePattern::findCandidates(const Operand &texts,
                                      const Arguments &x) const {
  if (expression || parts.size() < 3)
    return nullptr;
  BufferPtr bits = allocateBits(x.rows, x.pool);
  markRowsWith(texts, x.rows,
               *std::ranges::max_element(parts, {}, &std::string::size),
               bits->mutable_data());
  return bits;
}

/// Threads that shared an expression would wait for each other, so each
/// evaluation has its own.
static Data matchLike(const Operand &texts, const Operand *patterns,
                      const Arguments &x) {
  const std::string &literal = x.call.getText(0);
  if (!patterns || patterns->isConstant()) {
    LikePattern pattern = patterns ? LikePattern(patterns->getText(0), literal)
                                   : LikePattern(literal, "");
    return x.mapToBits(
        [&](int64_t row) { return pattern.matches(texts.getText(row)); },
        pattern.findCandidates(texts, x));
  }
  std::optional<LikePattern> current;
  std::string_view spelling;
  return x.mapToBits([&](int64_t row) {
    if (!current || patterns->getText(row) != spelling)
      current.emplace(spelling = patterns->getText(row), literal);
    return current->matches(texts.getText(row));
  });
}

static Data matchInLowerCase(const Arguments &x) {
  FunctionCall lower{.function = findScalarFunction("lower"),
                     .result = x[0].type};
  auto change = [&](size_t index) {
    lower.operands = {x.call.operands[index]};
    ValuesPtr given(ValuesPtr(), &x[index].values);
    return Values(
        bindTextFunction(lower)({lower, given, given->getLength(), x.pool}),
        x.pool);
  };
  Values texts = change(0), patterns = change(1);
  Operand pattern(patterns, x.call.operands[1]);
  return matchLike({texts, x.call.operands[0]}, &pattern, x);
}

BoundFunction segfold::bindLike(const FunctionCall &call) {
  llvm::StringRef name = call.function->name;
  if (name == "like")
    return [](const Arguments &x) { return matchLike(x[0], nullptr, x); };
  if (!name.ends_with("like_escape"))
    return nullptr;
  if (call.getText(0).size() > 1)
    fail(ErrorCode::InvalidArgument,
         "expected an escape of one byte or none, got '{0}'", call.getText(0));
  if (name == "ilike_escape")
    return matchInLowerCase;
  return [](const Arguments &x) { return matchLike(x[0], &x[1], x); };
}
