// Names outputs as DuckDB does, so that code written for it finds its columns.

#include "SQL/Query.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <format>

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;
using ExprKind = Expr::Kind;

bool sql::isKeyword(StringRef word) {
  // What `duckdb_keywords()` lists in version 1.5.
  static constexpr StringRef keywords =
      " "
      "abort absolute access action add admin after aggregate all also alter "
      "always analyse analyze and anti any array as asc asof assertion "
      "assignment asymmetric at attach attribute authorization backward before "
      "begin between bigint binary bit boolean both by cache call called "
      "cascade cascaded case cast catalog centuries century chain char "
      "character characteristics check checkpoint class close cluster coalesce "
      "collate collation column columns comment comments commit committed "
      "compression concurrently configuration conflict connection constraint "
      "constraints content continue conversion copy cost create cross csv cube "
      "current cursor cycle data database day days deallocate dec decade "
      "decades decimal declare default defaults deferrable deferred definer "
      "delete delimiter delimiters depends desc describe detach dictionary "
      "disable discard distinct do document domain double drop each else "
      "enable encoding encrypted end enum error escape event except exclude "
      "excluding exclusive execute exists explain export export_state "
      "extension extensions external extract false family fetch filter first "
      "float following for force foreign forward freeze from full function "
      "functions generated glob global grant granted group grouping "
      "grouping_id groups handler having header hold hour hours identity if "
      "ignore ilike immediate immutable implicit import in include including "
      "increment index indexes inherit inherits initially inline inner inout "
      "input insensitive insert install instead int integer intersect interval "
      "into invoker is isnull isolation join json key label lambda language "
      "large last lateral leading leakproof left level like limit listen load "
      "local location lock locked logged macro map mapping match matched "
      "materialized maxvalue merge method microsecond microseconds millennia "
      "millennium millisecond milliseconds minute minutes minvalue mode month "
      "months move name names national natural nchar new next no none not "
      "nothing notify notnull nowait null nullif nulls numeric object of off "
      "offset oids old on only operator option options or order ordinality "
      "others out outer over overlaps overlay overriding owned owner parallel "
      "parser partial partition partitioned passing password percent "
      "persistent pivot pivot_longer pivot_wider placing plans policy position "
      "positional pragma preceding precision prepare prepared preserve primary "
      "prior privileges procedural procedure program publication qualify "
      "quarter quarters quote range read real reassign recheck recursive ref "
      "references referencing refresh reindex relative release rename "
      "repeatable replace replica reset respect restart restrict returning "
      "returns revoke right role rollback rollup row rows rule sample "
      "savepoint schema schemas scope scroll search second seconds secret "
      "security select semi sequence sequences serializable server session set "
      "setof sets share show similar simple skip smallint snapshot some sorted "
      "source sql stable standalone start statement statistics stdin stdout "
      "storage stored strict strip struct subscription substring summarize "
      "symmetric sysid system table tables tablesample tablespace target temp "
      "template temporary text then ties time timestamp to trailing "
      "transaction transform treat trigger trim true truncate trusted try_cast "
      "type types unbounded uncommitted unencrypted union unique unknown "
      "unlisten unlogged unpack unpivot until update use user using vacuum "
      "valid validate validator value values varchar variable variadic varying "
      "verbose version view views virtual volatile week weeks when where "
      "whitespace window with within without work wrapper write xml "
      "xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces "
      "xmlparse xmlpi xmlroot xmlserialize xmltable year years yes zone ";
  return !word.contains(' ') && keywords.contains(" " + word.lower() + " ");
}

static std::string quote(StringRef text, char mark) {
  std::string quoted(1, mark);
  for (char c : text)
    quoted.append(c == mark ? 2 : 1, c);
  return quoted + mark;
}

static std::string nameIdentifier(StringRef name) {
  bool isPlain =
      !name.empty() && !llvm::isDigit(name.front()) && !isKeyword(name) &&
      llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; });
  return isPlain ? name.str() : quote(name, '"');
}

static std::string nameNumber(StringRef text) {
  if (text.contains('e')) {
    double value = 0;
    text.getAsDouble(value);
    double size = std::abs(value);
    if (size >= 1e16 || size != std::floor(size))
      return std::format("{}", value);
    return std::format("{:.1f}", value);
  }
  bool isNegative = text.consume_front("-");
  text.consume_back(".");
  while (text.size() > 1 && text[0] == '0' && text[1] != '.')
    text = text.drop_front();
  return (isNegative && !text.trim("0.").empty() ? "-" : "") + text.str();
}

static std::string nameType(const Expr &cast) {
  std::string upper = StringRef(cast.text).upper();
  std::string name = llvm::StringSwitch<std::string>(upper)
                         .Cases("SMALLINT", "INT2", "SMALLINT")
                         .Cases("INTEGER", "INT", "INT4", "INTEGER")
                         .Cases("BIGINT", "INT8", "BIGINT")
                         .Cases("FLOAT", "REAL", "FLOAT4", "FLOAT")
                         .Cases("DECIMAL", "NUMERIC", "DECIMAL")
                         .Cases("BOOLEAN", "BOOL", "BOOLEAN")
                         .Cases("TIME", "TIMESTAMP", upper)
                         .Case("TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE")
                         .Default(quote(upper, '"'));
  return cast.detail.empty() ? name : name + "(" + cast.detail + ")";
}

