// How the runtime calls a compiled stage: its shape, and its frame.

#ifndef SEGFOLD_PROGRAM_FRAME_H
#define SEGFOLD_PROGRAM_FRAME_H

#include "Support/ColumnType.h"

#include <vector>

namespace segfold {

/// What a stage must know of a column. Each includes the ones before. A range
/// allows narrower arithmetic.
enum class Need { Validity, Values, Range };

/// The runtime's side of `#fold.input`.
struct InputShape {
  Storage values, fits, codes;
  bool nullValues = false, nullCodes = false;

  bool operator==(const InputShape &) const = default;
};

/// The runtime's side of `#fold.shape`: what the data has revealed.
struct Shape {
  /// A bound on the number of groups, or 0 for none.
  unsigned groups = 0;
  /// The stage's inputs, and then the keys of a scan.
  std::vector<InputShape> inputs;
  /// What holds each literal. An integer may have any width.
  std::vector<Storage> literals;

  bool operator==(const Shape &) const = default;
};

/// What a stage takes and gives, whatever its shape.
struct StageSignature {
  /// A record holds one group's slots. A scan updates them, and a stage over
  /// the groups reads them.
  enum class Records { Unused, Read, Updated };

  Records records = Records::Unused;
  std::vector<Need> inputs;
  std::vector<ColumnType> outputs;
  unsigned literals = 0, checks = 0;
};

/// A kernel's one argument is an array of `segfold_rt_slot`, its frame. This
/// says what one slot holds.
struct FrameEntry {
  enum class Role {
    /// Of an input. A column has those that its shape says.
    Codes,
    CodeValidity,
    Values,
    Validity,
    /// Of a key. A row's group is `sum(code * stride) - origin`.
    NullCode,
    Stride,
    Origin,
    GroupCount,
    Literal,
    Extent,
    Records,
    /// Of an output.
    OutputValues,
    OutputValidity,
    /// Of a check: the count of the rows that overflowed.
    Overflows,
  };

  Role role;
  /// Which input, key, literal, output or check it belongs to.
  unsigned index = 0;
};

/// What the kernel writes comes after the extent.
std::vector<FrameEntry> layOutFrame(const StageSignature &stage,
                                    const Shape &shape);

} // namespace segfold

#endif // SEGFOLD_PROGRAM_FRAME_H
