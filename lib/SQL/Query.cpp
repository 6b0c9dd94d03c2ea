// Builds a query's tree within the limits, and points at places in its text.

#include "SQL/Query.h"

#include "SQL/Intervals.h"
#include "SQL/Lexer.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "Support/Uri.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

#include <chrono>
#include <set>

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;
using llvm::Twine;

Query::Query(StringRef text, Parameters given)
    : text(text), parameters(std::move(given)) {
  if (text.size() > kMaxQueryBytes)
    segfold::fail(ErrorCode::Limit,
                  "expected a query of at most {0} bytes, got {1}",
                  kMaxQueryBytes, text.size());
  const llvm::UTF8 *valid = text.bytes_begin();
  if (!llvm::isLegalUTF8String(&valid, text.bytes_end()))
    segfold::fail(ErrorCode::InvalidPlan,
                  "expected a query in UTF-8, got other bytes at offset {0}",
                  valid - text.bytes_begin());
  llvm::append_range(parameterNames, llvm::make_first_range(parameters));
  Lexer lexer(*this);
  explainAt = lexer.takeExplain();
  Parser(lexer, *this).parse();
  checkParameters();
}

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

static bool startsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

void Query::fail(ErrorCode code, size_t at, const Twine &message) const {
  constexpr size_t kShown = 100;
  // Once a URI is cut, its password can no longer be told from other text.
  std::string shown = hideSecrets(text);
  StringRef before = StringRef(shown).take_front(at);
  size_t line = before.count('\n') + 1;
  before = before.substr(before.rfind('\n') + 1);
  size_t column = llvm::count_if(before, startsCharacter) + 1;

  std::string head = before.str();
  if (before.size() > kShown)
    head = "..." + before.take_back(kShown).drop_until(startsCharacter).str();
  StringRef after = StringRef(shown).substr(at).split('\n').first.rtrim();
  size_t end = std::min(after.size(), kShown);
  while (end < after.size() && !startsCharacter(after[end]))
    ++end;
  std::string tail = after.take_front(end).str();
  if (end < after.size())
    tail += "...";
  for (std::string *part : {&head, &tail})
    std::ranges::replace_if(
        *part, [](unsigned char c) { return c < ' '; }, ' ');

  int width = llvm::sys::unicode::columnWidthUTF8(head);
  segfold::fail(code, "query:{0}:{1}: {2}\n  {3}{4}\n  {5}^", line, column,
                message.str(), head, tail,
                std::string(width < 0 ? head.size() : width, ' '));
}

void Query::refuse(size_t at, const Twine &what) const {
  fail(ErrorCode::Unsupported, at, what + " is not supported");
}

void Query::checkLimit(size_t count, size_t most, size_t at,
                       StringRef what) const {
  if (count > most)
    fail(ErrorCode::Limit, at, "expected at most " + Twine(most) + " " + what);
}

//===----------------------------------------------------------------------===//
// The tree
//===----------------------------------------------------------------------===//

bool sql::namesClock(const Expr &name) {
  return name.detail.empty() && isAmong(StringRef(name.text).lower(),
                                        "current_date current_timestamp");
}

llvm::SmallVector<Expr *> sql::getConjuncts(Expr *test) {
  if (!test)
    return {};
  if (test->kind == Expr::Kind::Logic && test->text == "AND")
    return llvm::to_vector(test->operands);
  return {test};
}

void Query::readClock() {
  using namespace std::chrono;
  now = duration_cast<microseconds>(system_clock::now().time_since_epoch())
            .count();
}

std::vector<std::string> Query::getIdentifiers() const {
  std::set<std::string> names;
  for (const Expr &node : nodes) {
    if (node.kind != Expr::Kind::Column)
      continue;
    names.insert(node.text);
    if (!node.detail.empty())
      names.insert(node.detail + "." + node.text);
  }
  return {names.begin(), names.end()};
}

void Query::nest(Expr *parent, unsigned depth) {
  parent->depth = std::max(parent->depth, depth + 1);
  checkLimit(parent->depth, kMaxNesting, parent->at,
             "levels of operators and calls");
  getCurrent().depth = std::max(getCurrent().depth, parent->depth);
}

Expr *Query::append(Expr *parent, Expr *operand) {
  parent->operands.push_back(operand);
  nest(parent, operand->depth);
  checkLimit(parent->operands.size() - 1, kMaxListItems, operand->at,
             "items in a list");
  return parent;
}

