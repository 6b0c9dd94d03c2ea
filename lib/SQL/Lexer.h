// Splits a query into the grammar's symbols.

#ifndef SEGFOLD_SQL_LEXER_H
#define SEGFOLD_SQL_LEXER_H

#include "SQL/Grammar.h"

namespace segfold::sql {

/// Most of SQL's words may also name columns. The lexer tells which they are
/// from their neighbours, and that keeps the grammar free of conflicts.
class Lexer {
public:
  explicit Lexer(const Query &query) : query(query), ahead(scan()) {}

  /// Passes over a first word EXPLAIN, and returns where it stands.
  std::optional<size_t> takeExplain() {
    return ahead.word == "explain" ? std::optional(take().token.at)
                                   : std::nullopt;
  }
  Parser::symbol_type next();
  /// Returns where the last symbol starts.
  size_t getPosition() const { return last.token.at; }

  /// Fails at the last symbol, for which the grammar has no place.
  [[noreturn]] void reject(const std::string &expected) const;

private:
  using Symbol = Parser::token::token_kind_type;

  struct Lexeme {
    Symbol symbol = Parser::token::YYEOF;
    Token token;
    /// In lower case, if it is a word without quotes.
    std::string word;
  };

  void skipSpace();
  std::string scanQuoted();
  std::string scanNumber();
  Lexeme scan();
  Lexeme take() { return std::exchange(ahead, scan()); }
  std::optional<Symbol> classifyPhrase(Lexeme &lexeme);
  Symbol classify(Lexeme &lexeme);
  void takeTypeWords(Lexeme &lexeme);
  /// Passes over TIME ZONE.
  void takeTimeZone();
  llvm::StringRef nameUnsupportedForm() const;

  const Query &query;
  size_t position = 0;
  /// For each open parenthesis, whether it follows INTERVAL.
  std::vector<bool> parentheses;
  bool isFirst = true;
  Lexeme last, ahead;
  /// The symbols before the last, from the nearest.
  std::array<Lexeme, 3> earlier;
};

} // namespace segfold::sql

#endif // SEGFOLD_SQL_LEXER_H