static std::string nameInterval(const Expr &interval) {
  if (interval.detail.empty())
    return "CAST(" + quote(interval.text, '\'') + " AS INTERVAL)";
  StringRef unit = StringRef(interval.detail).rtrim('s');
  bool isShort = unit == "hour" || unit == "minute" || unit == "microsecond";
  std::string amount = "CAST(" + interval.text + " AS DOUBLE)";
  if (unit != "second" && unit != "millisecond")
    amount = std::format("CAST(trunc({}) AS {})", amount,
                         isShort ? "BIGINT" : "INTEGER");
  return std::format("to_{}s({})", unit.str(), amount);
}

static StringRef nameComparison(StringRef symbol, bool isNegated) {
  return llvm::StringSwitch<StringRef>(symbol)
      .Cases("=", "==", isNegated ? "!=" : "=")
      .Cases("<>", "!=", isNegated ? "=" : "!=")
      .Case("<", isNegated ? ">=" : "<")
      .Case("<=", isNegated ? ">" : "<=")
      .Case(">", isNegated ? "<=" : ">")
      .Default(isNegated ? "<" : ">=");
}

namespace {
/// Appends to one string, and stops at a length past any use: `CASE x WHEN`
/// repeats `x` in each arm, so nested ones have names of exponential length.
class Namer {
public:
  void add(const Expr &expr);

  std::string name;

private:
  void add(StringRef text) { name += text; }
  void add(const Expr *expr) { add(*expr); }
  template <typename... Parts>
  void write(const Parts &...parts) {
    (add(parts), ...);
  }
  void addList(llvm::ArrayRef<Expr *> items, StringRef separator = ", ") {
    llvm::ListSeparator between(separator);
    for (const Expr *item : items)
      write(StringRef(between), item);
  }
  void addTest(const Expr &test, bool isNegated);
  void addNot(const Expr &operand);
  void addCall(const Expr &call);
};
} // namespace

void Namer::addTest(const Expr &test, bool isNegated) {
  llvm::ArrayRef<Expr *> operands = test.operands;
  if (test.kind == ExprKind::Compare)
    return write("(", operands[0], " ", nameComparison(test.text, isNegated),
                 " ", operands[1], ")");
  write("(", operands[0], isNegated ? " NOT IN (" : " IN (");
  addList(operands.drop_front());
  add("))");
}

/// DuckDB's parser moves any number of NOTs into a comparison, and one into IN.
void Namer::addNot(const Expr &operand) {
  const Expr *test = &operand;
  bool isNegated = true;
  for (; test->kind == ExprKind::Not; test = test->operands[0])
    isNegated = !isNegated;
  if (test->kind == ExprKind::Compare ||
      (operand.kind == ExprKind::In && !operand.isNegated))
    return addTest(*test, isNegated);
  write("(NOT ", operand, ")");
}

void Namer::addCall(const Expr &call) {
  if (call.folds(Encoding::Count) && call.operands.empty())
    add("count_star");
  else if (call.function == Function::Coalesce)
    add("COALESCE");
  else if (call.function == Function::Grouping)
    add("GROUPING");
  else
    add(call.text == "extract" ? "main.date_part" : nameIdentifier(call.text));
  add("(");
  addList(call.operands);
  add(")");
  if (call.filter)
    write(" FILTER (WHERE ", call.filter, ")");
}

void Namer::add(const Expr &expr) {
  constexpr size_t kMaxNameBytes = 16'000;
  if (name.size() > kMaxNameBytes)
    return;
  if (!expr.parameter.empty())
    return write("$", expr.parameter);
  llvm::ArrayRef<Expr *> operands = expr.operands;
  switch (expr.kind) {
  case ExprKind::Column:
    if (!expr.detail.empty())
      write(nameIdentifier(expr.detail), ".");
    return add(nameIdentifier(expr.text));
  case ExprKind::Number:
    return add(nameNumber(expr.text));
  case ExprKind::String:
    return add(quote(expr.text, '\''));
  case ExprKind::Bool:
    return write("CAST('", StringRef(expr.text).take_front().lower(),
                 "' AS BOOLEAN)");
  case ExprKind::Null:
    return add("NULL");
  case ExprKind::Interval:
    return add(nameInterval(expr));
  case ExprKind::Sign:
    return write(expr.text, "(", operands[0], ")");
  case ExprKind::Arithmetic:
  case ExprKind::Logic:
    add("(");
    addList(operands, " " + expr.text + " ");
    return add(")");
  case ExprKind::Compare:
  case ExprKind::In:
    return addTest(expr, expr.isNegated);
  case ExprKind::Not:
    return addNot(*operands[0]);
  case ExprKind::IsNull:
    return write("(", operands[0],
                 expr.isNegated ? " IS NOT NULL)" : " IS NULL)");
  case ExprKind::Between:
    return write("(", operands[0], " BETWEEN ", operands[1], " AND ",
                 operands[2], ")");
  case ExprKind::Like:
    return write("(", operands[0], expr.isNegated ? " !~~ " : " ~~ ",
                 operands[1], ")");
  case ExprKind::Case:
    add("CASE ");
    for (size_t i = 0; i + 1 < operands.size(); i += 2)
      write(" WHEN (", operands[i], ") THEN (", operands[i + 1], ")");
    return write(" ELSE ", operands.back(), " END");
  case ExprKind::Cast:
    return write("CAST(", operands[0], " AS ", nameType(expr), ")");
  case ExprKind::Call:
    return addCall(expr);
  case ExprKind::Tuple:
    add("main.\"row\"(");
    addList(operands);
    return add(")");
  case ExprKind::Star:
  case ExprKind::Rollup:
  case ExprKind::Cube:
  case ExprKind::GroupingSets:
    llvm_unreachable("it is no value");
  }
}

std::string sql::getDefaultName(const Expr &expr) {
  Namer namer;
  namer.add(expr);
  return namer.name;
}
