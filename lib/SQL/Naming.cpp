// Names outputs as DuckDB does, so that code written for it finds its columns.

#include "SQL/Query.h"
#include "Support/Names.h"
#include "Support/Uri.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <format>

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;
using ExprKind = Expr::Kind;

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
                         .Cases("VARCHAR", "TEXT", "STRING", "CHAR", "VARCHAR")
                         .Cases("TIME", "TIMESTAMP", "INTERVAL", upper)
                         .Case("TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE")
                         .Default(quote(upper, '"'));
  return cast.detail.empty() ? name : name + "(" + cast.detail + ")";
}

static std::string nameInterval(const Expr &interval,
                                const std::string &count) {
  if (interval.detail.empty())
    return "CAST(" + quote(interval.text, '\'') + " AS INTERVAL)";
  StringRef unit = StringRef(interval.detail).rtrim('s');
  bool isShort = unit == "hour" || unit == "minute" || unit == "microsecond";
  std::string amount = "CAST(" + count + " AS DOUBLE)";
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
  void addLike(const Expr &like);
  void addOrder(llvm::ArrayRef<Ordering> order);
  void addCall(const Expr &call);
  void addTable(const TableRef &table);
  void add(const Select *select);
};
} // namespace

void Namer::addTest(const Expr &test, bool isNegated) {
  llvm::ArrayRef<Expr *> operands = test.operands;
  if (test.kind == ExprKind::IsDistinct)
    return write("(", operands[0],
                 isNegated != test.isNegated ? " IS NOT" : " IS",
                 " DISTINCT FROM ", operands[1], ")");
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
  if (test->kind == ExprKind::Compare || test->kind == ExprKind::IsDistinct ||
      (operand.kind == ExprKind::In && !operand.isNegated))
    return addTest(*test, isNegated);
  write("(NOT ", operand, ")");
}

void Namer::addLike(const Expr &like) {
  if (like.operands.size() == 2)
    return write("(", like.operands[0], like.isNegated ? " !~~" : " ~~",
                 like.text == "ilike" ? "* " : " ", like.operands[1], ")");
  write(like.isNegated ? "main.not_" : "main.", like.text, "_escape(");
  addList(like.operands);
  add(")");
}

void Namer::addOrder(llvm::ArrayRef<Ordering> order) {
  for (const Ordering &ordering : order) {
    add(&ordering == order.begin() ? " ORDER BY " : ", ");
    ordering.value ? add(ordering.value) : add("COLUMNS(*)");
    if (ordering.isDescending)
      add(*ordering.isDescending ? " DESC" : " ASC");
    if (ordering.hasNullsFirst)
      add(*ordering.hasNullsFirst ? " NULLS FIRST" : " NULLS LAST");
  }
}

void Namer::addCall(const Expr &call) {
  llvm::ArrayRef<Expr *> operands = call.operands;
  if (call.text == "pow" && !call.detail.empty())
    return write("(", operands[0], " ", call.detail, " ", operands[1], ")");
  if (call.text == "date" && operands.size() == 1)
    return write("CAST(", operands[0], " AS DATE)");
  if (call.text == "if" && operands.size() == 3)
    return write("CASE  WHEN (", operands[0], ") THEN (", operands[1],
                 ") ELSE ", operands[2], " END");
  if (call.folds(Encoding::Count) && operands.empty())
    add("count_star");
  else if (call.scalar && call.scalar->name == "coalesce")
    add("COALESCE");
  else if (call.function == Function::Grouping)
    add("GROUPING");
  else if (call.text == "extract")
    add("main.date_part");
  else if (StringRef name = call.text; name.consume_front("percentile"))
    write("quantile", name);
  else
    write(!call.detail.empty() || isAmong(call.text, "substring trim") ? "main."
                                                                       : "",
          nameIdentifier(call.text));
  add(call.isDistinct ? "(DISTINCT " : "(");
  addList(operands);
  addOrder(call.order);
  add(")");
  if (call.filter)
    write(" FILTER (WHERE ", call.filter, ")");
}

