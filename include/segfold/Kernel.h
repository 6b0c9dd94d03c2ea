// A compiled raw plan, and the buffers that a host calls it with.

#ifndef SEGFOLD_KERNEL_H
#define SEGFOLD_KERNEL_H

#include "segfold/Error.h"
#include "segfold/Extent.h"

#include <bit>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>

namespace segfold {

/// What an argument or an output holds.
enum class ValueType {
  SI8,
  SI16,
  SI32,
  SI64,
  UI8,
  UI16,
  UI32,
  UI64,
  F32,
  F64,
  Mask,
  Extent,
  /// An `i64`, and an `f64`.
  Number,
  Real,
};

/// The C++ types that a lane can hold.
template <typename T>
concept LaneElement = std::is_arithmetic_v<T> && sizeof(T) <= 8 &&
                      !std::is_same_v<std::remove_cv_t<T>, bool>;

template <LaneElement T>
constexpr ValueType getValueType() {
  if (std::is_floating_point_v<T>)
    return sizeof(T) == 4 ? ValueType::F32 : ValueType::F64;
  int widths = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
  return static_cast<ValueType>(widths + (std::is_signed_v<T> ? 0 : 4));
}

/// Contiguous memory that a call borrows, such as a `std::vector` or a span.
template <typename R>
concept LaneRange = std::ranges::contiguous_range<R> &&
                    LaneElement<std::ranges::range_value_t<R>>;

/// One argument of a raw call. It borrows its memory.
struct Argument {
  /// A lane, or the slots of a state.
  template <LaneRange R>
  Argument(const R &values)
      : type(getValueType<std::ranges::range_value_t<R>>()),
        data(std::ranges::data(values)), size(std::ranges::size(values)) {}
  Argument(Extent rows)
      : type(ValueType::Extent), start(rows.lo), size(rows.hi) {}
  /// An `i64` number.
  template <std::integral T>
  Argument(T number)
      : type(ValueType::Number), size(static_cast<uint64_t>(number)) {}
  /// An `f64` number.
  template <std::floating_point T>
  Argument(T number)
      : type(ValueType::Real),
        size(std::bit_cast<uint64_t>(static_cast<double>(number))) {}
  Argument(ValueType type, const void *data, uint64_t size)
      : type(type), data(data), size(size) {}

  /// A mask of `rows` bits, in `(rows + 63) / 64` words.
  static Argument mask(const uint64_t *words, uint64_t rows) {
    return {ValueType::Mask, words, rows};
  }

  /// One member of each record, for a lane whose stride is a record's size.
  template <std::ranges::contiguous_range R, LaneElement T>
  static Argument field(const R &records,
                        T std::ranges::range_value_t<R>::*member) {
    const auto *first = std::ranges::data(records);
    uint64_t count = std::ranges::size(records);
    Argument lane(getValueType<T>(), count ? &(first->*member) : nullptr,
                  count);
    lane.stride = sizeof(*first) > sizeof(T) ? sizeof(*first) : 0;
    return lane;
  }

  ValueType type;
  const void *data = nullptr;
  /// An extent's first row.
  uint64_t start = 0;
  /// The count of values or bits, an extent's end, or the number's bits.
  uint64_t size;
  /// The bytes from each value of a lane to the next, or 0 if they are
  /// adjacent.
  uint64_t stride = 0;
};

/// Where a raw call writes one of the plan's outputs. It borrows its memory,
/// which overlaps no other output and no argument.
struct Output {
  /// A lane, or a sink: `Kernel::getSlotWords` values for each group. These are
  /// `double` for a sum of floats, and `int64_t` for other folds. The sink of a
  /// scatter is a mask.
  template <LaneRange R>
    requires std::ranges::borrowed_range<R> &&
                 std::ranges::output_range<R, std::ranges::range_value_t<R>>
  Output(R &&values)
      : type(getValueType<std::ranges::range_value_t<R>>()),
        data(std::ranges::data(values)), size(std::ranges::size(values)) {}
  Output(ValueType type, void *data, uint64_t size)
      : type(type), data(data), size(size) {}

