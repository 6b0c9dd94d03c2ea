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
              .Cases("/", "//", "%", DIVIDE)
              .Cases("=", "==", "<>", "!=", "<", "<=", ">", ">=", COMPARE)
              .Default(UNSUPPORTED),
          {text.str(), at}};
}

//===----------------------------------------------------------------------===//
// Lexemes to symbols
//===----------------------------------------------------------------------===//

Lexer::Symbol Lexer::classify(Lexeme &lexeme) {
  StringRef word = lexeme.word;
  bool followsValue = llvm::is_contained(
      {NAME, NUMBER, STRING, PARAMETER, CLOSE, END, NULL_, BOOL, UNIT},
      last.symbol);
  auto join = [&](Symbol symbol) {
    lexeme.token.text += " " + take().token.text;
    return symbol;
  };

  if (last.symbol == AS && word == "not" && ahead.word == "materialized")
    return join(MATERIALIZED);
  if (last.symbol == AS && word == "materialized" && ahead.symbol == OPEN)
    return MATERIALIZED;
  if (last.symbol == DOT || last.symbol == AS)
    return NAME;
  if (word == "with" && (isFirst || last.symbol == OPEN))
    return ahead.word == "recursive" ? join(UNSUPPORTED) : WITH;
  if (isAmong(word, "rollup cube") && ahead.symbol == OPEN)
    return word == "cube" ? CUBE : ROLLUP;
  if (word == "grouping" && ahead.word == "sets")
    return join(GROUPING_SETS);
  if (isAmong(word, "group order") && ahead.word == "by")
    return join(word == "group" ? GROUP_BY : ORDER_BY);
  if (word == "nulls" && isAmong(ahead.word, "first last"))
    return join(ahead.word == "first" ? NULLS_FIRST : NULLS_LAST);
  if (word == "not" && followsValue && isAmong(ahead.word, "in like between"))
    return NOT_INFIX;
  if (word == "filter" && last.symbol == CLOSE && ahead.symbol == OPEN)
    return FILTER;
  if (word == "interval" && (ahead.symbol == STRING || ahead.symbol == NUMBER))
    return INTERVAL;
  if (isAmong(word, "left inner") && ahead.word == "join")
    return join(word == "left" ? LEFT_JOIN : JOIN);
  if (word == "left" && ahead.word == "outer") {
    take();
    return ahead.word == "join" ? join(LEFT_JOIN) : UNSUPPORTED;
  }

  if (isAmong(word, "right full cross natural outer semi anti asof "
                    "positional") &&
      isAmong(ahead.word, "join outer left right full inner semi anti"))
    return join(UNSUPPORTED);
  if ((word == "not" && isAmong(ahead.word, "ilike similar glob")) ||
      (word == "not" && followsValue && ahead.word == "null"))
    return join(UNSUPPORTED);
  // These would otherwise pass for an alias.
  if (followsValue &&
      isAmong(word, "over within ilike glob similar escape isnull notnull at "
                    "tablesample overlaps ignore respect export_state percent"))
    return word == "percent" && last.symbol != NUMBER ? NAME : UNSUPPORTED;
  if (isAmong(word, "any array collate column create default describe distinct "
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
  if (last.symbol == INTERVAL && isIntervalUnit(ahead.word)) {
    // The unit is told apart here, since it could as well be an alias.
    ahead.symbol = UNIT;
  } else if (lexeme.symbol == NAME && !lexeme.word.empty()) {
    lexeme.symbol = classify(lexeme);
    if (lexeme.word == "double" && ahead.word == "precision")
      take();
  }

  if (last.symbol == SEMICOLON && lexeme.symbol != YYEOF)
    query.refuse(token.at, "more than one statement");
  if (isFirst && lexeme.symbol != SELECT && lexeme.word != "with" &&
      isKeyword(lexeme.word))
    query.refuse(token.at, "a statement that starts with " +
                               StringRef(token.text).upper());
  if (lexeme.symbol == OPEN)
    query.checkLimit(++openParentheses, kMaxNesting, token.at,
                     "levels of parentheses");
  if (lexeme.symbol == CLOSE && openParentheses)
    --openParentheses;

  isFirst = false;
  std::shift_right(earlier.begin(), earlier.end(), 1);
  earlier[0] = std::exchange(last, lexeme);
  if (lexeme.symbol == YYEOF)
    return Parser::make_YYEOF();
  return {lexeme.symbol, std::move(token)};
}
