// Turns a query's SELECTs into the subplans of a plan.

#ifndef SEGFOLD_SQL_GRAPHBUILDER_H
#define SEGFOLD_SQL_GRAPHBUILDER_H

#include "Program/Program.h"
#include "SQL/SelectBuilder.h"
#include "llvm/ADT/BitVector.h"

#include <map>

namespace segfold::sql {

/// One subplan: a SELECT, and those within it that only filter and compute.
struct SubplanBuilder {
  SubplanBuilder(GraphBuilder &graph, fold::SubplanOp op, const Select &select,
                 bool mayReadFact);

  /// Returns an output as a column of this subplan.
  const Term &getColumn(size_t output);
  /// Ends the body with those outputs that are used.
  void finish();

  fold::SubplanOp op;
  TermBuilder b;
  /// Whether the query's fact table, if it names that first, means the very
  /// rows that the plan folds. Otherwise that is a table like any joined one.
  const bool mayReadFact;
  const bool groups;
  /// Where its first table puts it.
  Phase phase = Phase::Joined;
  /// For each output.
  std::vector<std::string> names;
  std::vector<std::optional<Term>> columns;
  llvm::BitVector isUsed;
  std::unique_ptr<SelectBuilder> select;
};

class GraphBuilder {
public:
  GraphBuilder(const Query &query, const Catalog &catalog, fold::PlanOp plan)
      : query(query), catalog(catalog), plan(plan) {}

  void build();

  const Scope &getScope(const Select &select);
  /// Returns the subplan of a SELECT, which is built once however many read it.
  SubplanBuilder &getSubplan(const Select &select, llvm::StringRef name,
                             bool mayReadFact);
  /// Returns the plan's fact table, or null if that is another.
  mlir::Value findFactTable(const TableRef &table);
  mlir::Value addJoinedTable(const TableRef &table);

  const Query &query;
  const Catalog &catalog;
  fold::PlanOp plan;
  size_t opCount = 0;

private:
  Scope::Names getColumnNames(const TableRef &table);
  void markUsedColumns(fold::SubplanOp reader);
  void inlineOnlySubplan(fold::SubplanOp subplan);

  std::map<const Select *, Scope> scopes;
  std::map<std::pair<const Select *, bool>, std::unique_ptr<SubplanBuilder>>
      subplans;
  llvm::DenseMap<mlir::Value, SubplanBuilder *> producers;
};

} // namespace segfold::sql

#endif // SEGFOLD_SQL_GRAPHBUILDER_H
