// Tests each lane op and cast on extreme values: written, folded and filtering.

#include "Oracle.h"

#include <algorithm>
#include <cmath>
#include <cstring>

using namespace segfold;
using namespace segfold::test;

template <typename T>
using Lane = PlanBuilder::Lane<T>;

//===----------------------------------------------------------------------===//
// What each op means
//===----------------------------------------------------------------------===//

/// NaN equals itself and is above every number.
template <typename T>
static int order(T a, T b) {
  if (std::isnan(a) || std::isnan(b))
    return std::isnan(a) - std::isnan(b);
  return (a > b) - (a < b);
}

template <typename T>
static bool isIdentical(T a, T b) {
  return order(a, b) == 0 &&
         (std::isnan(a) || std::signbit(a) == std::signbit(b));
}

/// Applies `op` to floats as they are, and to integers exactly before wrapping.
template <typename T, typename Op>
static T wrap(T a, T b, Op op) {
  if constexpr (std::is_floating_point_v<T>)
    return op(a, b);
  else
    return static_cast<T>(op(static_cast<unsigned __int128>(a),
                             static_cast<unsigned __int128>(b)));
}

template <typename T>
static T divide(T a, T b) {
  if constexpr (std::is_floating_point_v<T>)
    return a / b;
  else
    return static_cast<T>(b == 0 ? 0 : Wide{a} / b);
}

template <typename T>
static T getRemainder(T a, T b) {
  if constexpr (std::is_floating_point_v<T>)
    return std::fmod(a, b);
  else
    return static_cast<T>(b == 0 ? 0 : Wide{a} % b);
}

template <typename To, typename From>
static To convert(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    double rounded = std::nearbyint(value);
    bool fits = std::abs(rounded) < 0x1p100 &&
                static_cast<Wide>(rounded) >= kLeast<To> &&
                static_cast<Wide>(rounded) <= kGreatest<To>;
    return fits ? static_cast<To>(rounded) : To{0};
  } else {
    return static_cast<To>(value);
  }
}

template <typename T>
static std::vector<T> getExtremes() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = {0, 1, 2, 7, kLeast<T>, kGreatest<T>, T(-1), T(-7)};
  if constexpr (std::is_floating_point_v<T>)
    values.insert(values.end(), {-T{0}, T(0.1), Limits::denorm_min(),
                                 Limits::infinity(), -Limits::infinity(),
                                 Limits::quiet_NaN(), -Limits::quiet_NaN()});
  else
    values.insert(values.end(),
                  {kLeast<T> + 1, kGreatest<T> - 1, kGreatest<T> / 2 + 1,
                   8 * sizeof(T) - 1, 8 * sizeof(T), 8 * sizeof(T) + 1});
  return values;
}

/// Adds the values at which a cast rounds, or just fits or fails to.
template <typename T>
static std::vector<T> getCastInputs() {
  std::vector<T> values = getExtremes<T>();
  for (int bits : {0, 1, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64})
    for (int sign : {1, -1}) {
      Wide power = sign * (Wide{1} << bits);
      auto edge = static_cast<T>(power);
      values.insert(values.end(), {edge, static_cast<T>(power - 1),
                                   static_cast<T>(power + 1)});
      if constexpr (std::is_floating_point_v<T>)
        values.insert(values.end(),
                      {edge - T(0.5), edge + T(0.5), std::nextafter(edge, T{0}),
                       std::nextafter(edge, 2 * edge)});
    }
  return values;
}

//===----------------------------------------------------------------------===//
// Running many ops in one plan
//===----------------------------------------------------------------------===//

namespace {
/// Expressions of type `T` over input lanes of equal length. An argument picks
/// among them, since a kernel for each would take minutes to compile.
template <typename T>
class Cases {
public:
  template <typename U>
  Lane<U> addInput(const std::vector<U> &values) {
    Input &input = inputs.emplace_back(getValueType<U>(), sizeof(U));
    input.bytes.resize(values.size() * sizeof(U));
    std::memcpy(input.bytes.data(), values.data(), input.bytes.size());
    return plan.lane<U>("input");
  }

  void add(std::string name, Lane<T> result, std::vector<T> expected) {
    auto index = plan.constant(static_cast<uint8_t>(cases.size()));
    chosen = plan.select(
        plan.compare(Predicate::Eq, plan.splat<uint8_t>(which), index), result,
        chosen);
    cases.push_back({std::move(name), std::move(expected)});
  }

  void check();

  PlanBuilder plan;

private:
  static constexpr size_t kGroups = 4, kRows = 192;

