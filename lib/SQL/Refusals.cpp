// Tells a query that segfold does not serve from one that is mistyped.

#include "SQL/Lexer.h"
#include "Support/Names.h"

using namespace segfold;
using namespace segfold::sql;

using llvm::is_contained;
using llvm::StringRef;
using enum Parser::token::token_kind_type;

/// Returns the name of what DuckDB would make of the last symbols, if anything.
/// Only a syntax error leads here, so no pattern can refuse a query that runs.
StringRef Lexer::nameUnsupportedForm() const {
  const auto &[previous, second, third] = earlier;
  auto is = [&](std::initializer_list<Symbol> symbols) {
    return is_contained(symbols, last.symbol);
  };
  auto follows = [&](std::initializer_list<Symbol> symbols) {
    return is_contained(symbols, previous.symbol);
  };
  StringRef word = last.word;

  // Statements and clauses.
  if (follows({YYEOF}) && is({OPEN, SEMICOLON}))
    return "a statement that is empty or in parentheses";
  if (follows({OPEN}) && is({SELECT, WITH, FROM}))
    return "a subquery in this place";
  if (follows({OPEN}) && second.word.starts_with("read_"))
    return "reading anything but one quoted path or glob";
  if (is({ORDER_BY}) && !parentheses.empty())
    return "ORDER BY in a call of several arguments";
  if (follows({STAR}) && isAmong(word, "exclude replace rename like"))
    return "a * that picks or changes columns";
  if (follows({DOT}) && is({STAR}))
    return "a * inside an expression";
  if (follows({GROUP_BY, ORDER_BY}) && is({STAR}))
    return "* in place of ALL";
  if (follows({SELECT, COMPARE}) && is({ALL}))
    return "ALL before a value";
  if (third.symbol == LIMIT && previous.token.text == "%")
    return "a LIMIT in percent";

  // Tests.
  if (follows({IS, NOT}) && word == "unknown")
    return "IS UNKNOWN, in place of IS NULL,";
  if (follows({IN}) && is({NAME, STRING, PARAMETER}))
    return "IN without a list in parentheses";
  if (second.symbol == BETWEEN && previous.word == "asymmetric")
    return "BETWEEN ASYMMETRIC";
  if ((follows({CLOSE, NULL_}) && is({COLONS, IN, NOT_INFIX, LIKE, BETWEEN})) ||
      (second.symbol == BETWEEN && is({COMPARE})))
    return "a test as an operand, without parentheses,";

  // Values and calls.
  if ((is({OPEN}) && second.symbol == DOT) ||
      (is({DOT}) && follows({CLOSE, STRING})))
    return "a function or a field after a point";
  if (follows({STAR}) && word == "columns")
    return "*COLUMNS";
  if (follows({COMMA}) && is({CLOSE}))
    return "a comma after the last argument";
  if (follows({STRING}) && is({STRING}) &&
      query.text.slice(previous.token.at, last.token.at).contains('\n'))
    return "a string that is continued on another line";
  if (second.symbol == INTERVAL && isKeyword(word) && is({NAME}))
    return "this unit of an interval";

  // Types.
  if (is({NAME}) &&
      (word == "without" || word == "varying" || previous.word == "interval"))
    return "a type of several words";
  if (follows({OPEN}) && is_contained({COLONS, AS}, third.symbol) &&
      is({NAME, STRING}))
    return "a nested or enumerated type";
  return {};
}

void Lexer::reject(const std::string &expected) const {
  if (StringRef form = nameUnsupportedForm(); !form.empty())
    query.refuse(last.token.at, form);
  StringRef text = last.token.text;
  if (last.symbol == PARAMETER)
    query.fail(ErrorCode::InvalidPlan, last.token.at,
               "unexpected '$" + text +
                   "': a parameter can stand only for a whole value");
  if (text == "[")
    query.refuse(last.token.at, "a list, or an index in '[',");
  if (last.symbol == UNSUPPORTED && last.word.empty())
    query.refuse(last.token.at, "the symbol '" + text + "'");
  if (last.symbol == UNSUPPORTED)
    query.fail(
        ErrorCode::Unsupported, last.token.at,
        (last.word == "over" ? "a window function (OVER)" : text.upper()) +
            " is not supported" +
            (is_contained({"column", "default", "group", "offset", "order",
                           "table", "window"},
                          last.word)
                 ? "; as a name it needs double quotes"
                 : ""));
  std::string got =
      last.symbol == YYEOF ? "end of the query" : ("'" + text + "'").str();
  query.fail(ErrorCode::InvalidPlan, last.token.at,
             expected.empty() ? "unexpected " + got
                              : "expected " + expected + ", got " +
                                    (last.symbol == YYEOF ? "the " : "") + got);
}
