// Computes the functions of text.

#include "Functions/Functions.h"
#include "Functions/Search.h"
#include "Functions/Unicode.h"
#include "llvm/ADT/StringSwitch.h"

using namespace segfold;

using std::string_view;

constexpr size_t kNotFound = string_view::npos;

//===----------------------------------------------------------------------===//
// Tests and measures
//===----------------------------------------------------------------------===//

/// `test` takes the texts of two operands.
template <auto kTest>
static Data testTexts(const Arguments &x) {
  return x.mapToBits(
      [&](int64_t row) { return kTest(x[0].getText(row), x[1].getText(row)); });
}

template <typename Order>
static Data compareWithLiteral(const Arguments &x) {
  return x.mapToBits(
      [&, literal = string_view(x.call.getText(0))](int64_t row) {
        return Order()(x[0].getText(row), literal);
      });
}

static Data compareTexts(const Arguments &x) {
  return x.mapToValues<int8_t>([&](int64_t row) {
    return std::clamp(x[0].getText(row).compare(x[1].getText(row)), -1, 1);
  });
}

template <auto kMeasure>
static Data measureTexts(const Arguments &x) {
  return x.mapToValues<int64_t>(
      [&](int64_t row) { return kMeasure(x[0].getText(row)); });
}

static Data countAllCharacters(const Arguments &x) {
  std::optional<string_view> all = x[0].getAllBytes();
  return all && isAscii(*all) ? measureTexts<std::ranges::ssize>(x)
                              : measureTexts<countCharacters>(x);
}

static Data testForParts(const Arguments &x) {
  if (!x[1].isConstant())
    return x.mapToBits([&](int64_t row) {
      return findText(x[0].getText(row), x[1].getText(row)) != kNotFound;
    });
  BufferPtr bits = allocateBits(x.rows, x.pool);
  markRowsWith(x[0], x.rows, x[1].getText(0), bits->mutable_data());
  return x.makeResult({x.findValidRows(), bits});
}

static Data locateParts(const Arguments &x) {
  return x.mapToValues<int64_t>([&](int64_t row) {
    string_view text = x[0].getText(row);
    size_t at = findText(text, x[1].getText(row));
    return at == kNotFound ? 0 : 1 + countCharacters(text.substr(0, at));
  });
}

//===----------------------------------------------------------------------===//
// Parts of a text
//===----------------------------------------------------------------------===//

/// `pick` takes the first operand's text, the arguments and the row.
template <auto kPick>
static Data pickParts(const Arguments &x) {
  return x.mapToTexts([&](int64_t row, TextWriter &out) {
    out.append(kPick(x[0].getText(row), x, row));
  });
}

static string_view getFirstCharacter(string_view text) {
  return sliceCharacters(text, 0, 1);
}

template <bool kStart, bool kEnd>
static string_view trimText(string_view text, const Arguments &x, int64_t row) {
  auto isTrimmed = [&](string_view character) {
    return x.size() == 1 ? isSpace(character)
                         : findText(x[1].getText(row), character) != kNotFound;
  };
  while (kStart && !text.empty() && isTrimmed(getFirstCharacter(text)))
    text.remove_prefix(getFirstCharacter(text).size());
  while (kEnd && !text.empty()) {
    size_t last = text.size() - 1;
    while (last && continuesCharacter(text[last]))
      --last;
    if (!isTrimmed(text.substr(last)))
      break;
    text = text.substr(0, last);
  }
  return text;
}

static string_view takeLeft(string_view text, const Arguments &x, int64_t row) {
  int64_t count = x[1].getCount(row);
  return sliceCharacters(text, 0,
                         count < 0 ? countCharacters(text) + count : count);
}

static string_view takeRight(string_view text, const Arguments &x,
                             int64_t row) {
  int64_t count = x[1].getCount(row);
  return sliceCharacters(text,
                         count < 0 ? -count : countCharacters(text) - count,
                         std::ssize(text));
}

static string_view takeSubstring(string_view text, const Arguments &x,
                                 int64_t row) {
  int64_t start = x[1].getCount(row);
  start += start < 0 ? countCharacters(text) : -1;
  int64_t end = x.size() > 2 ? start + x[2].getCount(row) : std::ssize(text);
  if (end < start && x.size() > 2)
    std::swap(start, end);
  return sliceCharacters(text, start, end);
}

