// A table plan as the runtime sees it: a graph of subplans, each with the
// columns that the runtime provides and the compiled stages that it calls.

#ifndef SEGFOLD_PROGRAM_PROGRAM_H
#define SEGFOLD_PROGRAM_PROGRAM_H

#include "Program/Frame.h"
#include "Program/RowFilter.h"
#include "Program/ScalarFunctions.h"
#include "Program/SlotLayout.h"
#include "Program/Statistics.h"
#include "Program/Summaries.h"

#include <map>

namespace segfold {

/// A domain is the rows that a column runs over. This one has a row for each
/// group. Every other is the index of one of the subplan's tables.
constexpr unsigned kGroupDomain = ~0U;

/// A column that the runtime holds in memory.
struct RuntimeColumn {
  enum class Kind {
    Stored,   ///< The table's column `name`.
    Constant, ///< The value `name`, as a `FunctionCall` has one.
    Link,     ///< The row of operand 1 that equals operand 0.
    Gather,   ///< Operand 0 at the rows that operand 1 gives.
    Call,     ///< The function `call` of the operands.
    Label,    ///< The labels of key `index`, or past the keys the set's number.
    Mean,     ///< The sum in slot `index` over the count in `countSlot`.
    Statistic, ///< The `statistic` of slot `index`.
    Summary,   ///< The `summary` of the operands. It is only ever an output.
    Computed,  ///< Output `index` of `stage`.
  };

  Kind kind;
  unsigned domain;
  ColumnType type;
  /// How messages refer to it.
  std::string description;
  std::vector<unsigned> operands = {};
  std::string name = {};
  FunctionCall call = {};
  unsigned stage = 0;
  unsigned index = 0;
  unsigned countSlot = 0;
  const Statistic *statistic = nullptr;
  const Summary *summary = nullptr;
  /// For a quantile.
  double fraction = 0;
};

/// A constant that a stage takes as an argument.
struct Literal {
  enum class Use { Real, Computed, Compared };

  /// The integer, or the bits of a `double`.
  int64_t value;
  Use use;
  /// The input that it is compared with, if it is one.
  std::optional<unsigned> input;
};

/// A compiled traversal of one domain.
struct Stage {
  unsigned domain = 0;
  StageSignature signature;
  /// The column of each input.
  std::vector<unsigned> inputs;
  std::vector<Literal> literals;
  /// The error message of each check.
  std::vector<std::string> checks;
  /// Its `fold.stage`, which holds no names and few constants, and a digest of
  /// that.
  std::string ir, digest;
};

/// One fold's part of a group's record.
struct Slot {
  const FoldKind *kind;
  std::string description;
  unsigned offset;
  SlotLayout layout;
  /// The type of each of the layout's fields. A wide sum has 76 digits.
  std::vector<ColumnType> types;
};

/// A set of keys with its folds. Keys and slots are in an order that depends
/// only on what they are, so groupings with one `identity` have the same
/// records.
struct Grouping {
  /// Makes so many records those of empty groups.
  void seed(void *records, uint64_t count) const;

  /// The stage that folds the rows.
  unsigned scan = 0;
  std::vector<unsigned> keys;
  std::vector<Slot> slots;
  unsigned recordBytes = 0;
  /// A digest of the folds, filters, keys, types and constants.
  std::string identity;
  /// With keys: the count that tells which groups exist, and the mask of the
  /// rows that it counts, unless it counts all.
  unsigned countSlot = 0;
  std::optional<unsigned> selection;
  /// The keys of each set to which the groups roll up, if they do.
  std::vector<std::vector<unsigned>> sets;
  /// One of the keys, if the result only takes quantiles of it by all the
  /// others. The one slot is then the count that they are weighted by.
  std::optional<unsigned> rankedKey;
};

/// Where a subplan stands in the graph.
enum class Phase {
  /// It does not depend on the base subplans, and runs before them.
  Joined,
  /// It folds the fact table. A state holds exactly these subplans' groups.
  Base,
  /// It reads other subplans' results, and runs when a state is finalized.
  Later,
};

/// Makes a table from the rows of its first table, and links to the others.
struct Subplan {
  struct Output {
    std::string name;
    unsigned column;
  };
  struct Order {
    unsigned column;
    bool isDescending, nullsFirst;
  };

  /// Returns the stored columns that it reads of a table, by name and type.
  std::vector<unsigned> getStoredColumns(unsigned domain) const;
  std::vector<ColumnType> getKeyTypes() const;
  /// Returns the outputs that are summaries.
  std::vector<const RuntimeColumn *> getSummaries() const;

  Phase phase = Phase::Base;
  /// Empty if the plan's own body is its one subplan.
  std::string name;
  /// The plan's tables are numbered first, and then the subplans' results.
  std::vector<unsigned> tables;
  std::vector<std::string> tableNames;
  std::vector<RuntimeColumn> columns;
  std::vector<Stage> stages;
  /// Without one, the result has a row for each of the first table's.
  std::optional<Grouping> grouping;
  /// It selects no row that fails this, which tests stored columns.
  RowFilter filter;
  /// By link: it selects no row that joins one which fails this, or that joins
  /// none. It tests columns over the link's table.
  std::map<unsigned, RowFilter> linkFilters;

  std::vector<Output> outputs;
  std::optional<unsigned> having;
  std::vector<Order> order;
  /// Whether only the first row with each value of `order[0]` stays.
  bool isDistinct = false;
  uint64_t offset = 0;
  std::optional<uint64_t> limit;
};

struct Program {
  struct Compaction {
    unsigned table;
    std::optional<std::vector<std::string>> partedBy;
  };

  /// A joined table that a later subplan reads. A state keeps these columns of
  /// it, and so finalizes with nothing else at hand.
  struct Lookup {
    unsigned subplan, domain;
    std::vector<unsigned> columns;
  };

  /// False if it selects the fact table's rows as they are. It then has only
  /// joined subplans.
  bool hasState() const { return getFirstBaseSubplan() < subplans.size(); }
  /// Returns the base subplans, in an order that depends only on what they
  /// fold.
  std::vector<unsigned> getBaseSubplans() const;
  /// Returns the first of those in the plan.
  unsigned getFirstBaseSubplan() const;
  std::vector<Lookup> getLookups() const;
  /// Returns the names of the columns that the base subplans read of the fact
  /// table.
  std::vector<std::string> getFactColumns() const;

  /// The fact table is the first.
  std::vector<std::string> tables;
  std::vector<Compaction> compactions;
  /// Each comes after those that it reads. The last gives the plan's result.
  std::vector<Subplan> subplans;
};

} // namespace segfold

#endif // SEGFOLD_PROGRAM_PROGRAM_H
