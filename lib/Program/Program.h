// A table plan as the runtime sees it: the columns that it must supply, and the
// compiled stages that it must call.

#ifndef SEGFOLD_PROGRAM_PROGRAM_H
#define SEGFOLD_PROGRAM_PROGRAM_H

#include "Program/SlotLayout.h"

#include <vector>

namespace segfold {

/// The domain of the columns that have a row for each group. Every other domain
/// is the index of a table, and the fact table's is 0.
constexpr unsigned kGroupDomain = ~0U;

/// A column that the runtime reads or derives.
struct Supply {
  enum class Kind {
    Column,   ///< The table's column `name`.
    Link,     ///< The row of operand 1 that equals operand 0.
    Gather,   ///< Operand 0 at the rows that operand 1 gives.
    Match,    ///< Operand 0, tested by `name` against the `literals`.
    Calendar, ///< The function `name` of operand 0, by `amount` `unit`s.
    Label,    ///< The labels of key `index`.
    Mean,     ///< The sum in slot `index` over the count in `countSlot`.
    Computed, ///< Output `index` of `stage`.
  };

  Kind kind;
  unsigned domain;
  ColumnType type;
  /// How messages refer to it.
  std::string description;
  std::vector<unsigned> operands;
  std::string name;
  /// Text, or the bytes of values in their plain storage.
  std::vector<std::string> literals;
  std::string unit;
  int amount = 0;
  unsigned stage = 0;
  unsigned index = 0;
  unsigned countSlot = 0;
};

/// A compiled traversal. Its frame holds, in this order:
///
///   the records, in a stage over the groups
///   for each input, and then each key of the scan, those that its shape has
///   of:
///     the codes, their validity, the values, their validity
///   in a keyed scan: for each key the number that stands for null and its
///     stride; the sum of each key's base times its stride; K
///   the extent
///   the records, in the scan
///   for each output, its values and their validity
///   for each check, a count of the rows that overflowed
struct Stage {
  /// Each includes the ones before. A range allows narrower arithmetic.
  enum class Need { Validity, Values, Range };
  struct Input {
    unsigned supply;
    Need need;
  };

  unsigned domain = 0;
  std::vector<Input> inputs;
  std::vector<ColumnType> outputs;
  /// The expressions that can overflow.
  std::vector<std::string> checks;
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

struct Program {
  static constexpr unsigned kScanStage = 0;
  static constexpr unsigned kResultStage = 1;

  struct Output {
    std::string name;
    unsigned supply;
  };
  struct Order {
    unsigned supply;
    bool isDescending, nullsFirst;
  };

  struct Compaction {
    unsigned table;
    std::optional<std::vector<std::string>> partedBy;
  };

  std::vector<std::string> tables;
  std::vector<Compaction> compactions;
  std::vector<Supply> supplies;
  std::vector<Stage> stages;

  /// Keys and slots are in an order that depends only on what they are, so
  /// plans with one `identity` have the same records.
  std::vector<unsigned> keys;
  std::vector<Slot> slots;
  unsigned recordBytes = 0;
  /// A digest of the folds, filters, keys, types and constants.
  std::string identity;
  /// With keys: the count that tells which groups exist, and the mask of the
  /// rows that it counts, unless it counts all.
  unsigned liveSlot = 0;
  std::optional<unsigned> selection;

  std::vector<Output> outputs;
  std::optional<unsigned> having;
  std::vector<Order> order;
  std::optional<uint64_t> limit;
};

/// The runtime's side of `#fold.input`.
struct InputShape {
  Storage values, fits, codes;
  bool nullValues = false, nullCodes = false;

  bool operator==(const InputShape &) const = default;
};

/// The runtime's side of `#fold.shape`.
struct Shape {
  unsigned stage = 0;
  unsigned groups = 0;
  std::vector<InputShape> inputs;
  /// Whether the stage has seen so few rows that compiling is most of its cost.
  bool isUnoptimized = false;

  bool operator==(const Shape &) const = default;
};

} // namespace segfold

#endif // SEGFOLD_PROGRAM_PROGRAM_H