  struct Input {
    ValueType type;
    size_t width;
    std::vector<char> bytes;
  };
  struct Case {
    std::string name;
    std::vector<T> expected;
  };

  void checkWindow(const Kernel &kernel, size_t index, size_t first,
                   Extent rows);

  PlanBuilder::Number which = plan.number("which");
  Lane<T> chosen = plan.constant(T{});
  std::vector<Input> inputs;
  std::vector<Case> cases;
};
} // namespace

template <typename T>
void Cases<T>::check() {
  auto by = plan.key(plan.lane<uint8_t>("key"), kGroups);
  auto guess = plan.lane<T>("guess");
  auto rows = plan.extent("rows");
  plan.map(chosen, rows);
  plan.output(plan.group(Kind::Max, {.by = by, .over = rows}, chosen));
  plan.output(plan.group(
      Kind::Count, {by, plan.compare(Predicate::Eq, chosen, guess), rows}));

  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    for (size_t index = 0; index < cases.size(); ++index)
      for (size_t first = 0; first < cases[index].expected.size();
           first += kGroups)
        // Whole words take a kernel's dense path, and few rows its sparse one.
        for (Extent extent : {Extent{0, kRows}, Extent{65, 65 + kGroups}})
          ASSERT_NO_FATAL_FAILURE(checkWindow(kernel, index, first, extent));
  });
}

/// Gives each group many copies of one input row, so its slot shows the result.
template <typename T>
void Cases<T>::checkWindow(const Kernel &kernel, size_t index, size_t first,
                           Extent rows) {
  const auto &[name, expected] = cases[index];
  auto sourceOf = [&](size_t row) {
    return (first + row % kGroups) % expected.size();
  };
  auto repeat = [&](const void *values, size_t width) {
    std::vector<char> bytes(kRows * width);
    for (size_t row = 0; row < kGroups; ++row)
      std::memcpy(&bytes[row * width],
                  static_cast<const char *>(values) + sourceOf(row) * width,
                  width);
    for (size_t done = kGroups * width; done < bytes.size(); done *= 2)
      std::memcpy(&bytes[done], bytes.data(),
                  std::min(done, bytes.size() - done));
    return bytes;
  };
  std::vector<std::vector<char>> lanes;
  std::vector<Argument> arguments = {index};
  for (const Input &input : inputs)
    arguments.emplace_back(
        input.type,
        lanes.emplace_back(repeat(input.bytes.data(), input.width)).data(),
        kRows);

  // Every fifth guess is wrong, so the filter has to reject rows too.
  std::array<uint8_t, kRows> keys{};
  std::array<T, kRows> guesses{}, mapped{};
  Slots matches(kGroups), counts = garbage(kGroups);
  for (size_t row = rows.lo; row < rows.hi; ++row) {
    T result = expected[sourceOf(row)];
    keys[row] = row % kGroups;
    guesses[row] = row % 5 ? result : T(result == 0);
    matches[row % kGroups] += row % 5 != 0;
  }
  arguments.insert(arguments.end(), {keys, guesses, rows});
  Slots maxima = garbage(kGroups * kernel.getSlotWords(1));
  kernel.run(arguments, {mapped, maxima, counts});

  auto folded = finalize<T, T>(Kind::Max, maxima, kGroups);
  for (size_t row : {rows.lo, rows.lo + 1, rows.hi - 2, rows.hi - 1}) {
    T result = expected[sourceOf(row)];
    std::optional<T> greatest = folded[row % kGroups];
    ASSERT_TRUE(isIdentical(mapped[row], result) && greatest &&
                order(*greatest, result) == 0 && counts == matches)
        << name << " of input row " << sourceOf(row) << " over "
        << describe(rows) << ": expected " << +result << ", wrote "
        << +mapped[row] << ", folded " << testing::PrintToString(greatest)
        << ", matched " << testing::PrintToString(counts) << " of "
        << testing::PrintToString(matches);
  }
}

//===----------------------------------------------------------------------===//
// Tests
//===----------------------------------------------------------------------===//

template <typename... Ts>
struct TypeList {
  using Types = testing::Types<Ts...>;
  static void forEach(auto body) { (body(Ts{}), ...); }
};
using Elements = TypeList<int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t,
                          uint32_t, uint64_t, float, double>;

template <typename T>
class LaneOpTest : public testing::Test {};
TYPED_TEST_SUITE(LaneOpTest, Elements::Types);

