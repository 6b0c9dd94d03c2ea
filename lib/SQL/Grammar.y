// The grammar of the SQL subset, with DuckDB's precedence.

%require "3.8"
%language "c++"
%expect 0
%define api.namespace {segfold::sql}
%define api.parser.class {Parser}
%define api.value.type variant
%define api.value.automove
%define api.token.constructor
%define parse.error custom
%define parse.lac full
%param {Lexer &lexer}
%parse-param {Query &query}

%code requires {
#include "SQL/Query.h"

namespace segfold::sql {
class Lexer;
}
}

%code {
#include "SQL/Lexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace segfold::sql;
using Kind = Expr::Kind;

static Parser::symbol_type yylex(Lexer &lexer) { return lexer.next(); }

static Expr *negateIf(bool isNegated, Expr *test) {
  test->isNegated = isNegated;
  return test;
}

static TableRef rename(TableRef table, std::string alias,
                       const std::vector<std::string> &columns) {
  table.alias = std::move(alias);
  table.columns.resize(std::max(table.columns.size(), columns.size()));
  llvm::copy(columns, table.columns.begin());
  return table;
}
}

%token <Token>
  NAME "a name" NUMBER "a number" STRING "a string" UNIT "a unit"
  PARAMETER "a parameter"
  OPEN "'('" CLOSE "')'" COMMA "','" DOT "'.'" SEMICOLON "';'" COLONS "'::'"
  STAR "'*'" SIGN DIVIDE COMPARE BOOL NULL_ "NULL" NOT_INFIX
  GROUP_BY "GROUP BY" ORDER_BY "ORDER BY" LEFT_JOIN "LEFT JOIN"
  NULLS_FIRST "NULLS FIRST" NULLS_LAST "NULLS LAST"
  ALL AND AS ASC BETWEEN CASE CAST DESC ELSE END FILTER FROM HAVING IN INTERVAL
  IS JOIN LIKE LIMIT NOT ON OR SELECT THEN WHEN WHERE WITH
  ROLLUP CUBE GROUPING_SETS "GROUPING SETS" MATERIALIZED
  UNSUPPORTED

%type <Expr *> expr operand primary callee call type subject otherwise star key
%type <std::vector<Expr *>> list arms keys
%type <std::optional<std::string>> alias
%type <std::string> label
%type <Token> amount multiply
%type <const Select *> select
%type <TableRef> table source
%type <std::vector<std::string>> columns names
%type <bool> join infix_not direction nulls

%left OR
%left AND
%precedence NOT
%precedence IS
%nonassoc COMPARE
%left SIGN
%left STAR DIVIDE
%precedence UNARY
%precedence COLONS

%%

statement: select semicolon ;

select:
  begin with SELECT outputs comma from joins where group having order limit {
    $$ = query.endSelect();
  }
;

begin: %empty { query.beginSelect(lexer.getPosition()); } ;

comma: %empty | COMMA ;
semicolon: %empty | SEMICOLON ;

with: %empty | WITH definitions ;
definitions: definition | definitions COMMA definition ;

definition:
  NAME columns AS hint OPEN select CLOSE {
    query.addNamedTable({.name = $1, .select = $6, .columns = $2});
  }
;

// A named query is computed once in any case.
hint: %empty | MATERIALIZED ;

columns: %empty { $$ = {}; } | OPEN names CLOSE { $$ = $2; } ;

names:
  NAME { $$.push_back($1.text); }
| names COMMA NAME { $$ = $1; $$.push_back($3.text); }
;

outputs: output | outputs COMMA output ;

output:
  expr alias {
    Expr *value = $1;
    query.getCurrent().outputs.push_back({value, $2});
    query.checkLimit(query.getCurrent().outputs.size(), kMaxColumns, value->at,
                     "outputs");
  }
| star { query.getCurrent().outputs.push_back({$1}); }
;

star:
  STAR { $$ = query.make(Kind::Star, $1); }
| NAME DOT STAR {
    Token table = $1;
    $$ = query.make(Kind::Star, {"*", table.at});
    $$->detail = table.text;
  }
;

label:
  NAME { $$ = $1.text; }
| AS NAME { $$ = $2.text; }
| AS STRING { $$ = $2.text; }
;

alias: %empty { $$ = std::nullopt; } | label { $$ = $1; } ;

from:
  FROM table { query.addTable($2); }
| YYEOF { query.refuse(0, "a SELECT without FROM"); }
;

table:
  source { $$ = $1; }
| source label columns { $$ = rename($1, $2, $3); }
;

source:
  NAME { $$ = query.findTable($1); }
| STRING {
    $$.name = $1;
    // That is how a plan tells a path from a name.
    if ($$.name.text.find_first_of("/.*") == std::string::npos)
      $$.name.text.insert(0, "./");
  }
