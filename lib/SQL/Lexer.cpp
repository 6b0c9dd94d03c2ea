// Splits a query into the grammar's symbols.

#include "SQL/Lexer.h"

#include "SQL/Intervals.h"
#include "Support/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace segfold;
using namespace segfold::sql;

using llvm::isDigit;
using llvm::StringRef;
using enum Parser::token::token_kind_type;

static bool isInWord(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '$' || !llvm::isASCII(c);
}

//===----------------------------------------------------------------------===//
// Characters to lexemes
//===----------------------------------------------------------------------===//

void Lexer::skipSpace() {
  size_t opened = 0;
  unsigned comments = 0;
  while (position < query.text.size()) {
    StringRef rest = query.text.substr(position);
    if (rest.consume_front("/*")) {
      if (!comments++)
        opened = position;
    } else if (comments && rest.consume_front("*/")) {
      --comments;
    } else if (comments || llvm::isSpace(rest.front())) {
      rest = rest.drop_front();
    } else if (rest.starts_with("--")) {
      rest = rest.substr(rest.find_first_of("\r\n"));
    } else if (!rest.consume_front("\u00A0") && !rest.consume_front("\uFEFF")) {
      return;
    }
    position = query.text.size() - rest.size();
  }
  if (comments)
    query.fail(ErrorCode::InvalidPlan, opened, "this comment is never closed");
}

std::string Lexer::scanQuoted() {
  size_t start = position;
  char quote = query.text[start];
  std::string text;
  while (true) {
    size_t end = query.text.find(quote, position + 1);
    if (end == StringRef::npos)
      query.fail(ErrorCode::InvalidPlan, start, "this quote is never closed");
    text += query.text.slice(position + 1, end);
    position = end + 1;
    if (!query.text.substr(position).starts_with(quote))
      return text;
    text += quote;
  }
}

std::string Lexer::scanNumber() {
  size_t start = position;
  auto peek = [&](size_t offset) {
    return position + offset < query.text.size() ? query.text[position + offset]
                                                 : '\0';
  };
  auto skipDigits = [&] {
    while (isDigit(peek(0)))
      position += peek(1) == '_' && isDigit(peek(2)) ? 2 : 1;
  };
  skipDigits();
  if (peek(0) == '.') {
    ++position;
    skipDigits();
  }
  size_t exponent = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
  if (llvm::toLower(peek(0)) == 'e' && isDigit(peek(exponent))) {
    position += exponent;
    skipDigits();
  }
  if (isInWord(peek(0)))
    query.fail(ErrorCode::InvalidPlan, start,
               "expected a number, or a name in double quotes");
  std::string digits = query.text.slice(start, position).lower();
  std::erase(digits, '_');
  return digits;
}

Lexer::Lexeme Lexer::scan() {
  size_t end = position;
  skipSpace();
  size_t at = position;
  StringRef rest = query.text.substr(at);
  if (rest.empty())
    return {YYEOF, {"", end}};
  if (rest[0] == '\'' || rest[0] == '"')
    return {rest[0] == '"' ? NAME : STRING, {scanQuoted(), at}};
  if (isDigit(rest[0]) ||
      (rest[0] == '.' && rest.size() > 1 && isDigit(rest[1])))
    return {NUMBER, {scanNumber(), at}};
  if (rest[0] == '$') {
    // With a second dollar sign it would start a string.
    if (StringRef name = rest.drop_front().take_while(isInWord);
        !name.empty() && !name.contains('$')) {
      position += 1 + name.size();
      return {PARAMETER, {name.str(), at}};
    }
  } else if (isInWord(rest[0])) {
    StringRef word = rest.take_while(isInWord);
    position += word.size();
    return {NAME, {word.str(), at}, word.lower()};
  }

  StringRef text = rest.take_front(2);
  if (!isAmong(text, "<= >= <> != == // :: || ** << >> -> => := ~~ !~ &&"))
    text = text.take_front();
  position += text.size();
  return {llvm::StringSwitch<Symbol>(text)
              .Case("(", OPEN)
              .Case(")", CLOSE)
              .Case(",", COMMA)
              .Case(".", DOT)
              .Case(";", SEMICOLON)
              .Case("::", COLONS)
              .Case("*", STAR)
              .Cases("+", "-", SIGN)
              .Cases("**", "^", POWER)
              .Case("||", CONCAT)
              .Cases("/", "//", "%", DIVIDE)
              .Cases("=", "==", "<>", "!=", "<", "<=", ">", ">=", COMPARE)
              .Default(UNSUPPORTED),
          {text.str(), at}};
}

