// Turns a query's SELECTs into the subplans of a plan.

#ifndef SEGFOLD_SQL_GRAPHBUILDER_H
#define SEGFOLD_SQL_GRAPHBUILDER_H

#include "SQL/JoinOrder.h"
#include "SQL/SelectBuilder.h"

#include <map>

namespace segfold::sql {

class GraphBuilder {
public:
  GraphBuilder(const Query &query, const Catalog &catalog, fold::PlanOp plan)
      : query(query), scopes(query, catalog), plan(plan) {}

  void build();

  const JoinOrder &getJoinOrder(const Select &select);
  /// Returns the subplan that gives a SELECT's result, which is built once
  /// however many read it.
  SubplanBuilder &getSubplan(const Select &select, llvm::StringRef name,
                             bool mayReadFact);
  SubplanBuilder &addSubplan(llvm::StringRef name, bool mayReadFact,
                             bool groups, size_t at);
  /// Puts a subplan after those that it reads, once it has all its tables.
  void close(SubplanBuilder &subplan);
  /// Returns the plan's fact table, or null if that is another.
  mlir::Value findFactTable(const TableRef &table);
  mlir::Value addJoinedTable(const TableRef &table);

  const Query &query;
  Scopes scopes;
  fold::PlanOp plan;
  size_t opCount = 0;

private:
  void markUsedColumns(fold::SubplanOp reader);
  void inlineOnlySubplan(fold::SubplanOp subplan);

  std::map<const Select *, JoinOrder> joinOrders;
  llvm::DenseMap<mlir::Value, std::unique_ptr<SubplanBuilder>> producers;
  std::map<std::pair<const Select *, bool>, std::unique_ptr<SelectBuilder>>
      selects;
};

} // namespace segfold::sql

#endif // SEGFOLD_SQL_GRAPHBUILDER_H