void Namer::addTable(const TableRef &table) {
  bool isSubquery = table.name.text == kUnnamedSubquery;
  isSubquery ? write("(", table.select, ")")
             : add(nameIdentifier(hideSecrets(table.name.text)));
  if (table.alias != table.name.text)
    write(" AS ", nameIdentifier(table.alias));
  if (table.on)
    write(" ON (", table.on, ")");
  if (table.usingColumns.empty())
    return;
  add(" USING (");
  addList(table.usingColumns);
  add(")");
}

void Namer::add(const Select *select) {
  add(select->isDistinct ? "SELECT DISTINCT " : "SELECT ");
  llvm::ListSeparator comma;
  for (const Output &output : select->outputs)
    write(StringRef(comma), output.value,
          output.alias ? " AS " + nameIdentifier(*output.alias) : "");
  constexpr std::array kJoins = {" , ", " INNER JOIN ", " LEFT JOIN ",
                                 " RIGHT JOIN "};
  for (auto [index, table] : llvm::enumerate(select->tables)) {
    add(index ? kJoins[static_cast<size_t>(table.join)] : " FROM ");
    addTable(table);
  }
  auto addClause = [&](StringRef keyword, const Expr *value) {
    if (value)
      write(keyword, value);
  };
  addClause(" WHERE ", select->where);
  add(select->groupsByAll    ? " GROUP BY ALL"
      : select->keys.empty() ? ""
                             : " GROUP BY ");
  addList(select->keys);
  addClause(" HAVING ", select->having);
  addOrder(select->order);
  addClause(" LIMIT ", select->limit);
  addClause(" OFFSET ", select->offset);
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
    return add(expr.detail.empty() || !StringRef(expr.text).contains('.')
                   ? nameIdentifier(expr.text)
                   : expr.text);
  case ExprKind::Number:
    return add(nameNumber(expr.text));
  case ExprKind::String:
    return add(quote(expr.text, '\''));
  case ExprKind::Bool:
    if (!expr.detail.empty())
      return add(expr.detail);
    return write("CAST('", StringRef(expr.text).take_front().lower(),
                 "' AS BOOLEAN)");
  case ExprKind::Null:
    return add("NULL");
  case ExprKind::Interval:
    return add(nameInterval(
        expr, operands.empty() ? expr.text : getDefaultName(*operands[0])));
  case ExprKind::Sign:
    return write(expr.text, "(", operands[0], ")");
  case ExprKind::Arithmetic:
  case ExprKind::Concat:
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
    return addLike(expr);
  case ExprKind::IsDistinct:
    return addTest(expr, /*isNegated=*/false);
  case ExprKind::Subquery:
    return write("(", expr.select, ")");
  case ExprKind::InSubquery:
    return write("(", operands[0], " = ANY(", expr.select, "))");
  case ExprKind::Exists:
    return write("EXISTS(", expr.select, ")");
  case ExprKind::Case:
    add("CASE ");
    for (size_t i = 0; i + 1 < operands.size(); i += 2)
      write(" WHEN (", operands[i], ") THEN (", operands[i + 1], ")");
    return write(" ELSE ", operands.back(), " END");
  case ExprKind::Cast:
    return write(expr.isTry ? "TRY_CAST(" : "CAST(", operands[0], " AS ",
                 nameType(expr), ")");
  case ExprKind::Call:
    return addCall(expr);
  case ExprKind::Tuple:
    add("main.\"row\"(");
    addList(operands);
    return add(")");
  case ExprKind::Star:
    return add(expr.detail.empty() ? "*" : nameIdentifier(expr.detail) + ".*");
  case ExprKind::Rollup:
  case ExprKind::Cube:
  case ExprKind::GroupingSets:
    write(StringRef(expr.text).upper(), " (");
    addList(operands);
    return add(")");
  }
}

std::string sql::getDefaultName(const Expr &expr) {
  Namer namer;
  namer.add(expr);
  return namer.name;
}