static string_view takeSplitPart(string_view text, const Arguments &x,
                                 int64_t row) {
  string_view separator = x[1].getText(row);
  int64_t wanted = x[2].getCount(row);
  if (separator.empty()) {
    wanted += wanted < 0 ? countCharacters(text) + 1 : 0;
    return sliceCharacters(text, wanted - 1, wanted);
  }
  auto dropPart = [&](string_view &rest) {
    size_t at = findText(rest, separator);
    rest = at == kNotFound ? string_view() : rest.substr(at + separator.size());
    return at != kNotFound;
  };
  if (wanted < 0) {
    wanted += 2;
    for (string_view rest = text; dropPart(rest);)
      ++wanted;
  }
  for (; wanted > 1 && dropPart(text); --wanted) {
  }
  return wanted == 1 ? text.substr(0, findText(text, separator))
                     : string_view();
}

//===----------------------------------------------------------------------===//
// New texts
//===----------------------------------------------------------------------===//

template <LetterCase kWanted>
static Data changeCases(const Arguments &x) {
  if (Data changed = changeAsciiCases(x[0], kWanted, x.pool))
    return changed;
  return x.mapToTexts([&](int64_t row, TextWriter &out) {
    changeCase(x[0].getText(row), kWanted, out);
  });
}

static Data replaceParts(const Arguments &x) {
  return x.mapToTexts([&](int64_t row, TextWriter &out) {
    string_view text = x[0].getText(row), part = x[1].getText(row);
    for (size_t at; !part.empty() && (at = findText(text, part)) != kNotFound;
         text.remove_prefix(at + part.size())) {
      out.append(text.substr(0, at));
      out.append(x[2].getText(row));
    }
    out.append(text);
  });
}

static Data concatenateTexts(const Arguments &x) {
  return x.mapToTexts([&](int64_t row, TextWriter &out) {
    for (size_t i = 0; i < x.size(); ++i)
      if (x[i].isValid(row))
        out.append(x[i].getText(row));
  });
}

static Data joinTexts(const Arguments &x) {
  return x.mapToTexts([&](int64_t row, TextWriter &out) {
    string_view separator;
    for (size_t i = 1; i < x.size() && x[0].isValid(row); ++i)
      if (x[i].isValid(row)) {
        out.append(std::exchange(separator, x[0].getText(row)));
        out.append(x[i].getText(row));
      }
    return x[0].isValid(row);
  });
}

static Data selectTexts(const Arguments &x) {
  return x.mapToTexts([&](int64_t row, TextWriter &out) {
    size_t chosen = x[0].isValid(row) && x[0].getStored(row) ? 1 : 2;
    bool isValid = chosen < x.size() && x[chosen].isValid(row);
    if (isValid)
      out.append(x[chosen].getText(row));
    return isValid;
  });
}

BoundFunction segfold::bindTextFunction(const FunctionCall &call) {
  constexpr auto kStarts = [](string_view a, string_view b) {
    return a.starts_with(b);
  };
  constexpr auto kEnds = [](string_view a, string_view b) {
    return a.ends_with(b);
  };
  return llvm::StringSwitch<Data (*)(const Arguments &)>(call.function->name)
      .Case("starts_with", testTexts<kStarts>)
      .Case("ends_with", testTexts<kEnds>)
      .Case("contains", testForParts)
      .Case("less", compareWithLiteral<std::less<>>)
      .Case("greater", compareWithLiteral<std::greater<>>)
      .Case("compare", compareTexts)
      .Case("length", countAllCharacters)
      .Case("strlen", measureTexts<std::ranges::ssize>)
      .Case("strpos", locateParts)
      .Case("trim", pickParts<trimText<true, true>>)
      .Case("ltrim", pickParts<trimText<true, false>>)
      .Case("rtrim", pickParts<trimText<false, true>>)
      .Case("left", pickParts<takeLeft>)
      .Case("right", pickParts<takeRight>)
      .Case("substring", pickParts<takeSubstring>)
      .Case("split_part", pickParts<takeSplitPart>)
      .Case("lower", changeCases<LetterCase::Lower>)
      .Case("upper", changeCases<LetterCase::Upper>)
      .Case("replace", replaceParts)
      .Cases("concat", "append", concatenateTexts)
      .Case("concat_ws", joinTexts)
      .Case("select", selectTexts)
      .Default(nullptr);
}