//===----------------------------------------------------------------------===//
// Lexemes to symbols
//===----------------------------------------------------------------------===//

static bool endsValue(Parser::token::token_kind_type symbol) {
  return llvm::is_contained(
      {NAME, NUMBER, STRING, PARAMETER, CLOSE, END, NULL_, BOOL, UNIT}, symbol);
}

void Lexer::takeTimeZone() {
  for (StringRef word : {"time", "zone"})
    if (Lexeme next = take(); next.word != word)
      query.fail(ErrorCode::InvalidPlan, next.token.at, "expected TIME ZONE");
}

void Lexer::takeTypeWords(Lexeme &lexeme) {
  if (lexeme.word == "double" && ahead.word == "precision")
    take();
  if (lexeme.word == "timestamp" &&
      (ahead.word == "with" ||
       (ahead.word == "without" &&
        llvm::is_contained({COLONS, AS}, last.symbol)))) {
    lexeme.token.text += take().word == "with" ? " with time zone" : "";
    takeTimeZone();
  }
}

/// Takes the words that make one symbol with this one, if any do.
std::optional<Lexer::Symbol> Lexer::classifyPhrase(Lexeme &lexeme) {
  StringRef word = lexeme.word;
  auto join = [&](Symbol symbol) {
    lexeme.token.text += " " + take().token.text;
    return symbol;
  };
  if (word == "with" && ahead.word == "recursive")
    return join(UNSUPPORTED);
  if (word == "grouping" && ahead.word == "sets")
    return join(GROUPING_SETS);
  if (isAmong(word, "group order") && ahead.word == "by")
    return join(word == "group" ? GROUP_BY : ORDER_BY);
  if (word == "within" && ahead.word == "group" && last.symbol == CLOSE)
    return join(WITHIN_GROUP);
  if (word == "nulls" && isAmong(ahead.word, "first last"))
    return join(ahead.word == "first" ? NULLS_FIRST : NULLS_LAST);
  if (word == "at" && ahead.word == "time" && endsValue(last.symbol)) {
    takeTimeZone();
    return AT_TIME_ZONE;
  }
  if (isAmong(word, "left right") && isAmong(ahead.word, "join outer")) {
    if (ahead.word == "outer")
      take();
    return ahead.word != "join" ? UNSUPPORTED
                                : join(word == "left" ? LEFT_JOIN : RIGHT_JOIN);
  }
  if (isAmong(word, "inner cross") && ahead.word == "join")
    return join(word == "inner" ? JOIN : CROSS_JOIN);
  if (isAmong(word, "right full cross natural outer semi anti asof "
                    "positional") &&
      isAmong(ahead.word, "join outer left right full inner semi anti"))
    return join(UNSUPPORTED);
  if ((word == "distinct" && ahead.word == "on") ||
      (word == "not" && isAmong(ahead.word, "similar glob")) ||
      (word == "not" && endsValue(last.symbol) && ahead.word == "null"))
    return join(UNSUPPORTED);
  return std::nullopt;
}

