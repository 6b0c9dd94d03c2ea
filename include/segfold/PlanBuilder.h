// A typed builder for the text of raw plans.

#ifndef SEGFOLD_PLANBUILDER_H
#define SEGFOLD_PLANBUILDER_H

#include "segfold/Kernel.h"

#include <optional>
#include <string>
#include <string_view>

namespace segfold {

/// Writes one raw plan for `Engine::compile`. Each method adds the op of the
/// same name, and the dialect's reference says what it computes.
///
///     PlanBuilder plan;
///     auto key = plan.lane<uint32_t>("key");
///     auto value = plan.lane<int32_t>("value");
///     auto rows = plan.extent("rows");
///     plan.output(plan.group(PlanBuilder::Kind::Sum,
///                            {.by = plan.key(key, 64), .over = rows}, value));
///     Kernel kernel = engine.compile(plan.text());
///
/// A builder copies the names that it is given, which may hold any bytes. It
/// serves one thread at a time. Handles are plain values that own nothing.
///
/// A handle from another builder throws `InvalidArgument`, and adds nothing.
/// The dialect's own rules, such as what each kind folds, are checked by
/// `Engine::compile`, which throws `InvalidPlan`.
class SEGFOLD_EXPORT PlanBuilder {
  class Handle {
    friend class PlanBuilder;
    Handle(uint64_t builder, size_t index) : builder(builder), index(index) {}

    uint64_t builder;
    size_t index;
  };

  template <typename Tag>
  class Typed : Handle {
    friend class PlanBuilder;
    Typed(Handle handle) : Handle(handle) {}
  };

  template <typename T>
  struct LaneTag;
  struct NumberTag;
  struct RealTag;
  struct RowsTag;
  struct AddressTag;
  struct StateTag;

public:
  /// A value per row. `T` is a `LaneElement`, or `bool` for a mask.
  template <typename T>
  using Lane = Typed<LaneTag<T>>;
  using Mask = Lane<bool>;
  /// An `i64` that each call gives.
  using Number = Typed<NumberTag>;
  /// An `f64` that each call gives.
  using Real = Typed<RealTag>;
  /// The extent that each call gives.
  using Rows = Typed<RowsTag>;
  using Address = Typed<AddressTag>;
  /// A raw slot per group.
  using State = Typed<StateTag>;

  enum class Kind {
    Count,
    Sum,
    SumSym,
    Min,
    Max,
    Any,
    All,
    ArgMin,
    ArgMax,
    BitXor,
    BitAnd,
    BitOr,
    PowerSums,
    Moments,
    Scatter,
    Runs
  };
  enum class Predicate { Eq, Ne, Lt, Le, Gt, Ge };

  /// The rows that a fold takes, and their groups.
  struct Selection {
    std::optional<Address> by = std::nullopt;
    std::optional<Mask> where = std::nullopt;
    Rows over;
  };

  explicit PlanBuilder(std::string_view name = "plan");
  PlanBuilder(const PlanBuilder &) = delete;
  PlanBuilder &operator=(const PlanBuilder &) = delete;
  ~PlanBuilder();

  /// \name Arguments, in the order in which a call passes them
  /// The names appear in the messages of refused calls.
  /// @{
  template <LaneElement T>
  Lane<T> lane(std::string_view name) {
    return addArgument(name, typeOf<T>());
  }
  /// A lane whose values are `stride` bytes apart. See `Argument::field`.
  template <LaneElement T>
  Lane<T> field(std::string_view name, uint64_t stride) {
    return addField(name, typeOf<T>(), stride);
  }
  Mask mask(std::string_view name);
  Number number(std::string_view name);
  Real real(std::string_view name);
  Rows extent(std::string_view name);
  /// The slots of a fold of `kind` over lanes of `Ts`.
  template <typename... Ts>
  State state(std::string_view name, Kind kind) {
    return addState(name, kind, {typeOf<Ts>()...});
  }
  /// @}

  /// \name Lanes and masks
  /// @{
  template <typename T>
  Lane<T> constant(T value) {
    if constexpr (std::is_floating_point_v<T>)
      return addFloat(typeOf<T>(), value);
    else
      return addInteger(typeOf<T>(), static_cast<uint64_t>(value));
  }
  template <LaneElement T>
  Lane<T> splat(Number value) {
    return addOp("splat", {value}, typeOf<T>());
  }
  template <std::floating_point T>
    requires LaneElement<T>
  Lane<T> splat(Real value) {
    return addOp("splat", {value}, typeOf<T>());
  }
  Lane<uint64_t> rowNumber();
  template <typename T, std::integral I>
    requires LaneElement<I>
  Lane<T> gather(Lane<T> source, Lane<I> index) {
    return addGather(source, index);
  }

