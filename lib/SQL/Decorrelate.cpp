// Rewrites a subquery in an expression as tables to link to.

#include "SQL/Scopes.h"

using namespace segfold;
using namespace segfold::sql;

using llvm::Twine;

namespace segfold::sql {
class Decorrelator {
public:
  Decorrelator(Scopes &scopes, const Expr &expr)
      : scopes(scopes), query(scopes.query), expr(expr), given(*expr.select),
        fields(scopes.getFields(given)),
        inner(scopes.selects.emplace_back(given)) {}

  Subquery rewrite();

private:
  /// Whose columns an expression reads.
  struct Reach {
    bool isInner = false, isOuter = false;
  };

  Expr *make(Expr::Kind kind, std::string text,
             std::vector<Expr *> operands = {}) {
    return &scopes.nodes.emplace_back(
        Expr{kind, expr.at, std::move(text), "", std::move(operands)});
  }
  void findReach(const Expr &part, Reach &reach) const;
  void takeKeys();
  void addKeysToInner();
  /// Returns a SELECT of the keys from `table`, after `value` if that is given.
  Select &selectKeys(const Select &table, Expr *value);
  void findEmptyValue();

  Scopes &scopes;
  const Query &query;
  const Expr &expr;
  const Select &given;
  const Fields fields;
  /// The subquery without its correlation.
  Select &inner;
  std::vector<Expr *> innerKeys;
  Subquery result;
};
} // namespace segfold::sql

/// No query is likely to have these names.
static std::string getKeyName(size_t key) {
  return "(key " + std::to_string(key) + ")";
}
constexpr const char *kValueName = "(value)";

void Decorrelator::findReach(const Expr &part, Reach &reach) const {
  for (const Expr *operand : part.operands)
    findReach(*operand, reach);
  reach.isInner |= part.select != nullptr;
  if (part.kind != Expr::Kind::Column)
    return;
  auto isAlias = [&](const Output &output) {
    return part.detail.empty() && output.alias &&
           isSameName(*output.alias, part.text);
  };
  auto [outer, tables] = scopes.enclosing.back();
  bool isOuter = !fields.find(part, given.tables.size()) &&
                 llvm::none_of(given.outputs, isAlias) &&
                 outer->find(part, tables);
  reach.isOuter |= isOuter;
  reach.isInner |= !isOuter && !namesClock(part);
}

/// Other uses of outer columns stay, and are refused when they are bound.
void Decorrelator::takeKeys() {
  std::vector<Expr *> rest;
  for (Expr *test : getConjuncts(given.where)) {
    std::array<Reach, 2> sides;
    if (test->kind == Expr::Kind::Compare && test->text.front() == '=')
      for (auto [operand, reach] : llvm::zip_equal(test->operands, sides))
        findReach(*operand, reach);
    size_t outer = sides[1].isOuter;
    if (!sides[outer].isOuter || sides[outer].isInner ||
        sides[1 - outer].isOuter) {
      rest.push_back(test);
      continue;
    }
    result.outerKeys.push_back(test->operands[outer]);
    innerKeys.push_back(test->operands[1 - outer]);
  }
  if (!innerKeys.empty())
    inner.where = rest.empty() ? nullptr : make(Expr::Kind::Logic, "AND", rest);
}

static bool isOneGroup(const Select &select) {
  return (select.hasAggregates || select.having) && select.keys.empty();
}

