// Chooses a SELECT's fact table, and the order and the keys of its joins.

#include "SQL/JoinOrder.h"

using namespace segfold;
using namespace segfold::sql;

using llvm::ArrayRef;
using llvm::SmallBitVector;

namespace {
/// What is known of a key, from the best to the worst.
enum class Uniqueness { Unique, Unknown, Repeated };

class JoinPlanner {
public:
  JoinPlanner(Scopes &scopes, const Select &select);

  JoinOrder choose();

private:
  std::optional<Join::Key> asKey(const Expr &test, size_t table,
                                 const SmallBitVector &joined) const;
  void addSharedEqualities(const Expr &alternatives);
  std::optional<Join> findJoin(size_t table, const SmallBitVector &joined);
  bool allows(const Join &join, size_t first, Uniqueness worst);
  /// Takes the joins as they are written, if each is on one column.
  std::optional<JoinOrder> followText(Uniqueness worst);
  /// Joins as many tables as it can.
  JoinOrder search(size_t first, Uniqueness worst);
  JoinOrder addFilters(JoinOrder order) const;

  Scopes &scopes;
  const Select &select;
  const Scope &scope;
  const size_t tables;
  /// What every row of the result passes.
  std::vector<const Expr *> tests;
};
} // namespace

//===----------------------------------------------------------------------===//
// What is known of tables
//===----------------------------------------------------------------------===//

static size_t getFirstStored(const TableRef &table) {
  return table.select ? getFirstStored(table.select->tables[0]) : table.number;
}

/// Returns the keys of a SELECT that groups, or nothing if it does not.
static std::optional<std::vector<const Expr *>>
getGroupKeys(const Scope &scope) {
  const Select &select = scope.select;
  std::vector<const Expr *> keys;
  for (const Output &output : scope.getOutputs())
    if (select.isDistinct ||
        (select.groupsByAll && scope.get(*output.value).tables.any()))
      keys.push_back(output.value);
  for (const Expr *key :
       select.isDistinct ? ArrayRef<Expr *>() : ArrayRef(select.keys))
    keys.push_back(&scope.findOutput(*key, /*byName=*/false));
  return scope.groups() || select.isDistinct ? std::optional(keys)
                                             : std::nullopt;
}

static bool hasOneRow(Scopes &scopes, const TableRef &table) {
  if (!table.select)
    return false;
  const Select &select = *table.select;
  std::optional<std::vector<const Expr *>> keys =
      getGroupKeys(scopes.get(select));
  if (select.limit && select.limit->text == "1")
    return true;
  return keys ? keys->empty()
              : llvm::all_of(select.tables, [&](const TableRef &inner) {
                  return &inner == select.tables.data() &&
                         hasOneRow(scopes, inner);
                });
}

static Uniqueness judgeColumns(Scopes &scopes, const TableRef &table,
                               ArrayRef<size_t> columns, size_t fact) {
  if (hasOneRow(scopes, table))
    return Uniqueness::Unique;
  if (columns.empty())
    return Uniqueness::Unknown;
  if (!table.select) {
    const Schema &schema = scopes.catalog.schemas.at(table.number);
    Question question{Question::Kind::RepeatsKey, table.number, fact};
    for (size_t column : columns) {
      const std::optional<ColumnType> &type = schema.types[column].usable;
      if (!type)
        return Uniqueness::Unknown;
      question.columns.emplace_back(schema.names[column], *type);
    }
    return scopes.catalog.ask(question) ? Uniqueness::Repeated
                                        : Uniqueness::Unique;
  }

  const Select &select = *table.select;
  const Scope &scope = scopes.get(select);
  auto isAmongColumns = [&](const Expr *key) {
    return key->kind < Expr::Kind::Tuple &&
           llvm::any_of(
               columns,
               [&](size_t column) {
                 return scope.areSame(*key, *scope.getOutputs()[column].value);
               });
  };
  if (std::optional<std::vector<const Expr *>> keys = getGroupKeys(scope))
    return llvm::all_of(*keys, isAmongColumns) ? Uniqueness::Unique
                                               : Uniqueness::Unknown;
  if (select.tables.size() > 1)
    return Uniqueness::Unknown;
  std::vector<size_t> inner;
  for (size_t column : columns)
    if (std::optional<Field> field =
            scope.get(*scope.getOutputs()[column].value).field)
      inner.push_back(field->column);
  Uniqueness verdict = judgeColumns(scopes, select.tables[0], inner, fact);
  bool isWhole =
      inner.size() == columns.size() && !select.where && !select.limit;
  return isWhole ? verdict : std::min(verdict, Uniqueness::Unknown);
}

