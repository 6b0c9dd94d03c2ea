// Finds what a query's names stand for.

#ifndef SEGFOLD_SQL_SCOPE_H
#define SEGFOLD_SQL_SCOPE_H

#include "SQL/Translate.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallBitVector.h"

namespace segfold::sql {

struct Field {
  size_t table = 0, column = 0;
};

/// What is known of an expression before it has a type.
struct Binding {
  /// A name may be both a column and an output's alias. The column wins, except
  /// after grouping, where it must also be a key.
  std::optional<Field> field;
  const Expr *aliased = nullptr;
  /// The tables whose columns it reads outside aggregates.
  llvm::SmallBitVector tables;
  const Expr *aggregate = nullptr;
  /// With aliases expanded.
  unsigned depth = 1;
};

/// Binds every name in a query.
class Scope {
public:
  Scope(const Query &query, const Catalog &catalog);

  const Binding &get(const Expr &expr) const { return bindings.at(&expr); }

  /// Returns the output that a position or, if `byName`, a bare name stands
  /// for. Other expressions stand for themselves.
  const Expr &findOutput(const Expr &expr, bool byName) const;
  std::string getName(const Output &output) const;

  /// Whether anything but its own join reads a table's columns.
  bool isUsed(size_t table) const { return used[table]; }
  size_t getAggregateCount() const { return aggregates; }

private:
  /// How many of the tables and of the outputs a clause can see.
  struct View {
    size_t tables, outputs;
    std::optional<size_t> join;
  };

  void bind(const Expr *expr, const View &view);
  void bindName(const Expr &name, const View &view, Binding &binding);
  std::optional<Field> findField(const Expr &name, const View &view) const;
  const Expr *findAlias(const Expr &name, size_t outputs) const;
  [[noreturn]] void reportMissing(const Expr &name, const View &view) const;

  const Query &query;
  const Catalog &catalog;
  llvm::DenseMap<const Expr *, Binding> bindings;
  llvm::SmallBitVector used;
  size_t aggregates = 0;
};

} // namespace segfold::sql

#endif // SEGFOLD_SQL_SCOPE_H
