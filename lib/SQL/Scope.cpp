// Finds what a SELECT's names stand for.

#include "SQL/Scope.h"

#include "Support/Names.h"

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;
using llvm::Twine;

static bool isSameName(const std::string &a, StringRef b) {
  // Only letters outside ASCII need the slower comparison.
  auto isAscii = [](StringRef text) {
    return llvm::none_of(text, [](char c) { return c & 0x80; });
  };
  return isAscii(b) ? b.equals_insensitive(a) : !findName(a, b).empty();
}

Scope::Scope(const Query &query, const Select &select,
             std::vector<Names> columns)
    : query(query), select(select), columns(std::move(columns)),
      used(select.tables.size()) {
  size_t tables = select.tables.size();
  for (size_t i = 1; i < tables; ++i)
    bind(select.tables[i].on, {i + 1, 0, i});
  for (const Output &output : select.outputs) {
    if (output.value->kind == Expr::Kind::Star) {
      expandStar(*output.value);
    } else {
      bind(output.value, {tables, outputs.size()});
      outputs.push_back(output);
    }
    query.checkLimit(outputs.size(), kMaxColumns, output.value->at, "outputs");
  }

  View all{tables, outputs.size()};
  bind(select.where, all);
  for (const Expr *key : select.keys)
    bind(key, all);
  bind(select.having, all);
  for (const Ordering &ordering : select.order)
    if (ordering.value)
      bind(&findOutput(*ordering.value, /*byName=*/true), all);
}

void Scope::expandStar(const Expr &star) {
  Names aliases;
  for (auto [table, reference] : llvm::enumerate(select.tables)) {
    aliases.push_back(reference.alias);
    if (!star.detail.empty() && !isSameName(reference.alias, star.detail))
      continue;
    used.set(table);
    for (auto [column, name] : llvm::enumerate(columns[table])) {
      Expr *expr = &spelt.emplace_back(Expr{Expr::Kind::Column, star.at, name});
      Binding &binding = bindings[expr];
      binding.field = {table, column};
      binding.tables.resize(select.tables.size());
      binding.tables.set(table);
      starred.insert(expr);
      outputs.push_back({expr});
    }
  }
  if (!star.detail.empty() && findName(aliases, star.detail).empty())
    query.fail(ErrorCode::NotFound, star.at,
               "no table is called '" + star.detail + "' here" +
                   suggestName(aliases, star.detail));
  if (outputs.empty())
    query.fail(ErrorCode::NotFound, star.at, "this table has no columns");
}

bool Scope::groups() const {
  auto readsRows = [&](const Output &output) {
    return get(*output.value).tables.any();
  };
  return aggregates || select.having || !select.keys.empty() ||
         (select.groupsByAll && llvm::any_of(outputs, readsRows));
}

const Expr &Scope::resolveAlias(const Expr &expr) const {
  const Binding &binding = get(expr);
  return binding.aliased && !binding.field ? resolveAlias(*binding.aliased)
                                           : expr;
}

bool Scope::areSame(const Expr &first, const Expr &second,
                    ExprPairs &compared) const {
  const Expr &a = resolveAlias(first), &b = resolveAlias(second);
  if (&a == &b || a.kind != b.kind)
    return &a == &b;
  if (a.kind == Expr::Kind::Column)
    return get(a).field == get(b).field;
  // Aliases can share an operand many times over. One difference ends the walk,
  // so a pair that comes up again was the same.
  if (!compared.insert({&a, &b}).second)
    return true;
  // Operators and types have synonyms, such as `<>` and `!=`.
  bool hasSynonyms =
      a.kind == Expr::Kind::Compare || a.kind == Expr::Kind::Cast;
  return (hasSynonyms || StringRef(a.text).equals_insensitive(b.text)) &&
         a.isNegated == b.isNegated &&
         std::ranges::equal(a.operands, b.operands, [&](Expr *x, Expr *y) {
           return areSame(*x, *y, compared);
         });
}

const Expr *Scope::findAlias(const Expr &name, size_t visible) const {
  if (!name.detail.empty())
    return nullptr;
  for (size_t i = visible; i--;)
    if (const Output &output = outputs[i];
        output.alias && isSameName(*output.alias, name.text))
      return output.value;
  return nullptr;
}

const Expr &Scope::findOutput(const Expr &expr, bool byName) const {
  size_t count = outputs.size();
  if (!expr.parameter.empty())
    query.refuse(expr.at, "a parameter in place of a column or its position");
  if (expr.kind == Expr::Kind::Number) {
    size_t position = 0;
    if (StringRef(expr.text).getAsInteger(10, position) || !position ||
        position > count)
      query.fail(ErrorCode::InvalidPlan, expr.at,
                 "expected a position from 1 to " + Twine(count) + ", got " +
                     expr.text);
    return *outputs[position - 1].value;
  }
  if (!byName || expr.kind != Expr::Kind::Column || !expr.detail.empty())
    return expr;
  if (const Expr *aliased = findAlias(expr, count))
    return *aliased;
  auto isNamed = [&](const Output &output) {
    return !output.alias && output.value->kind == Expr::Kind::Column &&
           isSameName(output.value->text, expr.text);
  };
  return llvm::count_if(outputs, isNamed) == 1
             ? *llvm::find_if(outputs, isNamed)->value
             : expr;
}

