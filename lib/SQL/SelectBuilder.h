// Translates one SELECT's clauses into the ops of a subplan.

#ifndef SEGFOLD_SQL_SELECTBUILDER_H
#define SEGFOLD_SQL_SELECTBUILDER_H

#include "SQL/Aggregates.h"
#include "SQL/GroupingSets.h"
#include "SQL/JoinOrder.h"
#include "SQL/Sketches.h"
#include "SQL/SubplanBuilder.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace segfold::sql {

class SelectBuilder {
public:
  /// Adds its tables, joins, filter and keys to `owner`.
  SelectBuilder(GraphBuilder &graph, SubplanBuilder &owner,
                const Select &select);

  /// Translates all but what a `*` stands for, which may be of any type as long
  /// as nothing reads it.
  void addOutputs();
  Term getOutput(size_t output);
  /// For the outermost SELECT of a subplan: completes that.
  void addResult();
  SubplanBuilder &getLastSubplan() { return late ? *late : owner; }

private:
  enum Domain {
    /// Those of the first table, to which every other is gathered.
    Rows,
    /// Those of the one joined table that an expression reads.
    JoinedRows,
    Groups,
  };

  /// One of the tables in FROM. It is stored unless it is one of the last two.
  struct Source {
    mlir::Value table;
    /// Its row for each row of the first table, unless it is that.
    mlir::Value link;
    /// Where that row passes the rest of an outer join's ON, if there is any.
    mlir::Value matches;
    SubplanBuilder *subplan = nullptr;
    /// A SELECT that only filters and computes shares its reader's subplan.
    std::unique_ptr<SelectBuilder> inlined;
  };

  struct Key {
    unsigned position;
    const Expr *expr;
    ColumnType type;
    mlir::Value address = nullptr;
    /// The mask of the groups whose set lacks it, once that is needed.
    mlir::Value isRolledUp = nullptr;
  };

  /// A subplan that has some aggregates for each group that has any value.
  struct SideTable {
    SubplanBuilder *subplan = nullptr;
    /// As `listGroupParts`, over its own groups.
    std::vector<Term> parts;
    /// Those of its summaries, or else the value that it folds.
    std::vector<Term> operands;
    /// In `late`.
    mlir::Value table, link;
  };

  // SelectBuilder.cpp
  Term evaluate(const Expr &expr, Domain domain);
  Term compute(const Expr &expr, Domain domain);
  Term evaluateRows(const Expr &expr, llvm::StringRef clause);
  Term evaluateOutput(const Expr &expr);
  Aggregate evaluateArguments(const Expr &call);
  SubplanBuilder &getLate();
  bool isLate(const Term &term) const;
  /// Returns a term over the groups as one of the last subplan.
  Term bringToLast(const Term &term);

  // From.cpp
  Term read(const Expr &name, Field field);
  Term readJoined(const Expr &name, Field field);
  void addFirstTable(size_t table);
  void addJoin(const Join &join);
  void addFilters(const JoinOrder &order);

  // GroupBy.cpp
  unsigned addKey(const Expr &expr);
  void addKeys();
  mlir::Value buildAddress(llvm::ArrayRef<mlir::Value> addresses,
                           llvm::ArrayRef<KeySet> sets);
  Term getLabel(const Key &key);
  Key *findKey(const Expr &expr, mlir::Value column);
  std::optional<Term> findLabel(const Expr &expr);
  mlir::Value findSetsWithout(unsigned key);
  Term buildGrouping(const Expr &call);
  std::vector<Term> listGroupParts(llvm::ArrayRef<mlir::Value> inEachSet = {});
  Term identifyGroups(llvm::ArrayRef<Term> parts) {
    return b.call("tuple_with_nulls", parts);
  }
  std::vector<Term> refine(llvm::ArrayRef<mlir::Value> moreKeys,
                           mlir::Value selected);

  // Picks.cpp
  Term linkToPick(const Expr &call);
  void addPick(const Expr &call);

  // SideTables.cpp
  static bool needsSideTable(const Aggregate &aggregate);
  Term linkToSideTable(const Aggregate &aggregate);
  Term readSideTable(const Aggregate &aggregate, std::optional<Sketch> sketch,
                     llvm::function_ref<Term(SideTable &)> compute);
  SideTable &getSideTable(const Aggregate &aggregate,
                          std::optional<Sketch> sketch);
  void foldRows(SideTable &side, const Expr &call, Sketch sketch);
  SubplanBuilder &getDistinctValues(const Aggregate &aggregate);
  static void foldDistinctValues(SideTable &side, SubplanBuilder &values,
                                 const Expr &call,
                                 std::optional<Sketch> sketch);

  // Subqueries.cpp
  Term buildSubquery(const Expr &expr, Domain domain);

  // Result.cpp
  void makeRowsDistinct(std::vector<Term> &outputs, std::vector<Term> &order);

  GraphBuilder &graph;
  SubplanBuilder &owner;
  /// Takes the groups as its rows, if they are to be linked or grouped again.
  SubplanBuilder *late = nullptr;
  const Query &query;
  const Select &select;
  const Scope &scope;
  TermBuilder &b;
  std::array<llvm::DenseMap<const Expr *, Term>, 3> terms;
  /// The column of `late` for each of the groups' that it reads.
  llvm::DenseMap<mlir::Value, mlir::Value> brought;
  std::vector<Source> sources;
  /// The masks that a row must pass, and their conjunction.
  llvm::SmallVector<mlir::Value> filters;
  mlir::Value where;
  /// By each key's column.
  llvm::MapVector<mlir::Value, Key> keys;
  /// A key that has the value of an earlier one, and another spelling.
  const Expr *synonym = nullptr;
  std::vector<KeySet> sets;
  mlir::Value by;
  /// By the aggregated value and the filter.
  llvm::DenseMap<std::pair<mlir::Value, mlir::Value>, SubplanBuilder *>
      distinctValues;
  /// By those, by whether it takes distinct values, and by its sketch.
  std::map<std::tuple<void *, void *, bool, std::optional<Sketch>>, SideTable>
      sideTables;
};

} // namespace segfold::sql

#endif // SEGFOLD_SQL_SELECTBUILDER_H