  /// A mask of `rows` bits, in `(rows + 63) / 64` words.
  static Output mask(uint64_t *words, uint64_t rows) {
    return {ValueType::Mask, words, rows};
  }

  ValueType type;
  void *data;
  uint64_t size;
};

/// A list that a call borrows: braces, or contiguous memory.
template <typename T>
struct List : std::span<const T> {
  using std::span<const T>::span;
  List(std::initializer_list<T> items)
      : std::span<const T>(items.begin(), items.size()) {}
};

/// What a kernel takes for one of its arguments or outputs.
struct Port {
  /// An argument's name. For an output, its fold's kind, "keep" or "map".
  std::string name;
  ValueType type;
  /// As in `Argument`.
  uint64_t stride = 0;
  /// For a state or a sink: its values for each group. Otherwise 0.
  size_t slotWords = 0;
  /// Whether the extent counts its rows. All such buffers have one length.
  bool isByRow = false;
  /// For a sink that `Kernel::finalize` reads: what that gives.
  std::optional<ValueType> finalType = std::nullopt;
};

/// A raw plan's machine code. Copies share it and keep it alive, also past the
/// end of their `Engine`. Any number of threads may call one kernel at once.
///
/// A call runs on the caller's thread and allocates nothing. It throws `Error`
/// before its first write, or not at all. Arguments and outputs are in the
/// plan's order.
class SEGFOLD_EXPORT Kernel {
public:
  /// Seeds the sinks, whatever they hold, and folds the extent into them.
  void run(List<Argument> arguments, List<Output> outputs) const;

  /// Makes every group of a sink for the plan's `output`th output empty.
  void seed(size_t output, Output sink) const;

  /// Folds the extent into sinks that were seeded. It refuses a plan that would
  /// add a state argument to a sink again for each extent.
  void accumulate(List<Argument> arguments, List<Output> outputs) const;

  /// Merges each group of `from` into the same group of `into`. Both are sinks
  /// for the `output`th output, which is a keyed fold.
  ///
  /// A sink does not say what it is. The host guarantees that both came from
  /// the same fold, filter and numbering of groups, that no row is in both, and
  /// that the rows of all parts stay within the kind's bound. A `State` checks
  /// these things.
  void merge(size_t output, Output into, Argument from) const;

  /// Likewise, but merges group `i` of `from` into group `map[i]` of `into`.
  void merge(size_t output, Output into, Argument from,
             std::span<const uint32_t> map) const;

  /// Likewise, for a fold with no key, whose sinks have one slot.
  void mergeUnkeyed(size_t output, Output into, Argument from) const;

  /// Writes each group's value, and to the mask `valid` whether it has one. A
  /// null is written as 0. Throws `Overflow` for a total that does not fit 64
  /// bits, and `InvalidArgument` for runs that were out of order.
  void finalize(size_t output, Argument sink, Output values,
                std::optional<Output> valid = std::nullopt) const;

  /// These live as long as the kernel.
  std::span<const Port> getArguments() const;
  std::span<const Port> getOutputs() const;

  /// Returns the K of the `output`th output, a fold, in a call with these
  /// arguments. None are needed if K is a constant.
  uint64_t getGroups(size_t output, List<Argument> arguments = {}) const;

  /// Returns the 64-bit words in one slot of the `output`th output, a fold. The
  /// least significant comes first. A scatter's slot is 1 bit.
  size_t getSlotWords(size_t output) const;

  /// Internal: a host can neither make nor see one.
  struct SEGFOLD_HIDDEN Impl;

private:
  explicit Kernel(std::shared_ptr<const Impl> impl) : impl(std::move(impl)) {}

  std::shared_ptr<const Impl> impl;
};

} // namespace segfold

#endif // SEGFOLD_KERNEL_H