Lexer::Symbol Lexer::classify(Lexeme &lexeme) {
  StringRef word = lexeme.word;
  bool followsValue = endsValue(last.symbol);
  if (last.symbol == AS && word == "not" && ahead.word == "materialized") {
    take();
    return MATERIALIZED;
  }
  if (last.symbol == AS && word == "materialized" && ahead.symbol == OPEN)
    return MATERIALIZED;
  if (last.symbol == DOT || last.symbol == AS)
    return NAME;
  if (std::optional<Symbol> phrase = classifyPhrase(lexeme))
    return *phrase;
  if (word == "describe" && isFirst)
    return DESCRIBE;
  if (word == "with" &&
      (isFirst || last.symbol == OPEN || last.symbol == DESCRIBE))
    return WITH;
  if (ahead.symbol == OPEN && isAmong(word, "rollup cube exists try_cast"))
    return word == "cube"     ? CUBE
           : word == "rollup" ? ROLLUP
           : word == "exists" ? EXISTS
                              : CAST;
  if (word == "not" && followsValue &&
      isAmong(ahead.word, "in like ilike between"))
    return NOT_INFIX;
  if (word == "ilike" && (followsValue || last.symbol == NOT_INFIX))
    return LIKE;
  if (word == "escape" && followsValue)
    return ESCAPE;
  if (word == "filter" && last.symbol == CLOSE && ahead.symbol == OPEN)
    return FILTER;
  if (word == "interval" &&
      llvm::is_contained({STRING, NUMBER, OPEN}, ahead.symbol))
    return INTERVAL;
  if (last.symbol == OPEN && earlier[0].word == "trim" &&
      isAmong(word, "both leading trailing"))
    return TRIM_SIDE;

  // These would otherwise pass for an alias.
  if (followsValue &&
      isAmong(word, "over within glob similar isnull notnull at "
                    "tablesample overlaps ignore respect export_state percent"))
    return word == "percent" && last.symbol != NUMBER ? NAME : UNSUPPORTED;
  if (word == "distinct")
    return DISTINCT;
  if (isAmong(word, "for offset") &&
      (followsValue ||
       llvm::is_contained({ALL, ASC, DESC, NULLS_FIRST, NULLS_LAST, COMMA},
                          last.symbol)) &&
      llvm::is_contained({NUMBER, PARAMETER, NAME, SIGN, OPEN}, ahead.symbol) &&
      ahead.word != "from")
    return word == "for" ? FOR : OFFSET;
  if (word == "using" && ahead.symbol == OPEN)
    return USING;
  if (isAmong(word, "any array collate column create default describe "
                    "except fetch for group intersect into lambda lateral "
                    "offset order pivot qualify some summarize symmetric table "
                    "union unpivot using window with"))
    return UNSUPPORTED;
  return llvm::StringSwitch<Symbol>(word)
      .Case("all", ALL)
      .Case("and", AND)
      .Case("as", AS)
      .Case("asc", ASC)
      .Case("between", BETWEEN)
      .Case("case", CASE)
      .Case("cast", CAST)
      .Case("desc", DESC)
      .Case("else", ELSE)
      .Case("end", END)
      .Case("from", FROM)
      .Case("having", HAVING)
      .Case("in", IN)
      .Case("is", IS)
      .Case("join", JOIN)
      .Case("like", LIKE)
      .Case("limit", LIMIT)
      .Case("not", NOT)
      .Case("null", NULL_)
      .Case("on", ON)
      .Case("or", OR)
      .Case("select", SELECT)
      .Case("then", THEN)
      .Cases("true", "false", BOOL)
      .Case("when", WHEN)
      .Case("where", WHERE)
      .Default(NAME);
}

Parser::symbol_type Lexer::next() {
  Lexeme lexeme = take();
  Token &token = lexeme.token;
  bool endsAmount = last.symbol == INTERVAL && lexeme.symbol != OPEN;
  if (lexeme.symbol == CLOSE && !parentheses.empty()) {
    endsAmount = parentheses.back();
    parentheses.pop_back();
  }
  if (endsAmount && isIntervalUnit(ahead.word)) {
    // The unit is told apart here, since it could as well be an alias.
    ahead.symbol = UNIT;
  } else if (lexeme.symbol == NAME && !lexeme.word.empty()) {
    lexeme.symbol = classify(lexeme);
    takeTypeWords(lexeme);
  }

  if (last.symbol == SEMICOLON && lexeme.symbol != YYEOF)
    query.refuse(token.at, "more than one statement");
  if (isFirst && !isAmong(lexeme.word, "select with describe") &&
      isKeyword(lexeme.word))
    query.refuse(token.at, "a statement that starts with " +
                               StringRef(token.text).upper());
  if (lexeme.symbol == OPEN)
    parentheses.push_back(last.symbol == INTERVAL);
  query.checkLimit(parentheses.size(), kMaxNesting, token.at,
                   "levels of parentheses");

  isFirst = false;
  std::shift_right(earlier.begin(), earlier.end(), 1);
  earlier[0] = std::exchange(last, lexeme);
  if (lexeme.symbol == YYEOF)
    return Parser::make_YYEOF();
  return {lexeme.symbol, std::move(token)};
}
