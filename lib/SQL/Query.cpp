// Builds a query's tree within the limits, and points at places in its text.

#include "SQL/Query.h"

#include "SQL/Lexer.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Unicode.h"

#include <set>

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;
using llvm::Twine;

Query::Query(StringRef text) : text(text) {
  if (text.size() > kMaxQueryBytes)
    segfold::fail(ErrorCode::Limit,
                  "expected a query of at most {0} bytes, got {1}",
                  kMaxQueryBytes, text.size());
  const llvm::UTF8 *valid = text.bytes_begin();
  if (!llvm::isLegalUTF8String(&valid, text.bytes_end()))
    segfold::fail(ErrorCode::InvalidPlan,
                  "expected a query in UTF-8, got other bytes at offset {0}",
                  valid - text.bytes_begin());
  Lexer lexer(*this);
  Parser(lexer, *this).parse();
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
  if (sign.text != "-" || operand->kind != Expr::Kind::Number)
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

void Query::addTable(TableRef table) {
  checkLimit(tables.size(), kMaxJoins, table.name.at, "joins");
  StringRef name = table.name.text;
  if (table.alias.empty())
    table.alias = name.find_first_of("/.") != StringRef::npos
                      ? llvm::sys::path::stem(name)
                      : name;
  tables.push_back(std::move(table));
}