Expr *Query::make(Expr::Kind kind, Token token, std::vector<Expr *> operands) {
  Expr *node = &nodes.emplace_back(Expr{kind, token.at, std::move(token.text)});
  for (Expr *operand : operands)
    append(node, operand);
  return node;
}

Expr *Query::makeColumn(const std::vector<Token> &path) {
  Expr *column = make(Expr::Kind::Column, path[0]);
  if (path.size() > 1)
    column->detail = std::exchange(column->text, path[1].text);
  for (size_t part = 2; part < path.size(); ++part)
    column->text += "." + path[part].text;
  if (namesClock(*column))
    readClock();
  return column;
}

/// Returns the end of a message, if other systems have that name for an
/// aggregate.
static std::string suggestAggregate(StringRef name) {
  constexpr std::array<std::pair<StringRef, StringRef>, 6> kForeignNames = {{
      {"std stdev sd", "stddev"},
      {"var", "variance"},
      {"percentile", "quantile_cont"},
      {"approx_percentile percentile_approx", "approx_quantile"},
      {"approx_distinct uniq", "approx_count_distinct"},
      {"count_distinct countdistinct nunique n_unique", "count(DISTINCT ..)"},
  }};
  for (auto [theirs, ours] : kForeignNames)
    if (isAmong(name, theirs))
      return ("; use " + ours).str();
  return "";
}

Expr *Query::makeCall(const Token &name) {
  std::string lower = StringRef(name.text).lower();
  auto function =
      llvm::StringSwitch<std::optional<Function>>(lower)
          .Cases("avg", "mean", Function::Avg)
          .Cases("count_if", "countif", Function::CountIf)
          .Case("any_value", Function::AnyValue)
          .Case("first", Function::First)
          .Case("last", Function::Last)
          .Cases("fsum", "kahan_sum", "sumkahan", Function::Fsum)
          .Case("approx_count_distinct", Function::ApproxCountDistinct)
          .Case("approx_quantile", Function::ApproxQuantile)
          .Case("median", Function::Median)
          .Cases("quantile_cont", "percentile_cont", Function::QuantileCont)
          .Cases("quantile_disc", "percentile_disc", "quantile",
                 Function::QuantileDisc)
          .Case("mode", Function::Mode)
          .Cases("grouping", "grouping_id", Function::Grouping)
          .Default(std::nullopt);
  Expr *call = make(Expr::Kind::Call, {lower, name.at});
  for (const FoldKind &kind : kFoldKinds)
    if (isAmong(lower, kind.sqlNames)) {
      function = Function::Fold;
      call->fold = &kind;
    }
  call->statistic = findStatistic(lower);
  if (call->statistic)
    function = Function::Statistic;
  call->scalar = findSqlFunction(lower);
  if (!function && !call->scalar)
    fail(ErrorCode::Unsupported, name.at,
         "the function '" + name.text + "' is not supported" +
             suggestAggregate(lower));
  call->function = function.value_or(Function::Scalar);
  getCurrent().hasAggregates |= call->isAggregate();
  if (call->scalar && isAmong(call->scalar->name, "now today"))
    readClock();
  return call;
}

Expr *Query::makeOperator(StringRef function, const Token &symbol,
                          std::vector<Expr *> arguments) {
  Expr *call = makeCall({function.str(), symbol.at});
  call->detail = symbol.text;
  for (Expr *argument : arguments)
    append(call, argument);
  return call;
}

Expr *Query::addFromArguments(Expr *call, StringRef side, Expr *first,
                              Expr *from, Expr *length) {
  if (!isAmong(call->text, length ? "substring" : "extract substring trim"))
    fail(ErrorCode::InvalidPlan, call->at,
         "expected commas between the arguments of " + call->text);
  if (call->text == "trim") {
    std::swap(first, from);
    if (!side.empty() && !side.equals_insensitive("both")) {
      call = makeCall(
          {side.take_front().lower() == "l" ? "ltrim" : "rtrim", call->at});
      call->detail = side;
    }
  }
  if (call->text == "extract" && first->kind == Expr::Kind::Column &&
      first->detail.empty()) {
    first->kind = Expr::Kind::String;
    if (StringRef unit = StringRef(first->text); isIntervalUnit(unit.lower()))
      first->text = StringRef(unit.lower()).rtrim('s').str();
  }
  for (Expr *argument : {first, from, length})
    if (argument)
      append(call, argument);
  return call;
}

