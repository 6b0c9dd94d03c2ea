// Describes each kind of fold, and each law by which slots merge.

#ifndef SEGFOLD_PROGRAM_FOLDKINDS_H
#define SEGFOLD_PROGRAM_FOLDKINDS_H

#include "Program/TypeClass.h"
#include "llvm/Support/ErrorHandling.h"

#include <array>

namespace segfold {

/// An operation on slots that is associative and commutative.
enum class Law { Add, Min, Max, Xor, And, Or };

struct LawInfo {
  /// As MLIR's `vector.reduction` names it.
  llvm::StringLiteral operation;
  /// The 64-bit word that changes nothing.
  int64_t identity;
};

constexpr LawInfo getLawInfo(Law law) {
  switch (law) {
  case Law::Add:
    return {"add", 0};
  case Law::Min:
    return {"minsi", INT64_MAX};
  case Law::Max:
    return {"maxsi", INT64_MIN};
  case Law::Xor:
    return {"xor", 0};
  case Law::And:
    return {"and", -1};
  case Law::Or:
    return {"or", 0};
  }
  llvm_unreachable("unknown law");
}

/// How one row becomes a slot. `SlotLayout` has the details.
enum class Encoding {
  Count,   ///< It takes no value, and each row is 1.
  Sum,     ///< The value, widened so that totals are exact.
  Ordered, ///< The value, as a wider integer that has the same order.
  Packed,  ///< One or two values to order by, and a payload, in one integer.
  Powers,  ///< 1, one or two exact numbers, and their products, in fields.
  Moments, ///< Likewise for floats, but as deviations from a mean.
  Bit,     ///< It takes no value, and sets its group's bit in a mask.
  Runs,    ///< 1, and the value as the least and the greatest so far.
};

/// The slot of a group with no rows.
enum class Seed { Zero, One, AllOnes, Least, Greatest };

/// A fold kind is a monoid. A row is encoded as a slot, and slots are combined
/// by one law, for an update and for a merge alike. Powers are added field by
/// field, and moments and runs have formulas of their own.
struct FoldKind {
  /// Plans and state files hold it, so it never changes.
  llvm::StringLiteral name;
  /// The aggregates of SQL that are this fold, with spaces between them.
  llvm::StringLiteral sqlNames = "";
  TypeClass takes = TypeClass::FixedWidth;
  Encoding encoding = Encoding::Ordered;
  Law law;
  Seed seed;

  /// Whether the seed lies outside the values, so that it marks an empty group,
  /// which finalizes to null.
  constexpr bool marksEmpty() const {
    return seed == Seed::Least || seed == Seed::Greatest;
  }
  constexpr bool takesNoValue() const {
    return encoding == Encoding::Count || encoding == Encoding::Bit;
  }
  /// Whether merging a slot in twice is the same as doing so once.
  constexpr bool isIdempotent() const {
    return law != Law::Add && law != Law::Xor;
  }
  /// A table plan keeps its slots in records, and folds rows in any order.
  constexpr bool isRawOnly() const {
    return encoding == Encoding::Bit || encoding == Encoding::Runs;
  }
  /// Whether `fold.statistic` reads it, in place of `fold.finalize`.
  constexpr bool givesStatistics() const {
    return encoding == Encoding::Powers || encoding == Encoding::Moments;
  }
};

/// In the order of `fold::Kind` and of `PlanBuilder::Kind`.
inline constexpr auto kFoldKinds = std::to_array<FoldKind>({
    {.name = "count",
     .sqlNames = "count",
     .encoding = Encoding::Count,
     .law = Law::Add,
     .seed = Seed::Zero},
    {.name = "sum",
     .takes = TypeClass::Number,
     .encoding = Encoding::Sum,
     .law = Law::Add,
     .seed = Seed::Zero},
    {.name = "sum_sym",
     .sqlNames = "sum",
     .takes = TypeClass::Number,
     .encoding = Encoding::Sum,
     .law = Law::Add,
     .seed = Seed::Least},
    {.name = "min",
     .sqlNames = "min",
     .takes = TypeClass::Ordered,
     .law = Law::Min,
     .seed = Seed::Greatest},
    {.name = "max",
     .sqlNames = "max",
     .takes = TypeClass::Ordered,
     .law = Law::Max,
     .seed = Seed::Least},
    {.name = "any",
     .sqlNames = "bool_or",
     .takes = TypeClass::Bool,
     .law = Law::Max,
     .seed = Seed::Zero},
    {.name = "all",
     .sqlNames = "bool_and",
     .takes = TypeClass::Bool,
     .law = Law::Min,
     .seed = Seed::One},
    {.name = "arg_min",
     .sqlNames = "arg_min argmin min_by",
     .encoding = Encoding::Packed,
     .law = Law::Min,
     .seed = Seed::Greatest},
    {.name = "arg_max",
     .sqlNames = "arg_max argmax max_by",
     .encoding = Encoding::Packed,
     .law = Law::Max,
     .seed = Seed::Least},
    {.name = "bit_xor",
     .sqlNames = "bit_xor",
     .takes = TypeClass::Integer,
     .law = Law::Xor,
     .seed = Seed::Zero},
    {.name = "bit_and",
     .sqlNames = "bit_and",
     .takes = TypeClass::Integer,
     .law = Law::And,
     .seed = Seed::AllOnes},
    {.name = "bit_or",
     .sqlNames = "bit_or",
     .takes = TypeClass::Integer,
     .law = Law::Or,
     .seed = Seed::Zero},
    {.name = "power_sums",
     .takes = TypeClass::Exact,
     .encoding = Encoding::Powers,
     .law = Law::Add,
     .seed = Seed::Zero},
    {.name = "moments",
     .takes = TypeClass::Float,
     .encoding = Encoding::Moments,
     .law = Law::Add,
     .seed = Seed::Zero},
    {.name = "scatter",
     .encoding = Encoding::Bit,
     .law = Law::Or,
     .seed = Seed::Zero},
    {.name = "runs",
     .takes = TypeClass::Integer,
     .encoding = Encoding::Runs,
     .law = Law::Add,
     .seed = Seed::Zero},
});

} // namespace segfold

#endif // SEGFOLD_PROGRAM_FOLDKINDS_H
