// Finds what a SELECT's names stand for.

#ifndef SEGFOLD_SQL_SCOPE_H
#define SEGFOLD_SQL_SCOPE_H

#include "SQL/Fields.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallBitVector.h"

namespace segfold::sql {

class Scopes;
struct Subquery;

/// What is known of an expression before it has a type.
struct Binding {
  /// A name may be both a column and an output's alias. The column wins, except
  /// after grouping, where it must also be a key.
  std::optional<Field> field;
  const Expr *aliased = nullptr;
  /// The tables whose columns it reads outside aggregates.
  llvm::SmallBitVector tables;
  /// An aggregate or a `grouping` within it.
  const Expr *aggregate = nullptr;
  /// Set if it is a subquery. The outer side of its keys counts as its
  /// operands.
  const Subquery *subquery = nullptr;
  bool hasSubquery = false;
  /// With aliases expanded.
  unsigned depth = 1;
};

/// Binds every name in one SELECT.
class Scope {
public:
  Scope(Scopes &scopes, const Select &select);
  Scope(const Scope &) = delete;

  /// Each `*` is spelt out in these.
  llvm::ArrayRef<Output> getOutputs() const { return outputs; }
  /// Whether it is a column that a `*` stands for.
  bool isFromStar(const Output &output) const {
    return starred.contains(output.value);
  }

  const Binding &get(const Expr &expr) const { return bindings.at(&expr); }

  /// Returns the output that a position or, if `byName`, a bare name stands
  /// for. Other expressions stand for themselves.
  const Expr &findOutput(const Expr &expr, bool byName) const;
  std::string getName(const Output &output) const;

  /// Whether its rows may be missing from a row of the result.
  bool isOptional(size_t table) const;
  /// Returns the terms of the ON or the USING that joins a table.
  llvm::ArrayRef<const Expr *> getJoinTests(size_t table) const {
    return joinTests[table];
  }
  /// Whether anything but its own join reads a table's columns.
  bool isUsed(size_t table) const { return used[table]; }
  /// Whether its result has a row for each group, and not for each row.
  bool groups() const;
  /// Whether two expressions of equal value are also spelt alike, once their
  /// names are bound.
  bool areSame(const Expr &first, const Expr &second) const {
    ExprPairs compared;
    return areSame(first, second, compared);
  }
  /// Returns the output that an alias stands for, or else the expression.
  const Expr &resolveAlias(const Expr &expr) const;

  const Select &select;
  const Fields fields;

private:
  /// How many of the tables and of the outputs a clause can see.
  struct View {
    size_t tables, outputs;
    std::optional<size_t> join;
  };

  using ExprPairs = llvm::DenseSet<std::pair<const Expr *, const Expr *>>;

  bool areSame(const Expr &first, const Expr &second,
               ExprPairs &compared) const;
  Expr *spell(Field field, size_t at, const View &view);
  void bindJoins();
  void bind(const Expr *expr, const View &view);
  void bindName(const Expr &name, const View &view, Binding &binding);
  const Expr *findAlias(const Expr &name, size_t visible) const;
  [[noreturn]] void reportMissing(const Expr &name, const View &view) const;

  Scopes &scopes;
  const Query &query;
  std::vector<std::vector<const Expr *>> joinTests;
  std::vector<Output> outputs;
  std::deque<Expr> spelt;
  llvm::DenseSet<const Expr *> starred;
  llvm::DenseMap<const Expr *, Binding> bindings;
  llvm::SmallBitVector used;
  size_t aggregates = 0;
};

} // namespace segfold::sql

#endif // SEGFOLD_SQL_SCOPE_H