static void addColumnsRead(const Scope &scope, const Expr &value,
                           std::vector<size_t> &columns) {
  if (std::optional<Field> field = scope.get(value).field)
    return columns.push_back(field->column);
  for (const Expr *operand : value.operands)
    addColumnsRead(scope, *operand, columns);
}

bool JoinPlanner::allows(const Join &join, size_t first, Uniqueness worst) {
  // An outer join cannot be turned round.
  if (worst == Uniqueness::Repeated || scope.isOptional(join.table))
    return true;
  std::vector<size_t> plain, read;
  for (const Join::Key &key : join.keys) {
    if (std::optional<Field> field = scope.get(*key.far).field)
      plain.push_back(field->column);
    addColumnsRead(scope, *key.far, read);
  }
  auto judge = [&](ArrayRef<size_t> columns) {
    return judgeColumns(scopes, select.tables[join.table], columns,
                        getFirstStored(select.tables[first]));
  };
  Uniqueness verdict = judge(plain);
  // A formula repeats if its columns do, and may even if they do not.
  if (verdict != Uniqueness::Unique && plain.size() < join.keys.size())
    verdict = std::max(judge(read), Uniqueness::Unknown);
  return verdict <= worst;
}

//===----------------------------------------------------------------------===//
// Keys
//===----------------------------------------------------------------------===//

static bool isEquality(const Expr &test) {
  return test.kind == Expr::Kind::Compare && test.text.front() == '=';
}

/// Finds the equalities of two columns that each side of an OR has.
void JoinPlanner::addSharedEqualities(const Expr &alternatives) {
  using Sides = std::set<std::optional<Field>>;
  auto getSides = [&](const Expr *test) {
    return isEquality(*test) ? Sides{scope.get(*test->operands[0]).field,
                                     scope.get(*test->operands[1]).field}
                             : Sides{std::nullopt};
  };
  std::map<Sides, const Expr *> shared;
  for (const Expr *test : getConjuncts(alternatives.operands[0]))
    if (Sides sides = getSides(test); !sides.contains(std::nullopt))
      shared.emplace(sides, test);
  for (Expr *alternative : alternatives.operands) {
    std::set<Sides> own;
    for (const Expr *test : getConjuncts(alternative))
      own.insert(getSides(test));
    std::erase_if(
        shared, [&](const auto &entry) { return !own.contains(entry.first); });
  }
  llvm::append_range(tests, llvm::make_second_range(shared));
}

JoinPlanner::JoinPlanner(Scopes &scopes, const Select &select)
    : scopes(scopes), select(select), scope(scopes.get(select)),
      tables(select.tables.size()) {
  for (size_t table = 0; table < tables; ++table)
    if (!scope.isOptional(table))
      llvm::append_range(tests, scope.getJoinTests(table));
  llvm::append_range(tests, getConjuncts(select.where));
  for (size_t i = 0, end = tests.size(); i < end; ++i)
    if (tests[i]->kind == Expr::Kind::Logic && tests[i]->text == "OR")
      addSharedEqualities(*tests[i]);
  std::erase_if(tests, [](const Expr *test) { return !isEquality(*test); });
}

std::optional<Join::Key>
JoinPlanner::asKey(const Expr &test, size_t table,
                   const SmallBitVector &joined) const {
  if (!isEquality(test) || scope.get(test).aggregate)
    return std::nullopt;
  const Expr *near = test.operands[0], *far = test.operands[1];
  if (scope.get(*near).tables[table])
    std::swap(near, far);
  const Binding &from = scope.get(*near), &to = scope.get(*far);
  if (to.tables.count() != 1 || !to.tables[table] || to.hasSubquery ||
      from.tables.none() || from.tables.test(joined))
    return std::nullopt;
  return Join::Key{&test, near, far};
}

std::optional<Join> JoinPlanner::findJoin(size_t table,
                                          const SmallBitVector &joined) {
  Join join{table};
  bool isOptional = scope.isOptional(table);
  SmallBitVector with = joined;
  with.set(table);
  for (const Expr *test :
       isOptional ? scope.getJoinTests(table) : ArrayRef(tests)) {
    if (std::optional<Join::Key> key = asKey(*test, table, joined))
      join.keys.push_back(*key);
    else if (isOptional && scope.get(*test).tables.test(with))
      return std::nullopt;
    else if (isOptional)
      join.tests.push_back(test);
  }
  if (join.keys.empty() && !hasOneRow(scopes, select.tables[table]))
    return std::nullopt;
  return join;
}

