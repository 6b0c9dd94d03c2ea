// Builds one subplan, and the columns that others read of it.

#ifndef SEGFOLD_SQL_SUBPLANBUILDER_H
#define SEGFOLD_SQL_SUBPLANBUILDER_H

#include "Program/Program.h"
#include "SQL/TermBuilder.h"

namespace segfold::sql {

class GraphBuilder;

/// Holds a SELECT and those within it that only filter and compute, or one step
/// of a SELECT that needs several.
class SubplanBuilder {
public:
  SubplanBuilder(GraphBuilder &graph, llvm::StringRef name, bool mayReadFact,
                 bool groups);

  /// Makes another's result one of its tables. The first decides its phase.
  mlir::Value addTable(SubplanBuilder &producer);
  /// As that, but only once, so that equal subqueries have equal values.
  mlir::Value findOrAddTable(SubplanBuilder &producer);
  /// Returns a column of `producer`, which is its `table`.
  Term read(SubplanBuilder &producer, mlir::Value table, size_t column);
  /// Links every row to the only row of that table, if it has one.
  mlir::Value linkToOnlyRow(SubplanBuilder &producer, mlir::Value table);

  /// Offers a column. It is computed only if it is read.
  size_t addColumn(std::string name, std::function<Term()> make);
  size_t addColumn(std::string name, const Term &term) {
    return addColumn(std::move(name), [term] { return term; });
  }
  size_t countColumns() const { return columns.size(); }
  void markUsed(llvm::StringRef name);
  /// Makes all columns the plan's outputs, under these names.
  void makeLast(std::vector<std::string> names);
  /// Ends the body with the columns that are used.
  void finish();

  /// What `fold.result` is to say.
  struct Result {
    void addOrder(mlir::Value column, bool isDescending = false,
                  bool hasNullsFirst = false);

    /// The address and the rows of the groups.
    mlir::Value by, where;
    mlir::Value having;
    llvm::SmallVector<mlir::Value> order;
    llvm::SmallVector<bool> descending, nullsFirst;
    bool isDistinct = false;
    mlir::IntegerAttr limit, offset;
  } result;

  fold::SubplanOp op;
  TermBuilder b;
  /// Whether the query's fact table, if it names that first, means the very
  /// rows that the plan folds. Otherwise that is a table like any joined one.
  const bool mayReadFact;
  const bool groups;
  /// Where its first table puts it.
  Phase phase = Phase::Joined;

private:
  struct Column {
    std::string name;
    std::function<Term()> make;
    std::optional<Term> term = std::nullopt;
    bool isUsed = false;
  };

  const Term &getColumn(size_t column);

  GraphBuilder &graph;
  std::deque<Column> columns;
  llvm::StringMap<size_t> places;
  /// The column that is true in each row, once one is needed.
  std::optional<size_t> rowColumn;
  llvm::DenseMap<SubplanBuilder *, mlir::Value> subqueries;
};

} // namespace segfold::sql

#endif // SEGFOLD_SQL_SUBPLANBUILDER_H
