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

/// `x IS TRUE` is `x::BOOLEAN IS NOT DISTINCT FROM true`.
static Expr *makeTruthTest(Query &query, Expr *value, const Token &truth) {
  Expr *wanted = query.make(Kind::Bool, truth);
  wanted->detail = llvm::StringRef(truth.text).lower();
  Expr *given = query.make(Kind::Cast, {"boolean", value->at}, {value});
  return negateIf(true, query.make(Kind::IsDistinct, truth, {given, wanted}));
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
  STAR "'*'" SIGN DIVIDE POWER CONCAT AT_TIME_ZONE COMPARE BOOL NULL_ "NULL" NOT_INFIX
  GROUP_BY "GROUP BY" ORDER_BY "ORDER BY" WITHIN_GROUP "WITHIN GROUP"
  LEFT_JOIN "LEFT JOIN"
  RIGHT_JOIN "RIGHT JOIN" CROSS_JOIN "CROSS JOIN"
  NULLS_FIRST "NULLS FIRST" NULLS_LAST "NULLS LAST"
  ALL AND AS ASC BETWEEN CASE CAST DESC ELSE END FILTER FROM HAVING IN INTERVAL
  IS JOIN LIKE LIMIT NOT ON OR SELECT THEN WHEN WHERE WITH
  DESCRIBE DISTINCT ESCAPE EXISTS FOR OFFSET TRIM_SIDE USING
  ROLLUP CUBE GROUPING_SETS "GROUPING SETS" MATERIALIZED
  UNSUPPORTED

%type <Expr *> expr operand primary callee quantified plain_call call type subject otherwise star key
  escape length
%type <std::vector<Expr *>> list arms keys using_list
%type <std::optional<std::string>> alias
%type <std::string> label
%type <Token> amount multiply
%type <std::vector<Token>> path
%type <Ordering> ordering
%type <std::vector<Ordering>> orderings
%type <JoinKind> join
%type <const Select *> select
%type <TableRef> table source
%type <std::vector<std::string>> columns names
%type <bool> infix_not
%type <std::optional<bool>> direction nulls

%left OR
%left AND
%precedence NOT
%nonassoc IS
%nonassoc COMPARE
%left CONCAT
%left SIGN
%left STAR DIVIDE
%left POWER
%left AT_TIME_ZONE
%precedence UNARY
%precedence COLONS

%%

statement:
  select semicolon
| DESCRIBE select semicolon { query.describeAt = $1.at; }
| DESCRIBE begin source semicolon {
    size_t at = $1.at;
    TableRef table = $3;
    query.describeAt = at;
    query.describesTable = !table.select;
    query.getCurrent().outputs.push_back({query.make(Kind::Star, {"*", at})});
    query.addTable(std::move(table));
  }
;

select:
  begin with SELECT distinct outputs comma from joins where group having order cut {
    $$ = query.endSelect();
  }
;

begin: %empty { query.beginSelect(lexer.getPosition()); } ;

distinct: %empty | DISTINCT { query.getCurrent().isDistinct = true; } ;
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
| path DOT STAR {
    std::vector<Token> table = $1;
    if (table.size() > 1)
      query.refuse(table[0].at, "a * after a name in two parts");
    $$ = query.make(Kind::Star, {"*", table[0].at});
    $$->detail = table[0].text;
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
| STRING { $$ = query.findPath($1); }
| reader STRING options CLOSE { $$ = query.findPath($2); }
| OPEN select CLOSE { $$ = {.name = {kUnnamedSubquery, $1.at}, .select = $2}; }
| OPEN no_select { query.refuse($1.at, "VALUES, or a table in parentheses,"); }
| NAME DOT { query.refuse($1.at, "a schema, or a path without quotes,"); }
;

no_select: NAME | STRING | OPEN ;

reader: NAME OPEN { query.checkTableFunction($1); } ;

options: %empty | options COMMA NAME COMPARE primary { query.checkTableOption($3, *$5); } ;

joins:
  %empty
| joins join table ON expr {
    TableRef table = $3;
    table.on = $5;
    table.join = $2;
    query.addTable(std::move(table));
  }
| joins join table USING OPEN using_list CLOSE {
    TableRef table = $3;
    table.usingColumns = $6;
    table.join = $2;
    query.addTable(std::move(table));
  }
| joins COMMA table { query.addTable($3); }
| joins CROSS_JOIN table {
    TableRef table = $3;
    table.join = JoinKind::Inner;
    query.addTable(std::move(table));
  }
;

join:
  JOIN { $$ = JoinKind::Inner; }
| LEFT_JOIN { $$ = JoinKind::Left; }
| RIGHT_JOIN { $$ = JoinKind::Right; }
;

using_list:
  NAME { $$.push_back(query.make(Kind::Column, $1)); }
| using_list COMMA NAME { $$ = $1; $$.push_back(query.make(Kind::Column, $3)); }
;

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
| ORDER_BY orderings { query.getCurrent().order = $2; }
;

orderings:
  ordering { $$.push_back($1); }
| orderings COMMA ordering {
    $$ = $1;
    $$.push_back($3);
    query.checkLimit($$.size(), kMaxColumns, $$.back().value->at, "sort keys");
  }
;

ordering: expr direction nulls { $$ = {$1, $2, $3}; } ;

direction: %empty { $$ = std::nullopt; } | ASC { $$ = false; } | DESC { $$ = true; } ;

nulls:
  %empty { $$ = std::nullopt; }
| NULLS_LAST { $$ = false; }
| NULLS_FIRST { $$ = true; }
;

cut: %empty | limit | offset | limit offset | offset limit ;
limit: LIMIT ALL | LIMIT expr { query.getCurrent().limit = $2; } ;
offset: OFFSET expr { query.getCurrent().offset = $2; } ;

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
| expr IS BOOL { $$ = makeTruthTest(query, $1, $3); }
| expr IS NOT BOOL { $$ = negateIf(false, makeTruthTest(query, $1, $4)); }
| expr IS DISTINCT FROM expr %prec IS { $$ = query.make(Kind::IsDistinct, $2, {$1, $5}); }
| expr IS NOT DISTINCT FROM expr %prec IS {
    $$ = negateIf(true, query.make(Kind::IsDistinct, $2, {$1, $6}));
  }
| operand infix_not LIKE operand escape {
    $$ = negateIf($2, query.make(Kind::Like, $3, {$1, $4}));
    $$->text = llvm::StringRef($$->text).lower();
    if (Expr *escape = $5)
      query.append($$, escape);
  }
| operand infix_not IN OPEN select CLOSE {
    $$ = query.append(query.makeSubquery(Kind::InSubquery, $3, $5, $6), $1);
    if ($2)
      $$ = query.make(Kind::Not, {"", $$->at}, {$$});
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

escape: %empty { $$ = nullptr; } | ESCAPE primary { $$ = $2; } ;

infix_not: %empty { $$ = false; } | NOT_INFIX { $$ = true; } ;

operand:
  primary { $$ = $1; }
| operand SIGN operand { $$ = query.make(Kind::Arithmetic, $2, {$1, $3}); }
| operand multiply operand %prec STAR {
    $$ = query.make(Kind::Arithmetic, $2, {$1, $3});
  }
| operand CONCAT operand { $$ = query.make(Kind::Concat, $2, {$1, $3}); }
| operand POWER operand { $$ = query.makeOperator("pow", $2, {$1, $3}); }
| operand AT_TIME_ZONE operand { $$ = query.makeOperator("timezone", $2, {$3, $1}); }
| SIGN operand %prec UNARY { $$ = query.makeSign($1, $2); }
| operand COLONS type { $$ = query.append($3, $1); }
;

multiply: STAR { $$ = $1; } | DIVIDE { $$ = $1; } ;

primary:
  path { $$ = query.makeColumn($1); }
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
| INTERVAL OPEN expr CLOSE UNIT {
    $$ = query.make(Kind::Interval, {"1", $1.at}, {$3});
    $$->detail = llvm::StringRef($5.text).lower();
  }
| OPEN select CLOSE { $$ = query.makeSubquery(Kind::Subquery, $1, $2, $3); }
| EXISTS OPEN select CLOSE { $$ = query.makeSubquery(Kind::Exists, $1, $3, $4); }
| OPEN expr CLOSE { $$ = $2; }
| OPEN expr COMMA list CLOSE {
    $$ = query.make(Kind::Tuple, $1, {$2});
    for (Expr *item : std::vector($4))
      query.append($$, item);
  }
| CAST OPEN expr AS type CLOSE {
    $$ = query.append($5, $3);
    $$->isTry = llvm::StringRef($1.text).equals_insensitive("try_cast");
  }
| CASE subject arms otherwise END { $$ = query.makeCase($1, $2, $3, $4); }
| call { $$ = $1; }
| call FILTER OPEN filter_where expr CLOSE { $$ = query.addFilter($1, $5); }
;

path:
  NAME { $$.push_back($1); }
| path DOT NAME { $$ = $1; $$.push_back($3); }
;

filter_where: %empty | WHERE ;

// Numbers and strings are named differently, so a string keeps its quotes.
amount:
  NUMBER { $$ = $1; }
| STRING { $$.text = "'" + $1.text + "'"; }
;

// An unknown function is refused before its arguments, whose syntax may be odd.
callee: NAME OPEN { $$ = query.makeCall($1); } ;

quantified:
  callee { $$ = $1; }
| callee ALL { $$ = $1; }
| callee DISTINCT { $$ = query.addDistinct($1); }
;

call:
  plain_call { $$ = $1; }
| plain_call WITHIN_GROUP OPEN ORDER_BY orderings CLOSE { $$ = query.addWithinGroup($1, $5); }
;

plain_call:
  callee CLOSE { $$ = $1; }
| callee STAR CLOSE { $$ = $1; }
| quantified list CLOSE {
    $$ = $1;
    for (Expr *argument : std::vector($2))
      query.append($$, argument);
  }
| quantified expr ORDER_BY orderings CLOSE { $$ = query.addOrder(query.append($1, $2), $4); }
| quantified expr FROM expr length CLOSE { $$ = query.addFromArguments($1, "", $2, $4, $5); }
| callee TRIM_SIDE subject FROM expr CLOSE {
    $$ = query.addFromArguments($1, $2.text, $3, $5, nullptr);
  }
;

length: %empty { $$ = nullptr; } | FOR expr { $$ = $2; } ;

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
                             S_SIGN, S_DIVIDE, S_POWER, S_CONCAT, S_AT_TIME_ZONE, S_ESCAPE, S_FOR,
                             S_DESCRIBE, S_COMPARE, S_BOOL, S_NOT_INFIX,
                             S_IS, S_OR, S_IN, S_LIKE, S_BETWEEN, S_FILTER},
                            symbol) &&
        !(llvm::is_contained(expected, S_OR) &&
          llvm::is_contained({S_AND, S_OPEN, S_STRING}, symbol)))
      names.emplace_back(symbol_name(symbol));
  lexer.reject(names.size() <= 5 ? llvm::join(names, " or ") : "");
}

void Parser::error(const std::string &) { lexer.reject(""); }