| OPEN select CLOSE { $$ = {.name = {"unnamed_subquery", $1.at}, .select = $2}; }
| OPEN no_select { query.refuse($1.at, "VALUES, or a table in parentheses,"); }
| NAME OPEN { query.refuse($1.at, "a table function, in place of a quoted path,"); }
| NAME DOT { query.refuse($1.at, "a schema, or a path without quotes,"); }
;

no_select: NAME | STRING | OPEN ;

joins:
  %empty
| joins join table ON expr {
    TableRef table = $3;
    table.on = $5;
    table.isLeft = $2;
    query.addTable(std::move(table));
  }
;

join: JOIN { $$ = false; } | LEFT_JOIN { $$ = true; } ;

where: %empty | WHERE expr { query.getCurrent().where = $2; } ;

group:
  %empty
| GROUP_BY ALL { query.getCurrent().groupsByAll = true; }
| GROUP_BY keys comma { query.getCurrent().keys = $2; }
;

keys:
  key { $$.push_back($1); }
| keys COMMA key { $$ = $1; $$.push_back($3); }
;

key:
  expr { $$ = $1; }
| OPEN CLOSE { $$ = query.make(Kind::Tuple, $1); }
| ROLLUP OPEN list comma CLOSE { $$ = query.make(Kind::Rollup, $1, $3); }
| CUBE OPEN list comma CLOSE { $$ = query.make(Kind::Cube, $1, $3); }
| GROUPING_SETS OPEN keys comma CLOSE { $$ = query.make(Kind::GroupingSets, $1, $3); }
;

having: %empty | HAVING expr { query.getCurrent().having = $2; } ;

order:
  %empty
| ORDER_BY ALL direction nulls { query.getCurrent().order.push_back({nullptr, $3, $4}); }
| ORDER_BY orderings
;

orderings: ordering | orderings COMMA ordering ;

ordering:
  expr direction nulls {
    Expr *value = $1;
    query.getCurrent().order.push_back({value, $2, $3});
    query.checkLimit(query.getCurrent().order.size(), kMaxColumns, value->at, "sort keys");
  }
;

direction: %empty { $$ = false; } | ASC { $$ = false; } | DESC { $$ = true; } ;

nulls:
  %empty { $$ = false; }
| NULLS_LAST { $$ = false; }
| NULLS_FIRST { $$ = true; }
;

limit: %empty | LIMIT ALL | LIMIT expr { query.getCurrent().limit = $2; } ;

list:
  expr { $$.push_back($1); }
| list COMMA expr { $$ = $1; $$.push_back($3); }
;

expr:
  operand { $$ = $1; }
| expr OR expr { $$ = query.makeLogic($2, $1, $3); }
| expr AND expr { $$ = query.makeLogic($2, $1, $3); }
| NOT expr { $$ = query.make(Kind::Not, $1, {$2}); }
| expr COMPARE expr { $$ = query.make(Kind::Compare, $2, {$1, $3}); }
| expr IS NULL_ { $$ = query.make(Kind::IsNull, $2, {$1}); }
| expr IS NOT NULL_ { $$ = negateIf(true, query.make(Kind::IsNull, $2, {$1})); }
| expr IS BOOL { query.refuse($2.at, "IS TRUE or IS FALSE"); }
| expr IS NOT BOOL { query.refuse($2.at, "IS NOT TRUE or IS NOT FALSE"); }
| operand infix_not LIKE operand {
    $$ = negateIf($2, query.make(Kind::Like, $3, {$1, $4}));
  }
| operand infix_not BETWEEN operand AND operand {
    $$ = query.make(Kind::Between, $3, {$1, $4, $6});
    if ($2)
      $$ = query.make(Kind::Not, {"", $$->at}, {$$});
  }
| operand infix_not IN OPEN list comma CLOSE {
    $$ = negateIf($2, query.make(Kind::In, $3, {$1}));
    for (Expr *item : std::vector($5))
      query.append($$, item);
  }
;

infix_not: %empty { $$ = false; } | NOT_INFIX { $$ = true; } ;

operand:
  primary { $$ = $1; }
| operand SIGN operand { $$ = query.make(Kind::Arithmetic, $2, {$1, $3}); }
| operand multiply operand %prec STAR {
    $$ = query.make(Kind::Arithmetic, $2, {$1, $3});
  }
| SIGN operand %prec UNARY { $$ = query.makeSign($1, $2); }
| operand COLONS type { $$ = query.append($3, $1); }
;

multiply: STAR { $$ = $1; } | DIVIDE { $$ = $1; } ;

primary:
  NAME { $$ = query.make(Kind::Column, $1); }
| NAME DOT NAME {
    Token table = $1;
    $$ = query.make(Kind::Column, {$3.text, table.at});
    $$->detail = table.text;
  }
