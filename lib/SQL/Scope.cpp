// Finds what a query's names stand for.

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

Scope::Scope(const Query &query, const Catalog &catalog)
    : query(query), catalog(catalog), used(query.tables.size()) {
  size_t tables = query.tables.size();
  for (size_t i = 1; i < tables; ++i)
    bind(query.tables[i].on, {i + 1, 0, i});
  for (auto [i, output] : llvm::enumerate(query.outputs))
    bind(output.value, {tables, i});

  View all{tables, query.outputs.size()};
  bind(query.where, all);
  for (const Expr *key : query.keys)
    bind(key, all);
  bind(query.having, all);
  for (const Ordering &ordering : query.order)
    if (ordering.value)
      bind(&findOutput(*ordering.value, /*byName=*/true), all);
}

const Expr *Scope::findAlias(const Expr &name, size_t outputs) const {
  if (!name.detail.empty())
    return nullptr;
  for (size_t i = outputs; i--;)
    if (const Output &output = query.outputs[i];
        output.alias && isSameName(*output.alias, name.text))
      return output.value;
  return nullptr;
}

const Expr &Scope::findOutput(const Expr &expr, bool byName) const {
  size_t count = query.outputs.size();
  if (expr.kind == Expr::Kind::Number) {
    size_t position = 0;
    if (StringRef(expr.text).getAsInteger(10, position) || !position ||
        position > count)
      query.fail(ErrorCode::InvalidPlan, expr.at,
                 "expected a position from 1 to " + Twine(count) + ", got " +
                     expr.text);
    return *query.outputs[position - 1].value;
  }
  if (!byName || expr.kind != Expr::Kind::Column || !expr.detail.empty())
    return expr;
  if (const Expr *aliased = findAlias(expr, count))
    return *aliased;
  auto isNamed = [&](const Output &output) {
    return !output.alias && output.value->kind == Expr::Kind::Column &&
           isSameName(output.value->text, expr.text);
  };
  return llvm::count_if(query.outputs, isNamed) == 1
             ? *llvm::find_if(query.outputs, isNamed)->value
             : expr;
}

std::string Scope::getName(const Output &output) const {
  if (output.alias)
    return *output.alias;
  if (std::optional<Field> field = get(*output.value).field)
    return catalog.schemas[field->table].names[field->column];
  return output.value->kind == Expr::Kind::Column
             ? output.value->text
             : getDefaultName(*output.value);
}

std::optional<Field> Scope::findField(const Expr &name,
                                      const View &view) const {
  std::optional<Field> found;
  for (size_t table = 0; table < view.tables; ++table) {
    const std::string &alias = query.tables[table].alias;
    if (!name.detail.empty() && !isSameName(alias, name.detail))
      continue;
    for (size_t column : findName(catalog.schemas[table].names, name.text)) {
      if (found && found->table == table)
        query.fail(ErrorCode::InvalidPlan, name.at,
                   "'" + alias + "' has several columns named '" + name.text +
                       "'");
      if (found)
        query.fail(ErrorCode::InvalidPlan, name.at,
                   "the column '" + name.text + "' is ambiguous: it is in '" +
                       query.tables[found->table].alias + "' and in '" + alias +
                       "'");
      found = {table, column};
    }
  }
  return found;
}

void Scope::reportMissing(const Expr &name, const View &view) const {
  std::vector<std::string> aliases, columns;
  bool hasTable = false;
  for (size_t table = 0; table < view.tables; ++table) {
    aliases.push_back(query.tables[table].alias);
    if (name.detail.empty() || isSameName(aliases.back(), name.detail)) {
      hasTable = true;
      llvm::append_range(columns, catalog.schemas[table].names);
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
    if (const std::optional<std::string> &alias = query.outputs[i].alias)
      columns.push_back(*alias);
  std::string owner = !name.detail.empty() ? "'" + name.detail + "' has no"
                      : view.tables == 1   ? "'" + aliases[0] + "' has no"
                                           : "no table has a";
  query.fail(ErrorCode::NotFound, name.at,
             owner + " column '" + name.text + "'" +
                 suggestName(columns, name.text));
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
  Binding binding{.tables = llvm::SmallBitVector(query.tables.size())};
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
  if (expr->isAggregate()) {
    query.checkLimit(++aggregates, kMaxAggregates, expr->at, "aggregates");
    binding.aggregate = expr;
    binding.tables.reset();
  }
  query.checkLimit(binding.depth, kMaxNesting, expr->at,
                   "levels of operators, calls and aliases");
  bindings.try_emplace(expr, std::move(binding));
}