TYPED_TEST(LaneOpTest, OpsOnEveryPairOfExtremes) {
  using T = TypeParam;
  std::vector<T> as, bs;
  for (T a : getExtremes<T>())
    for (T b : getExtremes<T>()) {
      as.push_back(a);
      bs.push_back(b);
    }
  Cases<T> cases;
  PlanBuilder &plan = cases.plan;
  Lane<T> x = cases.addInput(as), y = cases.addInput(bs);
  auto add = [&](const std::string &name, Lane<T> result,
                 const std::function<T(T, T)> &meaning) {
    std::vector<T> expected(as.size());
    std::ranges::transform(as, bs, expected.begin(), meaning);
    cases.add(name, result, expected);
  };

  add("add", plan.add(x, y), [](T a, T b) { return wrap(a, b, std::plus()); });
  add("sub", plan.sub(x, y), [](T a, T b) { return wrap(a, b, std::minus()); });
  add("mul", plan.mul(x, y),
      [](T a, T b) { return wrap(a, b, std::multiplies()); });
  add("div", plan.div(x, y), divide<T>);
  add("rem", plan.rem(x, y), getRemainder<T>);
  add("select", plan.select(plan.compare(Predicate::Lt, x, y), x, y),
      [](T a, T b) { return order(a, b) < 0 ? a : b; });
  if constexpr (std::is_integral_v<T>) {
    constexpr unsigned kAmounts = 8 * sizeof(T) - 1;
    add("shl", plan.shl(x, y),
        [](T a, T b) { return T(Wide{a} << (b & kAmounts)); });
    add("shr", plan.shr(x, y), [](T a, T b) { return T(a >> (b & kAmounts)); });
    add("and", plan.bitAnd(x, y), std::bit_and<T>());
    add("or", plan.bitOr(x, y), std::bit_or<T>());
    add("xor", plan.bitXor(x, y), std::bit_xor<T>());
    add("not", plan.bitNot(x), [](T a, T) { return T(~a); });
  }
  for (size_t i = 0; i < 6; ++i)
    add("comparison " + std::to_string(i),
        plan.select(plan.compare(static_cast<Predicate>(i), x, y),
                    plan.constant(T{1}), plan.constant(T{0})),
        [i](T a, T b) {
          int sign = order(a, b);
          return T(std::array{sign == 0, sign != 0, (sign < 0), sign <= 0,
                              (sign > 0), sign >= 0}[i]);
        });
  cases.check();
}

TYPED_TEST(LaneOpTest, CastsFromEveryType) {
  using To = TypeParam;
  Cases<To> cases;
  size_t rows = getCastInputs<double>().size();
  Elements::forEach([&]<typename From>(From) {
    std::vector<From> values = getCastInputs<From>();
    std::vector<To> expected(values.size());
    std::ranges::transform(values, expected.begin(), convert<To, From>);
    values.resize(rows);
    cases.add("cast from " + testing::PrintToString(getValueType<From>()),
              cases.plan.template cast<To>(cases.addInput(values)), expected);
  });
  cases.check();
}

TYPED_TEST(LaneOpTest, SplatConvertsAsACastDoes) {
  using T = TypeParam;
  PlanBuilder plan;
  auto number = plan.number("number");
  plan.map(plan.splat<T>(number), plan.extent("rows"));
  Kernel kernel = getEngine().compile(plan.text());
  for (int64_t value : getCastInputs<int64_t>()) {
    std::vector<T> mapped(70);
    kernel.run({value, Extent{0, 70}}, {mapped});
    ASSERT_EQ(mapped, std::vector<T>(70, convert<T>(value))) << value;
  }
}

TEST(RowNumberTest, IsAbsoluteAlsoPast32Bits) {
  PlanBuilder plan;
  auto row = plan.rowNumber();
  auto by = plan.key(plan.rem(row, plan.constant<uint64_t>(3)), 3);
  auto where = plan.compare(Predicate::Ne, plan.cast<uint8_t>(row),
                            plan.constant<uint8_t>(77));
  plan.output(plan.group(Kind::Sum, {by, where, plan.extent("rows")}, row));
  auto read = [](uint64_t i) {
    return i % 256 != 77 ? std::optional(Row{i % 3, i}) : std::nullopt;
  };
  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    for (uint64_t lo : {0ULL, 61ULL, (1ULL << 32) - 100, 1ULL << 61})
      for (Extent rows : {Extent{lo, lo + 2}, Extent{lo, lo + 1'000}})
        EXPECT_EQ(runSinks(kernel, {rows}, {6})[0],
                  foldRows(Kind::Sum, 3, rows, read, 2))
            << describe(rows);
  });
}