| NAME DOT NAME DOT { query.refuse($1.at, "a name in three parts"); }
| NUMBER { $$ = query.make(Kind::Number, $1); }
| STRING { $$ = query.make(Kind::String, $1); }
| BOOL { $$ = query.make(Kind::Bool, $1); }
| NULL_ { $$ = query.make(Kind::Null, $1); }
| PARAMETER { $$ = query.makeParameter($1); }
| NAME STRING { $$ = query.make(Kind::Cast, $1, {query.make(Kind::String, $2)}); }
| INTERVAL STRING { $$ = query.make(Kind::Interval, {$2.text, $1.at}); }
| INTERVAL amount UNIT {
    $$ = query.make(Kind::Interval, {$2.text, $1.at});
    $$->detail = llvm::StringRef($3.text).lower();
  }
| OPEN expr CLOSE { $$ = $2; }
| OPEN expr COMMA list CLOSE {
    $$ = query.make(Kind::Tuple, $1, {$2});
    for (Expr *item : std::vector($4))
      query.append($$, item);
  }
| CAST OPEN expr AS type CLOSE { $$ = query.append($5, $3); }
| CASE subject arms otherwise END { $$ = query.makeCase($1, $2, $3, $4); }
| call { $$ = $1; }
| call FILTER OPEN filter_where expr CLOSE { $$ = query.addFilter($1, $5); }
;

filter_where: %empty | WHERE ;

// Numbers and strings are named differently, so a string keeps its quotes.
amount:
  NUMBER { $$ = $1; }
| STRING { $$.text = "'" + $1.text + "'"; }
;

// An unknown function is refused before its arguments, whose syntax may be odd.
callee: NAME OPEN { $$ = query.makeCall($1); } ;

call:
  callee CLOSE { $$ = $1; }
| callee STAR CLOSE { $$ = $1; }
| callee list CLOSE {
    $$ = $1;
    for (Expr *argument : std::vector($2))
      query.append($$, argument);
  }
| callee NAME FROM expr CLOSE {
    $$ = query.append(query.append($1, query.make(Kind::String, $2)), $4);
  }
| callee list ORDER_BY { query.refuse($3.at, "ORDER BY in a call"); }
;

type:
  NAME { $$ = query.make(Kind::Cast, $1); }
| NAME OPEN NUMBER CLOSE {
    $$ = query.make(Kind::Cast, $1);
    $$->detail = $3.text;
  }
| NAME OPEN NUMBER COMMA NUMBER CLOSE {
    $$ = query.make(Kind::Cast, $1);
    $$->detail = $3.text + ", " + $5.text;
  }
;

subject: %empty { $$ = nullptr; } | expr { $$ = $1; } ;
otherwise: %empty { $$ = nullptr; } | ELSE expr { $$ = $2; } ;

arms:
  WHEN expr THEN expr { $$ = {$2, $4}; }
| arms WHEN expr THEN expr { $$ = $1; $$.push_back($3); $$.push_back($5); }
;

%%

void Parser::report_syntax_error(const context &state) const {
  using enum symbol_kind::symbol_kind_type;
  std::array<symbol_kind_type, symbol_kind::YYNTOKENS> symbols;
  auto expected = llvm::ArrayRef(symbols).take_front(
      state.expected_tokens(symbols.data(), symbols.size()));
  // Where a table or the outputs could end, DuckDB has more ways to go on.
  auto refuseAfter = [&](symbol_kind_type place,
                         std::initializer_list<symbol_kind_type> found,
                         llvm::StringRef form) {
    if (llvm::is_contained(expected, place) &&
        llvm::is_contained(found, state.token()))
      query.refuse(state.lookahead().value.as<Token>().at, form);
  };
  refuseAfter(S_JOIN, {S_COMMA}, "a comma between tables, in place of JOIN,");
  refuseAfter(S_ON, {S_JOIN, S_LEFT_JOIN}, "a join before the ON of another");
  refuseAfter(S_FROM,
              {S_SEMICOLON, S_WHERE, S_GROUP_BY, S_HAVING, S_ORDER_BY, S_LIMIT},
              "a SELECT without FROM");
  if (query.isInSubquery())
    refuseAfter(S_FROM, {S_CLOSE}, "a SELECT without FROM");
  refuseAfter(S_SELECT, {S_FROM}, "a query that starts with FROM");
  if (llvm::is_contained(expected, S_CASE))
    lexer.reject("an expression");

  // An operator may follow any expression, so naming them all helps nobody.
  std::vector<std::string> names;
  for (symbol_kind_type symbol : expected)
    if (!llvm::is_contained({S_YYEOF, S_SEMICOLON, S_DOT, S_COLONS, S_STAR,
                             S_SIGN, S_DIVIDE, S_COMPARE, S_BOOL, S_NOT_INFIX,
                             S_IS, S_OR, S_IN, S_LIKE, S_BETWEEN, S_FILTER},
                            symbol) &&
        !(llvm::is_contained(expected, S_OR) &&
          llvm::is_contained({S_AND, S_OPEN, S_STRING}, symbol)))
      names.emplace_back(symbol_name(symbol));
  lexer.reject(names.size() <= 5 ? llvm::join(names, " or ") : "");
}

void Parser::error(const std::string &) { lexer.reject(""); }
