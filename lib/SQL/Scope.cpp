// Finds what a SELECT's names stand for.

#include "SQL/Scope.h"

#include "SQL/Scopes.h"

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;
using llvm::Twine;

Scope::Scope(Scopes &scopes, const Select &select)
    : select(select), fields(scopes.getFields(select)), scopes(scopes),
      query(scopes.query), joinTests(select.tables.size()),
      used(select.tables.size()) {
  size_t tables = select.tables.size();
  bindJoins();
  for (const Output &output : select.outputs) {
    size_t at = output.value->at;
    if (output.value->kind == Expr::Kind::Star) {
      for (Field field : fields.expandStar(*output.value))
        starred.insert(outputs.emplace_back(spell(field, at, {tables})).value);
      if (outputs.empty())
        query.fail(ErrorCode::NotFound, at, "this table has no columns");
    } else {
      bind(output.value, {tables, outputs.size()});
      outputs.push_back(output);
    }
    query.checkLimit(outputs.size(), kMaxColumns, at, "outputs");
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

/// Returns an expression that is bound to a field.
Expr *Scope::spell(Field field, size_t at, const View &view) {
  Expr *expr =
      &spelt.emplace_back(Expr{Expr::Kind::Column, at, fields.getName(field)});
  Binding &binding = bindings[expr];
  binding.field = field;
  binding.tables.resize(select.tables.size());
  binding.tables.set(field.table);
  if (view.join != field.table)
    used.set(field.table);
  return expr;
}

bool Scope::isOptional(size_t table) const {
  return table ? select.tables[table].join == JoinKind::Left
               : select.tables.size() > 1 &&
                     select.tables[1].join == JoinKind::Right;
}

void Scope::bindJoins() {
  for (auto [index, table] : llvm::enumerate(select.tables)) {
    size_t joined = table.join == JoinKind::Right ? 0 : index;
    View view{index + 1, 0, joined};
    std::vector<const Expr *> &tests = joinTests[joined];
    llvm::append_range(tests, getConjuncts(table.on));
    for (const auto &[name, left, right] : fields.getUsingPairs())
      if (right.table == index) {
        std::vector sides = {spell(left, name->at, view),
                             spell(right, name->at, view)};
        tests.push_back(&spelt.emplace_back(
            Expr{Expr::Kind::Compare, name->at, "=", "", sides}));
      }
    for (const Expr *test : tests)
      bind(test, view);
  }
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
         a.isNegated == b.isNegated && a.select == b.select &&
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
  if (std::optional<Field> field = get(*output.value).field) {
    // `geo.country` is called `country`, unless it was written as one name.
    const std::string &name = fields.getName(*field);
    return llvm::StringRef(output.value->text).contains('.')
               ? name
               : name.substr(name.rfind('.') + 1);
  }
  return output.value->kind == Expr::Kind::Column
             ? output.value->text
             : getDefaultName(*output.value);
}

void Scope::reportMissing(const Expr &name, const View &view) const {
  scopes.refuseIfOuter(name);
  Names aliases;
  for (size_t i = 0; name.detail.empty() && i < view.outputs; ++i)
    if (const std::optional<std::string> &alias = outputs[i].alias)
      aliases.push_back(*alias);
  fields.reportMissing(name, view.tables, std::move(aliases));
}

void Scope::bindName(const Expr &name, const View &view, Binding &binding) {
  binding.field = fields.find(name, view.tables);
  binding.aliased = findAlias(name, view.outputs);
  if (!binding.field && !binding.aliased && namesClock(name)) {
    Expr &call = spelt.emplace_back(
        Expr{Expr::Kind::Call, name.at, StringRef(name.text).lower()});
    call.scalar = findSqlFunction(call.text);
    bind(binding.aliased = &call, view);
  }
  if (!binding.field && !binding.aliased)
    reportMissing(name, view);
  if (binding.aliased)
    binding.depth = get(*binding.aliased).depth + 1;
  if (!binding.field) {
    binding.tables = get(*binding.aliased).tables;
    binding.aggregate = get(*binding.aliased).aggregate;
    binding.hasSubquery = get(*binding.aliased).hasSubquery;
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
    binding.hasSubquery |= inner.hasSubquery;
    binding.depth = std::max(binding.depth, inner.depth + 1);
    if (!binding.aggregate)
      binding.aggregate = inner.aggregate;
  };
  llvm::for_each(expr->operands, include);
  if (expr->filter)
    include(expr->filter);
  for (const Ordering &ordering : expr->order)
    include(ordering.value);
  if (expr->select) {
    binding.subquery = &scopes.getSubquery(*expr, fields, view.tables);
    binding.hasSubquery = true;
    llvm::for_each(binding.subquery->outerKeys, include);
  }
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