Expr *Query::addOrder(Expr *call, std::vector<Ordering> order) {
  // The one argument of a quantile is then its fraction.
  if (!(call->isQuantile() && order.size() == 1) &&
      !llvm::is_contained({Function::AnyValue, Function::First, Function::Last},
                          call->function))
    refuse(order[0].value->at, "ORDER BY in a call of " + call->text);
  checkLimit(order.size(), kMaxKeys, call->at, "sort keys in a call");
  for (const Ordering &ordering : order)
    nest(call, ordering.value->depth);
  call->order = std::move(order);
  return call;
}

Expr *Query::addWithinGroup(Expr *call, std::vector<Ordering> order) {
  bool isMode = call->function == Function::Mode;
  if ((!isMode && !call->isQuantile()) || order.size() != 1 ||
      !call->order.empty() || call->operands.size() != (isMode ? 0 : 1))
    fail(ErrorCode::InvalidPlan, call->at,
         "expected WITHIN GROUP to order by one value, after mode() or a "
         "percentile of one fraction");
  if (!isMode)
    return addOrder(call, std::move(order));
  if (order[0].isDescending.value_or(false))
    refuse(call->at, "mode() in descending order");
  return append(call, order[0].value);
}

Expr *Query::addDistinct(Expr *call) {
  if (!call->isAggregate())
    fail(ErrorCode::InvalidPlan, call->at,
         "expected an aggregate around DISTINCT, got '" + call->text + "'");
  call->isDistinct = true;
  return call;
}

Expr *Query::makeSubquery(Expr::Kind kind, const Token &first,
                          const Select *select, const Token &last) {
  Expr *subquery = make(kind, {text.slice(first.at, last.at).str(), first.at});
  subquery->select = select;
  nest(subquery, select->depth);
  Select &current = getCurrent();
  for (const Expr *earlier : current.subqueries)
    if (earlier->text == subquery->text) {
      subquery->select = earlier->select;
      return subquery;
    }
  current.subqueries.push_back(subquery);
  current.subqueryDepth =
      std::max(current.subqueryDepth, select->subqueryDepth + 1);
  checkLimit(current.subqueryDepth, kMaxSubqueryDepth, first.at,
             "levels of subqueries in expressions");
  return subquery;
}

Expr *Query::makeSign(Token sign, Expr *operand) {
  if (sign.text != "-" || operand->kind != Expr::Kind::Number ||
      !operand->parameter.empty())
    return make(Expr::Kind::Sign, std::move(sign), {operand});
  std::string &digits = operand->text;
  digits = digits.front() == '-' ? digits.substr(1) : "-" + digits;
  operand->at = sign.at;
  return operand;
}

/// A chain is one node however it is grouped. It then costs no depth, and its
/// parentheses cannot change a state's identity.
Expr *Query::makeLogic(Token word, Expr *lhs, Expr *rhs) {
  word.text = StringRef(word.text).upper();
  auto isChain = [&](Expr *side) {
    return side->kind == Expr::Kind::Logic && side->text == word.text;
  };
  Expr *chain = isChain(lhs) ? lhs : make(Expr::Kind::Logic, word, {lhs});
  if (!isChain(rhs))
    return append(chain, rhs);
  for (Expr *operand : std::exchange(rhs->operands, {}))
    append(chain, operand);
  return chain;
}

Expr *Query::makeCase(Token word, Expr *subject, std::vector<Expr *> arms,
                      Expr *otherwise) {
  for (size_t i = 0; subject && i < arms.size(); i += 2)
    arms[i] = make(Expr::Kind::Compare, {"=", arms[i]->at}, {subject, arms[i]});
  arms.push_back(otherwise ? otherwise : make(Expr::Kind::Null, word));
  return make(Expr::Kind::Case, std::move(word), std::move(arms));
}

Expr *Query::addFilter(Expr *call, Expr *filter) {
  if (!call->isAggregate())
    fail(ErrorCode::InvalidPlan, call->at,
         "expected an aggregate before FILTER, got '" + call->text + "'");
  nest(call, filter->depth);
  call->filter = filter;
  return call;
}
