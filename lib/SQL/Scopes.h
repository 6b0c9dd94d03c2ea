// Keeps the scope of each of a query's SELECTs, and the joins that its
// subqueries become.

#ifndef SEGFOLD_SQL_SCOPES_H
#define SEGFOLD_SQL_SCOPES_H

#include "SQL/Scope.h"
#include "SQL/Translate.h"

namespace segfold::sql {

/// A subquery in an expression, as tables to link to. The equalities that
/// correlate it have become keys, which are the last outputs of each.
struct Subquery {
  /// The outer side of each equality.
  std::vector<const Expr *> outerKeys;
  /// A row for each key. Before the keys comes the value, except for EXISTS.
  /// For IN the value is one of the keys.
  const Select *rows = nullptr;
  /// For IN: for each key that has rows, whether one of its values is null.
  const Select *nulls = nullptr;
  /// For a scalar one: the value of a key with no rows, unless that is null.
  const Select *ifEmpty = nullptr;
  /// Stands in for that, for a count.
  bool isZeroIfEmpty = false;
};

class Scopes {
public:
  Scopes(const Query &query, const Catalog &catalog)
      : query(query), catalog(catalog) {}

  const Scope &get(const Select &select);
  Fields getFields(const Select &select);
  /// The subquery sees the first so many of the tables of `outer`.
  const Subquery &getSubquery(const Expr &expr, const Fields &outer,
                              size_t tables);
  /// Refuses a name that only a SELECT around the current subquery has.
  void refuseIfOuter(const Expr &name) const;

  const Query &query;
  const Catalog &catalog;

private:
  friend class Decorrelator;

  TableColumns getColumns(const TableRef &table);

  std::map<const Select *, std::unique_ptr<Scope>> scopes;
  std::map<const Select *, Subquery> subqueries;
  std::vector<std::pair<const Fields *, size_t>> enclosing;
  /// What subqueries have been rewritten to.
  std::deque<Expr> nodes;
  std::deque<Select> selects;
};

Names getOutputNames(const Scope &scope);
/// As in DuckDB, a second `a` becomes `a_1`.
Names makeDistinct(Names names);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_SCOPES_H