std::string Scope::getName(const Output &output) const {
  if (output.alias)
    return *output.alias;
  if (std::optional<Field> field = get(*output.value).field)
    return columns[field->table][field->column];
  return output.value->kind == Expr::Kind::Column
             ? output.value->text
             : getDefaultName(*output.value);
}

std::optional<Field> Scope::findField(const Expr &name,
                                      const View &view) const {
  std::optional<Field> found;
  for (size_t table = 0; table < view.tables; ++table) {
    const std::string &alias = select.tables[table].alias;
    if (!name.detail.empty() && !isSameName(alias, name.detail))
      continue;
    for (size_t column : findName(columns[table], name.text)) {
      if (found && found->table == table)
        query.fail(ErrorCode::InvalidPlan, name.at,
                   "'" + alias + "' has several columns named '" + name.text +
                       "'");
      if (found)
        query.fail(ErrorCode::InvalidPlan, name.at,
                   "the column '" + name.text + "' is ambiguous: it is in '" +
                       select.tables[found->table].alias + "' and in '" +
                       alias + "'");
      found = {table, column};
    }
  }
  return found;
}

void Scope::reportMissing(const Expr &name, const View &view) const {
  std::vector<std::string> aliases, candidates;
  bool hasTable = false;
  for (size_t table = 0; table < view.tables; ++table) {
    aliases.push_back(select.tables[table].alias);
    if (name.detail.empty() || isSameName(aliases.back(), name.detail)) {
      hasTable = true;
      llvm::append_range(candidates, columns[table]);
    }
  }
  if (!hasTable && findField({Expr::Kind::Column, name.at, name.detail}, view))
    query.refuse(name.at, "a field of the column '" + name.detail + "'");
  if (!hasTable)
    query.fail(ErrorCode::NotFound, name.at,
               "no table is called '" + name.detail + "' here" +
                   suggestName(aliases, name.detail));
  if (std::string word = llvm::StringRef(name.text).lower();
      name.detail.empty() &&
      llvm::is_contained({"current_date", "current_time", "current_timestamp",
                          "localtime", "localtimestamp", "rowid"},
                         word))
    query.refuse(name.at, word);
  for (size_t i = 0; name.detail.empty() && i < view.outputs; ++i)
    if (const std::optional<std::string> &alias = outputs[i].alias)
      candidates.push_back(*alias);
  std::string owner = !name.detail.empty() ? "'" + name.detail + "' has no"
                      : view.tables == 1   ? "'" + aliases[0] + "' has no"
                                           : "no table has a";
  query.fail(ErrorCode::NotFound, name.at,
             owner + " column '" + name.text + "'" +
                 suggestName(candidates, name.text));
}

void Scope::bindName(const Expr &name, const View &view, Binding &binding) {
  binding.field = findField(name, view);
  binding.aliased = findAlias(name, view.outputs);
  if (!binding.field && !binding.aliased)
    reportMissing(name, view);
  if (binding.aliased)
    binding.depth = get(*binding.aliased).depth + 1;
  if (!binding.field) {
    binding.tables = get(*binding.aliased).tables;
    binding.aggregate = get(*binding.aliased).aggregate;
    return;
  }
  binding.tables.set(binding.field->table);
  if (!binding.aliased && view.join != binding.field->table)
    used.set(binding.field->table);
}

void Scope::bind(const Expr *expr, const View &view) {
  if (!expr || bindings.contains(expr))
    return;
  Binding binding{.tables = llvm::SmallBitVector(select.tables.size())};
  if (expr->kind == Expr::Kind::Column)
    bindName(*expr, view, binding);
  auto include = [&](const Expr *operand) {
    bind(operand, view);
    const Binding &inner = get(*operand);
    binding.tables |= inner.tables;
    binding.depth = std::max(binding.depth, inner.depth + 1);
    if (!binding.aggregate)
      binding.aggregate = inner.aggregate;
  };
  llvm::for_each(expr->operands, include);
  if (expr->filter)
    include(expr->filter);
  if (expr->isAggregate())
    query.checkLimit(++aggregates, kMaxAggregates, expr->at, "aggregates");
  if (expr->isAggregate() || expr->function == Function::Grouping) {
    binding.aggregate = expr;
    binding.tables.reset();
  }
  query.checkLimit(binding.depth, kMaxNesting, expr->at,
                   "levels of operators, calls and aliases");
  bindings.try_emplace(expr, std::move(binding));
}