  template <LaneElement T>
  Lane<T> add(Lane<T> lhs, Lane<T> rhs) {
    return addOp("add", {lhs, rhs}, typeOf<T>());
  }
  template <LaneElement T>
  Lane<T> sub(Lane<T> lhs, Lane<T> rhs) {
    return addOp("sub", {lhs, rhs}, typeOf<T>());
  }
  template <LaneElement T>
  Lane<T> mul(Lane<T> lhs, Lane<T> rhs) {
    return addOp("mul", {lhs, rhs}, typeOf<T>());
  }
  template <LaneElement T>
  Lane<T> div(Lane<T> lhs, Lane<T> rhs) {
    return addOp("div", {lhs, rhs}, typeOf<T>());
  }
  template <LaneElement T>
  Lane<T> rem(Lane<T> lhs, Lane<T> rhs) {
    return addOp("rem", {lhs, rhs}, typeOf<T>());
  }
  template <std::integral T>
    requires LaneElement<T>
  Lane<T> shl(Lane<T> lhs, Lane<T> rhs) {
    return addOp("shl", {lhs, rhs}, typeOf<T>());
  }
  template <std::integral T>
    requires LaneElement<T>
  Lane<T> shr(Lane<T> lhs, Lane<T> rhs) {
    return addOp("shr", {lhs, rhs}, typeOf<T>());
  }

  /// `and`, `or`, `xor` and `not`, of masks or of integers.
  template <std::integral T>
  Lane<T> bitAnd(Lane<T> lhs, Lane<T> rhs) {
    return addOp("and", {lhs, rhs}, typeOf<T>());
  }
  template <std::integral T>
  Lane<T> bitOr(Lane<T> lhs, Lane<T> rhs) {
    return addOp("or", {lhs, rhs}, typeOf<T>());
  }
  template <std::integral T>
  Lane<T> bitXor(Lane<T> lhs, Lane<T> rhs) {
    return addOp("xor", {lhs, rhs}, typeOf<T>());
  }
  template <std::integral T>
  Lane<T> bitNot(Lane<T> input) {
    return addOp("not", {input}, typeOf<T>());
  }

  template <LaneElement T>
  Mask compare(Predicate predicate, Lane<T> lhs, Lane<T> rhs) {
    return addCompare(predicate, lhs, rhs);
  }
  template <typename T>
  Lane<T> select(Mask condition, Lane<T> ifTrue, Lane<T> ifFalse) {
    return addOp("select", {condition, ifTrue, ifFalse}, typeOf<T>());
  }
  template <LaneElement To, LaneElement From>
  Lane<To> cast(Lane<From> input) {
    return addConversion("cast", input, "to", typeOf<To>());
  }
  template <typename T>
  Mask isValid(Lane<T> input) {
    return addIsValid(input);
  }
  template <typename T>
  Lane<T> nullIf(Lane<T> input, Mask condition) {
    return addOp("null_if", {input, condition}, typeOf<T>());
  }
  /// @}

  /// \name Addresses
  /// @{
  /// The Lane address, `fold.lane`.
  template <std::integral T>
    requires LaneElement<T>
  Address key(Lane<T> keys, uint64_t groups) {
    return addKey(keys, std::to_string(groups));
  }
  template <std::integral T>
    requires LaneElement<T>
  Address key(Lane<T> keys, Number groups) {
    return addKey(keys, nameOf(groups));
  }
  template <std::integral T>
    requires LaneElement<T>
  Address via(Lane<T> index, Address foreign) {
    return addVia(index, foreign);
  }
  Address pair(Address hi, Address lo);
  Address pair(Address hi, Address lo, uint64_t groups);
  Address pair(Address hi, Address lo, Number groups);
  /// @}

  /// \name States
  /// @{
  template <typename... Ts>
  State group(Kind kind, const Selection &rows, Lane<Ts>... values) {
    return addGroup(kind, rows, {values...});
  }
  State merge(State lhs, State rhs);
  /// `T` is the type that the state's kind finalizes to.
  template <typename T>
  Lane<T> finalize(State state) {
    return addConversion("finalize", state, "->", typeOf<T>());
  }
  /// @}

  /// \name Outputs, in the order in which a call passes them
  /// @{
  void output(State state);
  void keep(Mask input, Rows over);
  template <LaneElement T>
  void map(Lane<T> input, Rows over) {
    addWrite("map", input, over);
  }
  /// @}

  /// Returns the plan so far. Equal calls give equal text, so a plan that is
  /// built again is found in the cache. Throws `InvalidPlan` with no output.
  std::string text() const;

private:
  using Handles = std::initializer_list<Handle>;

  template <typename T>
  static constexpr ValueType typeOf() {
    if constexpr (std::is_same_v<T, bool>)
      return ValueType::Mask;
    else
      return getValueType<T>();
  }

  Handle addArgument(std::string_view name, ValueType type);
  Handle addField(std::string_view name, ValueType type, uint64_t stride);
  Handle addState(std::string_view name, Kind kind,
                  std::initializer_list<ValueType> elements);
  Handle addInteger(ValueType type, uint64_t bits);
  Handle addFloat(ValueType type, double value);
  Handle addOp(std::string_view op, Handles operands, ValueType result);
  Handle addGather(Handle source, Handle index);
  Handle addCompare(Predicate predicate, Handle lhs, Handle rhs);
  Handle addConversion(std::string_view op, Handle input,
                       std::string_view arrow, ValueType result);
  Handle addIsValid(Handle input);
  Handle addKey(Handle keys, const std::string &groups);
  Handle addVia(Handle index, Handle foreign);
  Handle addGroup(Kind kind, const Selection &rows, Handles values);
  void addWrite(std::string_view op, Handle input, Handle over);
  std::string nameOf(Handle handle) const;

  struct SEGFOLD_HIDDEN Impl;
  std::unique_ptr<Impl> impl;
};

} // namespace segfold

#endif // SEGFOLD_PLANBUILDER_H
