// Chooses a SELECT's fact table, and the order and the keys of its joins.

#ifndef SEGFOLD_SQL_JOINORDER_H
#define SEGFOLD_SQL_JOINORDER_H

#include "SQL/Scopes.h"

namespace segfold::sql {

/// A link from the tables before it to at most one row of this.
struct Join {
  /// An equality between those tables, and this one alone.
  struct Key {
    const Expr *test, *near, *far;
  };

  size_t table;
  /// It has none if the table has one row.
  std::vector<Key> keys = {};
  /// The rest of an outer join's ON.
  std::vector<const Expr *> tests = {};
};

struct JoinOrder {
  size_t first = 0;
  std::vector<Join> joins;
  /// What the keys leave of the inner joins' tests, and of WHERE.
  std::vector<const Expr *> filters;
};

/// The fact table is the first in FROM from which each other is reached by a
/// key that it does not repeat. That does not depend on the tables' sizes, so a
/// state's plan stays the same as they grow.
JoinOrder orderJoins(Scopes &scopes, const Select &select);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_JOINORDER_H
