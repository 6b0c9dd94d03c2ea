// Builds a query's tree within the limits, and points at places in its text.

#include "SQL/Query.h"

#include "SQL/Lexer.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Unicode.h"

#include <map>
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
  StringRef before = text.take_front(at);
  size_t line = before.count('\n') + 1;
  before = before.substr(before.rfind('\n') + 1);
  size_t column = llvm::count_if(before, startsCharacter) + 1;

  std::string head = before.str();
  if (before.size() > kShown)
    head = "..." + before.take_back(kShown).drop_until(startsCharacter).str();
  StringRef after = text.substr(at).split('\n').first.rtrim();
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

std::vector<std::string> Query::getIdentifiers() const {
  std::set<std::string> names;
  for (const Expr &node : nodes)
    if (node.kind == Expr::Kind::Column)
      names.insert(node.text);
  return {names.begin(), names.end()};
}

Expr *Query::append(Expr *parent, Expr *operand) {
  parent->operands.push_back(operand);
  parent->depth = std::max(parent->depth, operand->depth + 1);
  checkLimit(parent->depth, kMaxNesting, parent->at,
             "levels of operators and calls");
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

Expr *Query::makeCall(const Token &name) {
  std::string lower = StringRef(name.text).lower();
  auto function = llvm::StringSwitch<std::optional<Function>>(lower)
                      .Cases("avg", "mean", Function::Avg)
                      .Cases("grouping", "grouping_id", Function::Grouping)
                      .Case("coalesce", Function::Coalesce)
                      .Case("date_trunc", Function::DateTrunc)
                      .Cases("date_part", "extract", Function::DatePart)
                      .Case("time_bucket", Function::TimeBucket)
                      .Default(std::nullopt);
  Expr *call = make(Expr::Kind::Call, {lower, name.at});
  for (const FoldKind &kind : kFoldKinds)
    if (isAmong(lower, kind.sqlNames)) {
      function = Function::Fold;
      call->fold = &kind;
    }
  for (const ScalarFunction &scalar : getScalarFunctions())
    if (isAmong(lower, scalar.sqlNames)) {
      function = Function::Scalar;
      call->scalar = &scalar;
    }
  if (!function)
    refuse(name.at, "the function '" + name.text + "'");
  call->function = *function;
  return call;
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
  // It counts towards the depth, but is no argument.
  append(call, filter)->operands.pop_back();
  call->filter = filter;
  return call;
}

//===----------------------------------------------------------------------===//
// SELECTs and their tables
//===----------------------------------------------------------------------===//

void Query::beginSelect(size_t at) {
  open.push_back(&selects.emplace_back());
  checkLimit(selects.size(), kMaxSelects, at, "SELECTs");
}

void Query::addNamedTable(TableRef table) {
  for (const TableRef &earlier : getCurrent().named)
    if (!findName(earlier.name.text, table.name.text).empty())
      fail(ErrorCode::InvalidPlan, table.name.at,
           "WITH gives the name '" + table.name.text + "' twice");
  getCurrent().named.push_back(std::move(table));
}

TableRef Query::findTable(Token name) const {
  for (const Select *select : llvm::reverse(open))
    for (const TableRef &named : select->named)
      if (!findName(named.name.text, name.text).empty())
        return {.name = name,
                .alias = name.text,
                .select = named.select,
                .columns = named.columns};
  return {.name = std::move(name)};
}

void Query::addTable(TableRef table) {
  checkLimit(getCurrent().tables.size(), kMaxJoins, table.name.at, "joins");
  StringRef name = table.name.text;
  if (!table.select) {
    if (!table.columns.empty())
      refuse(table.name.at, "a list of names for a stored table's columns");
    table.number = storedTables++;
    checkLimit(storedTables, kMaxTables, table.name.at, "tables");
  }
  if (table.alias.empty())
    table.alias = name.find_first_of("/.") != StringRef::npos
                      ? llvm::sys::path::stem(name)
                      : name;
  getCurrent().tables.push_back(std::move(table));
}

/// Whether a clause refers to outputs by their positions, or to them all.
static bool usesOutputsUnnamed(const Select &select) {
  return select.groupsByAll || !select.keys.empty() ||
         llvm::any_of(select.order, [](const Ordering &ordering) {
           return !ordering.value || ordering.value->kind == Expr::Kind::Number;
         });
}

std::vector<StoredTable> Query::getStoredTables() const {
  std::map<size_t, StoredTable> found;
  // With each SELECT, whether its outputs may be used without being named.
  std::set<std::pair<const Select *, bool>> visited;
  std::vector<std::pair<const Select *, bool>> pending = {{&getMain(), true}};
  while (!pending.empty()) {
    auto [select, isAllUsed] = pending.back();
    pending.pop_back();
    if (!visited.emplace(select, isAllUsed).second)
      continue;
    bool passesAll = (isAllUsed || usesOutputsUnnamed(*select)) &&
                     llvm::any_of(select->outputs, [](const Output &output) {
                       return output.value->kind == Expr::Kind::Star;
                     });
    for (const TableRef &table : select->tables)
      if (table.select)
        pending.emplace_back(table.select, passesAll || !table.columns.empty());
      else
        found.try_emplace(table.number, StoredTable{&table, false})
            .first->second.mayUseAnyColumn |= passesAll;
  }
  std::vector<StoredTable> tables;
  for (const auto &[number, table] : found)
    tables.push_back(table);
  return tables;
}
