// Computes the functions of regular expressions, with RE2, which takes linear
// time.

#include "Functions/Functions.h"
#include "Functions/Search.h"
#include "Functions/Unicode.h"
#include "Support/Fail.h"

#include <re2/filtered_re2.h>

using namespace segfold;

using re2::RE2;
using std::string_view;

constexpr size_t kMaxPatternBytes = 10'000;
/// A replacement or an extract may name the groups up to this.
constexpr int kLastGroup = 9;

namespace {
/// Threads that shared one would wait for each other, so each evaluation has
/// its own.
class Regex {
public:
  explicit Regex(const FunctionCall &call);

  Data test(const Arguments &x, RE2::Anchor anchor) const;
  Data extract(const Arguments &x) const;
  Data replace(const Arguments &x) const;

private:
  using Groups = std::array<string_view, kLastGroup + 1>;

  BufferPtr findCandidates(const Arguments &x) const;
  bool find(string_view text, size_t from, Groups &groups) const {
    return expression->Match(text, from, text.size(), RE2::UNANCHORED,
                             groups.data(), lastGroup + 1);
  }

  std::optional<RE2> expression;
  bool replacesAll = false;
  /// The last that the call needs.
  int lastGroup = 0;
};
} // namespace

Regex::Regex(const FunctionCall &call) {
  llvm::StringRef name = call.function->name;
  const std::string &pattern = call.getText(0);
  if (pattern.size() > kMaxPatternBytes)
    fail(ErrorCode::Limit, "expected a pattern of at most {0} bytes, got {1}",
         kMaxPatternBytes, pattern.size());
  RE2::Options options(RE2::Quiet);
  const std::string &letters = call.getText(call.literals.size() - 1);
  for (char letter : letters) {
    if (letter == 'c' || letter == 'i')
      options.set_case_sensitive(letter == 'c');
    else if (letter == 'l')
      options.set_literal(true);
    else if (llvm::StringRef("smnp").contains(letter))
      options.set_dot_nl(letter == 's');
    else if (letter == 'g' && name == "regexp_replace")
      replacesAll = true;
    else if (letter != ' ')
      fail(ErrorCode::InvalidArgument,
           "expected options among c, i, l, m, n, p and s, or g to replace, "
           "got '{0}'",
           letters);
  }
  if (expression.emplace(pattern, options); !expression->ok())
    fail(expression->error_code() == RE2::ErrorPatternTooLarge
             ? ErrorCode::Limit
             : ErrorCode::InvalidArgument,
         "cannot use this pattern: {0}", expression->error());

  if (name == "regexp_extract") {
    lastGroup = static_cast<int>(call.getInteger(1));
    if (lastGroup < 0 || lastGroup > kLastGroup)
      fail(ErrorCode::InvalidArgument,
           "expected a group from 0 to {0}, got {1}", kLastGroup, lastGroup);
  } else if (name == "regexp_replace") {
    lastGroup = RE2::MaxSubmatch(call.getText(1));
    if (std::string why; !expression->CheckRewriteString(call.getText(1), &why))
      fail(ErrorCode::InvalidArgument, "cannot use this replacement: {0}", why);
  }
}

/// Returns the bits of the rows that have one of the few texts without which
/// nothing matches, or null for all. RE2 gives those in lower case.
BufferPtr Regex::findCandidates(const Arguments &x) const {
  constexpr int kFewestBytes = 3;
  constexpr size_t kMostTexts = 4;
  re2::FilteredRE2 filter(kFewestBytes);
  int number = 0;
  std::vector<std::string> needed;
  std::vector<int> matchWithNone;
  if (filter.Add(expression->pattern(), expression->options(), &number) !=
      RE2::NoError)
    return nullptr;
  filter.Compile(&needed);
  filter.AllPotentials({}, &matchWithNone);
  Data lower = matchWithNone.empty() && needed.size() <= kMostTexts
                   ? changeAsciiCases(x[0], LetterCase::Lower, x.pool)
                   : nullptr;
  if (!lower)
    return nullptr;
  BufferPtr bits = allocateBits(x.rows, x.pool);
  Values texts(lower, x.pool);
  for (const std::string &text : needed)
    markRowsWith({texts, x.call.operands[0]}, x.rows, text,
                 bits->mutable_data());
  return bits;
}

Data Regex::test(const Arguments &x, RE2::Anchor anchor) const {
  return x.mapToBits(
      [&](int64_t row) {
        string_view text = x[0].getText(row);
        return expression->Match(text, 0, text.size(), anchor, nullptr, 0);
      },
      findCandidates(x));
}

Data Regex::extract(const Arguments &x) const {
  Groups groups;
  return x.mapToTexts([&](int64_t row, TextWriter &out) {
    if (find(x[0].getText(row), 0, groups))
      out.append(groups[lastGroup]);
  });
}

/// As `RE2::GlobalReplace`, but into a writer, which limits the length.
Data Regex::replace(const Arguments &x) const {
  string_view replacement = x.call.getText(1);
  Groups groups;
  return x.mapToTexts([&](int64_t row, TextWriter &out) {
    string_view text = x[0].getText(row);
    size_t copied = 0, from = 0;
    for (bool isFirst = true;
         (isFirst || replacesAll) && find(text, from, groups);) {
      size_t start = groups[0].data() - text.data();
      // An empty match does not count right after another.
      if (!std::exchange(isFirst, false) && groups[0].empty() &&
          start == copied) {
        if (start == text.size())
          break;
        from += sliceCharacters(text.substr(from), 0, 1).size();
        continue;
      }
      out.append(text.substr(copied, start - copied));
      for (size_t i = 0; i < replacement.size(); ++i)
        out.append(replacement[i] == '\\' && replacement[++i] != '\\'
                       ? groups[replacement[i] - '0']
                       : replacement.substr(i, 1));
      from = copied = start + groups[0].size();
    }
    out.append(text.substr(copied));
  });
}

BoundFunction segfold::bindRegexFunction(const FunctionCall &call) {
  llvm::StringRef name = call.function->name;
  if (!name.consume_front("regexp_"))
    return nullptr;
  [[maybe_unused]] Regex checked(call);
  return [name](const Arguments &x) {
    Regex regex(x.call);
    if (name == "extract")
      return regex.extract(x);
    if (name == "replace")
      return regex.replace(x);
    return regex.test(x,
                      name == "matches" ? RE2::UNANCHORED : RE2::ANCHOR_BOTH);
  };
}