//===----------------------------------------------------------------------===//
// Orders
//===----------------------------------------------------------------------===//

std::optional<JoinOrder> JoinPlanner::followText(Uniqueness worst) {
  JoinOrder order;
  SmallBitVector joined(tables);
  for (size_t table = 1; table < tables; ++table) {
    joined.set(table - 1);
    ArrayRef<const Expr *> own = scope.getJoinTests(table);
    std::optional<Join::Key> key =
        own.size() == 1 ? asKey(*own[0], table, joined) : std::nullopt;
    if (!key || !scope.get(*key->far).field)
      return std::nullopt;
    order.joins.push_back({table, {*key}});
  }
  if (!llvm::all_of(order.joins,
                    [&](const Join &join) { return allows(join, 0, worst); }))
    return std::nullopt;
  return order;
}

/// Each table that is joined can only give the others more keys, so taking the
/// first that fits loses no order.
JoinOrder JoinPlanner::search(size_t first, Uniqueness worst) {
  JoinOrder order{first};
  SmallBitVector joined(tables);
  joined.set(first);
  // For each table, how many keys it was last refused with.
  std::vector<size_t> refused(tables, SIZE_MAX);
  for (size_t table = 0; table < tables; ++table) {
    std::optional<Join> join =
        joined[table] ? std::nullopt : findJoin(table, joined);
    if (!join ||
        std::exchange(refused[table], join->keys.size()) == join->keys.size() ||
        !allows(*join, first, worst))
      continue;
    order.joins.push_back(*join);
    joined.set(table);
    table = SIZE_MAX;
  }
  return order;
}

JoinOrder JoinPlanner::addFilters(JoinOrder order) const {
  llvm::DenseSet<const Expr *> keys;
  for (const Join &join : order.joins)
    for (const Join::Key &key : join.keys)
      keys.insert(key.test);
  for (size_t table = 0; table < tables; ++table)
    if (!scope.isOptional(table))
      llvm::append_range(order.filters, scope.getJoinTests(table));
  llvm::SmallVector<Expr *> conjuncts = getConjuncts(select.where);
  auto isKey = [&](const Expr *test) { return keys.contains(test); };
  // A state's identity depends on how the conjunction is nested.
  if (llvm::any_of(conjuncts, isKey))
    llvm::append_range(order.filters, conjuncts);
  else if (select.where)
    order.filters.push_back(select.where);
  std::erase_if(order.filters, isKey);
  return order;
}

JoinOrder JoinPlanner::choose() {
  if (tables == 1)
    return addFilters({});
  const Catalog &catalog = scopes.catalog;
  bool hasFailed = catalog.ask({Question::Kind::HasFailed});
  for (Uniqueness worst : {Uniqueness::Unique, Uniqueness::Unknown}) {
    if (std::optional<JoinOrder> written =
            followText(hasFailed ? worst : Uniqueness::Unknown))
      return addFilters(*written);
    for (size_t first = 0; first < tables; ++first)
      if (!scope.isOptional(first))
        if (JoinOrder order = search(first, worst);
            order.joins.size() + 1 == tables)
          return addFilters(order);
  }

  // A filter may yet rule out the repeats. If not, the run names one.
  if (std::optional<JoinOrder> written = followText(Uniqueness::Repeated))
    return addFilters(*written);
  std::optional<JoinOrder> best;
  for (size_t first = 0; first < tables; ++first) {
    if (scope.isOptional(first))
      continue;
    JoinOrder order = search(first, Uniqueness::Repeated);
    if (!best || order.joins.size() > best->joins.size() ||
        (order.joins.size() == best->joins.size() &&
         catalog.ask({Question::Kind::IsLarger,
                      getFirstStored(select.tables[first]),
                      getFirstStored(select.tables[best->first])})))
      best = order;
  }
  JoinOrder order = best.value_or(JoinOrder());
  for (size_t table = tables; table--;)
    if (table != order.first &&
        std::ranges::find(order.joins, table, &Join::table) ==
            order.joins.end())
      scopes.query.refuse(
          select.tables[table].name.at,
          "a join without an equality between '" + select.tables[table].alias +
              "' and the other tables, which may be many-to-many,");
  return addFilters(order);
}

JoinOrder sql::orderJoins(Scopes &scopes, const Select &select) {
  return JoinPlanner(scopes, select).choose();
}
