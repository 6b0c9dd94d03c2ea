// Translates one SELECT's clauses into the ops of a subplan.

#ifndef SEGFOLD_SQL_SELECTBUILDER_H
#define SEGFOLD_SQL_SELECTBUILDER_H

#include "SQL/GroupingSets.h"
#include "SQL/Scope.h"
#include "SQL/TermBuilder.h"
#include "llvm/ADT/MapVector.h"

namespace segfold::sql {

class GraphBuilder;
struct SubplanBuilder;

class SelectBuilder {
public:
  /// Adds its tables, joins, filter and keys to `owner`.
  SelectBuilder(GraphBuilder &graph, SubplanBuilder &owner,
                const Select &select);

  Term getOutput(size_t output);
  bool hasKeys() const { return !keys.empty(); }

  /// These two are for the outermost SELECT of a subplan.
  void addResultClauses();
  fold::ResultOp addResult(llvm::ArrayRef<mlir::Value> columns,
                           llvm::ArrayRef<llvm::StringRef> names);

private:
  /// Rows are those of the first table, to which every other is gathered.
  enum Domain { Rows, Groups };

  /// One of the tables in FROM. It is stored unless it is one of the last two.
  struct Source {
    mlir::Value table;
    /// Its row for each row of the first table, unless it is that.
    mlir::Value link;
    SubplanBuilder *subplan = nullptr;
    /// A SELECT that only filters and computes shares its reader's subplan.
    std::unique_ptr<SelectBuilder> inlined;
  };

  struct Key {
    unsigned position;
    const Expr *expr;
    mlir::Value address = nullptr;
    /// The mask of the groups whose set lacks it, once that is needed.
    mlir::Value isRolledUp = nullptr;
  };

  // SelectBuilder.cpp
  Term evaluate(const Expr &expr, Domain domain);
  Term compute(const Expr &expr, Domain domain);
  Term evaluateRows(const Expr &expr, llvm::StringRef clause);
  Term evaluateOutput(const Expr &expr);
  Term aggregate(const Expr &call);

  // From.cpp
  Term read(const Expr &name, Field field);
  void addFirstTable();
  void addJoin(size_t table);
  void addFilters();

  // GroupBy.cpp
  unsigned addKey(const Expr &expr);
  void addKeys();
  Key *findKey(const Expr &expr, mlir::Value column);
  std::optional<Term> findLabel(const Expr &expr);
  mlir::Value findSetsWithout(unsigned key);
  Term buildGrouping(const Expr &call);

  GraphBuilder &graph;
  SubplanBuilder &owner;
  const Query &query;
  const Select &select;
  const Scope &scope;
  TermBuilder &b;
  std::array<llvm::DenseMap<const Expr *, Term>, 2> terms;
  std::vector<Source> sources;
  /// The masks that a row must pass, and their conjunction.
  llvm::SmallVector<mlir::Value> filters;
  mlir::Value where;
  /// By each key's column.
  llvm::MapVector<mlir::Value, Key> keys;
  /// A key that has the value of an earlier one, and another spelling.
  const Expr *synonym = nullptr;
  std::vector<KeySet> sets;
  mlir::Value by, having;
  llvm::SmallVector<mlir::Value> order;
  llvm::SmallVector<bool> descending, nullsFirst;
  mlir::IntegerAttr limit;
};

} // namespace segfold::sql

#endif // SEGFOLD_SQL_SELECTBUILDER_H
