// Tests the builder's text, its names and constants, and what it refuses.

#include "Support.h"

#include <bit>

using namespace segfold;
using namespace segfold::test;

template <typename Lhs, typename Rhs>
concept CanAdd =
    requires(PlanBuilder plan, Lhs lhs, Rhs rhs) { plan.add(lhs, rhs); };
template <typename T>
concept CanMerge = requires(PlanBuilder plan, T x) { plan.merge(x, x); };
template <typename T>
concept CanBeKey = requires(PlanBuilder plan, T x) { plan.key(x, 4); };

static_assert(CanAdd<PlanBuilder::Lane<int>, PlanBuilder::Lane<int>>);
static_assert(!CanAdd<PlanBuilder::Lane<int>, PlanBuilder::Lane<unsigned>>);
static_assert(!CanAdd<PlanBuilder::Mask, PlanBuilder::Mask>);
static_assert(CanMerge<PlanBuilder::State>);
static_assert(!CanMerge<PlanBuilder::Lane<int64_t>>);
static_assert(CanBeKey<PlanBuilder::Lane<int8_t>>);
static_assert(!CanBeKey<PlanBuilder::Lane<float>>);

TEST(PlanBuilderTest, WritesAPlan) {
  PlanBuilder plan("sales");
  auto key = plan.lane<uint32_t>("key");
  auto rows = plan.extent("rows");
  plan.output(plan.group(Kind::Count, {.by = plan.key(key, 64), .over = rows}));
  EXPECT_EQ(plan.text(),
            "fold.plan @\"sales\"(%0: !fold.lane<ui32> as \"key\", "
            "%1: !fold.extent as \"rows\") {\n"
            "  %2 = fold.lane %0 groups 64 : !fold.lane<ui32>\n"
            "  %3 = fold.group count by %2 over %1\n"
            "  fold.return %3 : !fold.state<count>\n"
            "}\n");
}

TEST(PlanBuilderTest, NamesStayText) {
  using namespace std::string_literals;
  for (const std::string &name :
       {""s, "a\", %x: i64 as \"b"s, "back\\"s, "two\nlines // {0}"s, "größe"s,
        "\x01\xFF"s, "llvm.trap"s, "nul\0byte"s}) {
    SCOPED_TRACE(name);
    PlanBuilder plan(name);
    auto value = plan.lane<int32_t>(name);
    plan.map(value, plan.extent(name));
    Kernel kernel = getEngine().compile(plan.text());

    std::vector<int32_t> values = {7}, mapped = {0};
    kernel.run({values, Extent{0, 1}}, {mapped});
    EXPECT_EQ(mapped, values);
    // A message is a C string, so it ends at a NUL.
    EXPECT_TRUE(refuses(
        ErrorCode::TypeMismatch,
        [&] { kernel.run({1, Extent{0, 1}}, {mapped}); },
        name.substr(0, name.find('\0'))));
  }
}

/// Checks that each constant comes back with the same bits.
template <typename T>
static void expectConstantsSurvive(const std::vector<T> &constants) {
  PlanBuilder plan;
  auto chosen = plan.constant(T{});
  for (size_t i = 0; i < constants.size(); ++i)
    chosen = plan.select(
        plan.compare(Predicate::Eq, plan.rowNumber(), plan.constant(i)),
        plan.constant(constants[i]), chosen);
  plan.map(chosen, plan.extent("rows"));
  std::vector<T> mapped(constants.size());
  getEngine().compile(plan.text()).run({Extent{0, mapped.size()}}, {mapped});

  using Bytes = std::array<char, sizeof(T)>;
  for (size_t i = 0; i < constants.size(); ++i)
    EXPECT_EQ(std::bit_cast<Bytes>(mapped[i]),
              std::bit_cast<Bytes>(constants[i]))
        << +constants[i];
}

template <typename T>
static void expectFloatsSurvive() {
  using Limits = std::numeric_limits<T>;
  expectConstantsSurvive<T>({0, -T{0}, 3, T(0.1), T(-1e22), Limits::max(),
                             Limits::min(), -Limits::denorm_min(),
                             Limits::infinity(), -Limits::infinity(),
                             Limits::quiet_NaN()});
}

TEST(PlanBuilderTest, ConstantsAreExact) {
  expectConstantsSurvive<int8_t>({-128, -1, 127});
  expectConstantsSurvive<uint8_t>({0, 255});
  expectConstantsSurvive<int64_t>({kLeast<int64_t>, -1, kGreatest<int64_t>});
  expectConstantsSurvive<uint64_t>({1ULL << 63, kGreatest<uint64_t>});
  expectFloatsSurvive<float>();
  expectFloatsSurvive<double>();
}

TEST(PlanBuilderTest, RefusesAnotherBuildersHandlesAndAddsNothing) {
  PlanBuilder plan, other;
  auto value = plan.lane<int32_t>("value");
  auto rows = plan.extent("rows");
  auto by = plan.key(value, 4);
  plan.map(value, rows);
  auto foreignValue = other.lane<int32_t>("value");
  auto foreignRows = other.extent("rows");
  auto foreignNumber = other.number("groups");
  auto foreignBy = other.key(foreignValue, 4);
  auto foreignState = other.group(Kind::Count, {.over = foreignRows});

  std::string before = plan.text();
  for (const auto &call : std::vector<std::function<void()>>{
           [&] { plan.add(value, foreignValue); },
           [&] { plan.compare(Predicate::Lt, value, foreignValue); },
           [&] { plan.gather(value, foreignValue); },
           [&] { plan.key(value, foreignNumber); },
           [&] { plan.pair(by, foreignBy); },
           [&] { plan.group(Kind::Count, {.by = foreignBy, .over = rows}); },
           [&] { plan.finalize<int64_t>(foreignState); },
           [&] { plan.output(foreignState); },
           [&] { plan.map(value, foreignRows); },
       })
    EXPECT_TRUE(refuses(ErrorCode::InvalidArgument, call, "another builder"));
  EXPECT_EQ(plan.text(), before);
}

TEST(PlanBuilderTest, RefusesAHandleFromAnEarlierBuilderAtTheSameAddress) {
  std::optional<PlanBuilder> plan(std::in_place);
  auto stale = plan->mask("keep");
  plan.emplace().mask("keep");
  EXPECT_TRUE(
      refuses(ErrorCode::InvalidArgument, [&] { plan->bitNot(stale); }));
}

TEST(PlanBuilderTest, RefusesAPlanWithNoOutput) {
  EXPECT_TRUE(
      refuses(ErrorCode::InvalidPlan, [] { PlanBuilder().text(); }, "output"));
}

TEST(PlanBuilderTest, LeavesTheDialectsRulesToTheEngine) {
  PlanBuilder plan;
  auto value = plan.lane<int32_t>("value");
  plan.output(plan.group(Kind::Any, {.over = plan.extent("rows")}, value));
  EXPECT_TRUE(refuses(
      ErrorCode::InvalidPlan, [&] { getEngine().compile(plan.text()); },
      "a Boolean"));
}