void Decorrelator::addKeysToInner() {
  if (innerKeys.empty())
    return;
  bool isScalar = expr.kind == Expr::Kind::Subquery;
  if (isOneGroup(given) && (!isScalar || given.having))
    query.refuse(expr.at, "a correlated subquery that tests its only group");
  if (llvm::any_of(given.keys, [](const Expr *key) {
        return key->kind >= Expr::Kind::Rollup ||
               key->kind == Expr::Kind::Tuple;
      }))
    query.refuse(expr.at, "a correlated subquery with grouping sets");
  if (given.offset || (given.limit && given.limit->text != "1"))
    query.refuse(expr.at,
                 "a correlated subquery with OFFSET, or a LIMIT other than 1,");
  if (std::exchange(inner.limit, nullptr) && expr.kind != Expr::Kind::Exists)
    inner.firstPerKeys = innerKeys.size();
  bool groups = given.hasAggregates || !given.keys.empty();
  for (auto [index, key] : llvm::enumerate(innerKeys)) {
    inner.outputs.push_back({key, getKeyName(index)});
    if (groups && !given.groupsByAll)
      inner.keys.push_back(make(Expr::Kind::Column, getKeyName(index)));
  }
}

Select &Decorrelator::selectKeys(const Select &table, Expr *value) {
  Select &select = scopes.selects.emplace_back();
  select.tables = {
      {.name = {"subquery", expr.at}, .alias = "subquery", .select = &table}};
  if (value) {
    select.tables[0].columns = {kValueName};
    select.outputs.push_back({value});
  }
  for (size_t key = 0; key < innerKeys.size(); ++key)
    select.outputs.push_back({make(Expr::Kind::Column, getKeyName(key))});
  return select;
}

/// Whether it is sure to be null where its aggregates have no rows.
static bool isNullIfEmpty(const Expr &value) {
  if (value.isAggregate())
    return !value.isCount();
  return llvm::is_contained(
             {Expr::Kind::Sign, Expr::Kind::Arithmetic, Expr::Kind::Cast},
             value.kind) &&
         llvm::any_of(value.operands,
                      [](const Expr *part) { return isNullIfEmpty(*part); });
}

void Decorrelator::findEmptyValue() {
  const Expr &value = *given.outputs[0].value;
  if (innerKeys.empty() || !isOneGroup(given) || isNullIfEmpty(value))
    return;
  if (result.isZeroIfEmpty = value.isAggregate(); result.isZeroIfEmpty)
    return;
  Select &empty = scopes.selects.emplace_back(given);
  empty.where = make(Expr::Kind::Bool, "false");
  scopes.get(*(result.ifEmpty = &empty));
}

Subquery Decorrelator::rewrite() {
  if (!expr.operands.empty() && expr.operands[0]->kind == Expr::Kind::Tuple)
    query.refuse(expr.at, "IN with several columns, in place of EXISTS,");
  takeKeys();
  addKeysToInner();
  size_t width = scopes.get(inner).getOutputs().size() - innerKeys.size();
  if (expr.kind != Expr::Kind::Exists && width != 1)
    query.fail(ErrorCode::InvalidPlan, expr.at,
               "expected a subquery of one column, got " + Twine(width));
  if (expr.kind == Expr::Kind::Subquery) {
    result.rows = &inner;
    findEmptyValue();
    return result;
  }

  Expr *value = expr.kind == Expr::Kind::Exists
                    ? nullptr
                    : make(Expr::Kind::Column, kValueName);
  Select &rows = selectKeys(inner, value);
  result.rows = &rows;
  rows.isDistinct = true;
  if (rows.outputs.empty())
    rows.outputs = {{make(Expr::Kind::Bool, "true")}};
  if (value) {
    Expr *hasNull = make(Expr::Kind::Call, "bool_or",
                         {make(Expr::Kind::IsNull, "", {value})});
    hasNull->function = Function::Fold;
    hasNull->fold = llvm::find_if(
        kFoldKinds, [](const FoldKind &kind) { return kind.name == "any"; });
    Select &nulls = selectKeys(rows, hasNull);
    nulls.groupsByAll = true;
    result.nulls = &nulls;
  }
  return result;
}

const Subquery &Scopes::getSubquery(const Expr &expr, const Fields &outer,
                                    size_t tables) {
  if (!subqueries.contains(expr.select)) {
    enclosing.emplace_back(&outer, tables);
    subqueries.emplace(expr.select, Decorrelator(*this, expr).rewrite());
    enclosing.pop_back();
  }
  return subqueries.at(expr.select);
}
