// Tests that each refusal of a raw call has its code, and writes nothing.

#include "Mapping.h"
#include "Support.h"

using namespace segfold;
using namespace segfold::test;

using enum ErrorCode;

namespace {
enum : size_t { kKeep, kKey, kValue, kGroups, kRows };
enum : size_t { kSums, kWide, kTotal, kKept, kMapped };

/// A valid call, which each test spoils in one way.
class PreflightTest : public testing::Test {
protected:
  static Kernel compile() {
    PlanBuilder plan;
    auto where = plan.mask("keep");
    auto key = plan.lane<uint32_t>("key");
    auto value = plan.lane<int32_t>("unit price");
    auto by = plan.key(key, plan.number("groups"));
    auto rows = plan.extent("rows");
    plan.output(plan.group(Kind::SumSym, {by, where, rows}, value));
    plan.output(
        plan.group(Kind::Min, {by, where, rows}, plan.cast<int64_t>(value)));
    plan.output(plan.group(Kind::Count, {.over = rows}));
    plan.keep(where, rows);
    plan.map(value, rows);
    return getEngine().compile(plan.text());
  }

  auto snapshot() const {
    return std::tuple(sums, wide, total, kept.words, mapped, value, part);
  }

  testing::AssertionResult refusesCleanly(ErrorCode code,
                                          const std::function<void()> &call,
                                          std::string_view text = "") {
    auto before = snapshot();
    testing::AssertionResult result = refuses(code, call, text);
    if (result && snapshot() != before)
      return testing::AssertionFailure() << "the refused call wrote something";
    return result;
  }

  /// Whether `run` and `accumulate` both refuse the call as it now stands.
  testing::AssertionResult refusesCall(ErrorCode code,
                                       std::string_view text = "") {
    testing::AssertionResult result =
        refusesCleanly(code, [&] { kernel.run(arguments, outputs); }, text);
    if (!result)
      return result;
    return refusesCleanly(
        code, [&] { kernel.accumulate(arguments, outputs); }, text);
  }

  testing::AssertionResult refusesArgument(ErrorCode code, size_t index,
                                           Argument argument,
                                           std::string_view text = "") {
    std::swap(arguments[index], argument);
    testing::AssertionResult result = refusesCall(code, text);
    arguments[index] = argument;
    return result;
  }

  testing::AssertionResult refusesOutput(ErrorCode code, size_t index,
                                         Output output) {
    std::swap(outputs[index], output);
    testing::AssertionResult result = refusesCall(code);
    outputs[index] = output;
    return result;
  }

  testing::AssertionResult refusesMerge(ErrorCode code, size_t output,
                                        Output into, Argument from) {
    return refusesCleanly(code, [&] { kernel.merge(output, into, from); });
  }

  testing::AssertionResult refusesMap(ErrorCode code,
                                      const std::vector<uint32_t> &map) {
    return refusesCleanly(code, [&] { kernel.merge(kSums, sums, part, map); });
  }

  testing::AssertionResult refusesSeed(ErrorCode code, size_t output,
                                       Output sink) {
    return refusesCleanly(code, [&] { kernel.seed(output, sink); });
  }

  Kernel kernel = compile();
  Random random{3};
  Bits keep{100, 0.5, random}, kept{100};
  std::vector<uint32_t> key = draw<uint32_t>(100, 0, 3, random);
  std::vector<int32_t> value = draw<int32_t>(100, 1, 9, random);
  std::vector<int32_t> mapped = std::vector<int32_t>(100, -1);
  Slots sums = garbage(4), wide = garbage(8), total = garbage(1);
  Slots part = {1, 2, 3, 4};
  std::vector<Argument> arguments = {keep.in(), key, value, 4, Extent{0, 100}};
  std::vector<Output> outputs = {sums, wide, total, kept.out(), mapped};
};
} // namespace

static void *misalign(void *pointer) {
  return static_cast<char *>(pointer) + 1;
}

TEST_F(PreflightTest, TheUnspoiledCallRuns) {
  kernel.run(arguments, outputs);
  EXPECT_EQ(total, Slots{100});
  EXPECT_EQ(kept, keep);
  EXPECT_EQ(mapped, value);
}

TEST_F(PreflightTest, WrongCountOfArguments) {
  arguments.emplace_back(1);
  EXPECT_TRUE(refusesCall(InvalidArgument));
  arguments.erase(arguments.end() - 2, arguments.end());
  EXPECT_TRUE(refusesCall(InvalidArgument));
}

TEST_F(PreflightTest, WrongCountOfOutputs) {
  outputs.emplace_back(part);
  EXPECT_TRUE(refusesCall(InvalidArgument));
  outputs.erase(outputs.end() - 2, outputs.end());
  EXPECT_TRUE(refusesCall(InvalidArgument));
}

TEST_F(PreflightTest, GroupsOutOfRange) {
  for (int64_t groups : {0L, -1L, (1L << 32) + 1, kLeast<int64_t>})
    EXPECT_TRUE(refusesArgument(InvalidArgument, kGroups, groups)) << groups;
}

TEST_F(PreflightTest, ProductOfGroupsOutOfRange) {
  PlanBuilder plan;
  auto keys = plan.lane<uint32_t>("key");
  auto hi = plan.key(keys, plan.number("hi"));
  auto lo = plan.key(keys, plan.number("lo"));
  plan.output(plan.group(
      Kind::Count, {.by = plan.pair(hi, lo), .over = plan.extent("rows")}));
  kernel = getEngine().compile(plan.text());
  outputs = {sums};
  // The last two products are 0 and 4 in 64 bits.
  for (auto [high, low] : {std::pair{1L << 16, (1L << 16) + 1},
                           {1L << 32, 1L << 32},
                           {-2L, -2L}}) {
    arguments = {key, high, low, Extent{0, 100}};
    EXPECT_TRUE(refusesCall(InvalidArgument)) << high << " * " << low;
  }
}

TEST_F(PreflightTest, NullPointers) {
  EXPECT_TRUE(refusesArgument(InvalidArgument, kValue,
                              {ValueType::SI32, nullptr, 100}, "unit price"));
  EXPECT_TRUE(
      refusesArgument(InvalidArgument, kKeep, Argument::mask(nullptr, 100)));
  EXPECT_TRUE(
      refusesOutput(InvalidArgument, kWide, {ValueType::SI64, nullptr, 8}));
  EXPECT_TRUE(
      refusesOutput(InvalidArgument, kMapped, {ValueType::SI32, nullptr, 100}));
  EXPECT_TRUE(
      refusesSeed(InvalidArgument, kSums, {ValueType::SI64, nullptr, 4}));
  EXPECT_TRUE(refusesMerge(InvalidArgument, kSums, sums,
                           {ValueType::SI64, nullptr, 4}));
}

TEST_F(PreflightTest, MisalignedPointers) {
  Slots room(200);
  void *odd = misalign(room.data());
  EXPECT_TRUE(
      refusesArgument(InvalidArgument, kValue, {ValueType::SI32, odd, 100}));
  EXPECT_TRUE(
      refusesArgument(InvalidArgument, kKeep, {ValueType::Mask, odd, 100}));
  EXPECT_TRUE(refusesOutput(InvalidArgument, kWide, {ValueType::SI64, odd, 8}));
  EXPECT_TRUE(
      refusesOutput(InvalidArgument, kKept, {ValueType::Mask, odd, 100}));
  EXPECT_TRUE(refusesSeed(InvalidArgument, kSums, {ValueType::SI64, odd, 4}));
  EXPECT_TRUE(
      refusesMerge(InvalidArgument, kSums, {ValueType::SI64, odd, 4}, part));
  EXPECT_EQ(room, Slots(200));
}

TEST_F(PreflightTest, OverlappingBuffers) {
  EXPECT_TRUE(refusesOutput(InvalidArgument, kMapped, value));
  EXPECT_TRUE(refusesOutput(InvalidArgument, kSums, std::span(wide).last(4)));
  EXPECT_TRUE(refusesOutput(InvalidArgument, kTotal, std::span(sums).last(1)));
  EXPECT_TRUE(refusesArgument(InvalidArgument, kKeep, kept.in()));
  EXPECT_TRUE(refusesMerge(InvalidArgument, kSums, sums, sums));
  EXPECT_TRUE(refusesMerge(InvalidArgument, kSums, std::span(wide).first(4),
                           std::span(wide).subspan(3, 4)));
}

TEST_F(PreflightTest, AdjacentBuffersDoNotOverlap) {
  Slots both = {1, 2, 30, 40};
  kernel.merge(kSums, std::span(both).first(2), std::span(both).last(2));
  EXPECT_EQ(both, (Slots{31, 42, 30, 40}));
}

TEST_F(PreflightTest, WrongTypes) {
  std::vector<double> floats(4);
  EXPECT_TRUE(refusesArgument(TypeMismatch, kValue, key, "unit price"));
  EXPECT_TRUE(refusesArgument(TypeMismatch, kKeep, keep.words));
  EXPECT_TRUE(refusesArgument(TypeMismatch, kGroups, Extent{0, 4}));
  EXPECT_TRUE(refusesArgument(TypeMismatch, kRows, 100));
  EXPECT_TRUE(refusesOutput(TypeMismatch, kSums, floats));
  EXPECT_TRUE(refusesOutput(TypeMismatch, kKept, kept.words));
  EXPECT_TRUE(refusesOutput(TypeMismatch, kMapped,
                            {ValueType::F32, mapped.data(), 100}));
  EXPECT_TRUE(refusesSeed(TypeMismatch, kSums, floats));
  EXPECT_TRUE(refusesMerge(TypeMismatch, kSums, sums, floats));
  EXPECT_TRUE(refusesMerge(TypeMismatch, kSums, floats, part));
  EXPECT_EQ(floats, std::vector<double>(4));
}

TEST_F(PreflightTest, ExtentsOutOfRange) {
  for (Extent rows : {Extent{51, 50}, Extent{0, 101}, Extent{101, 101},
                      Extent{0, ~0ULL}, Extent{~0ULL, 0}})
    EXPECT_TRUE(refusesArgument(ExtentOutOfRange, kRows, rows))
        << describe(rows);
}

TEST_F(PreflightTest, ExtentPastAWrittenOutput) {
  PlanBuilder plan;
  auto rows = plan.extent("rows");
  plan.keep(plan.constant(false), rows);
  plan.map(plan.constant(7), rows);
  kernel = getEngine().compile(plan.text());
  arguments = {Extent{0, 101}};
  outputs = {kept.out(), mapped};
  EXPECT_TRUE(refusesCall(ExtentOutOfRange));
}

TEST_F(PreflightTest, RowLanesOfUnequalLength) {
  arguments[kRows] = Extent{0, 50};
  EXPECT_TRUE(refusesArgument(LengthMismatch, kKey, std::span(key).first(99)));
  EXPECT_TRUE(refusesArgument(LengthMismatch, kKeep,
                              Argument::mask(keep.words.data(), 99)));
  EXPECT_TRUE(
      refusesOutput(LengthMismatch, kMapped, std::span(mapped).first(99)));
  EXPECT_TRUE(refusesOutput(LengthMismatch, kKept,
                            Output::mask(kept.words.data(), 99)));
}

TEST_F(PreflightTest, SinksOfTheWrongLength) {
  EXPECT_TRUE(refusesArgument(LengthMismatch, kGroups, 3));
  EXPECT_TRUE(refusesArgument(LengthMismatch, kGroups, 5));
  EXPECT_TRUE(refusesOutput(LengthMismatch, kWide, std::span(wide).first(4)));
  EXPECT_TRUE(refusesOutput(LengthMismatch, kTotal, part));
  EXPECT_TRUE(refusesSeed(LengthMismatch, kWide, std::span(wide).first(7)));
}

TEST_F(PreflightTest, MergedSinksOfUnequalLength) {
  EXPECT_TRUE(
      refusesMerge(LengthMismatch, kSums, sums, std::span(part).first(3)));
  EXPECT_TRUE(
      refusesMerge(LengthMismatch, kSums, std::span(sums).first(3), part));
  EXPECT_TRUE(refusesMerge(LengthMismatch, kWide, std::span(wide).first(3),
                           std::span(part).first(3)));
  EXPECT_TRUE(refusesMap(LengthMismatch, {0, 1, 2}));
}

TEST_F(PreflightTest, StateArgumentOfTheWrongLength) {
  PlanBuilder plan;
  auto earlier = plan.state("earlier", Kind::Count);
  auto by = plan.key(plan.lane<uint32_t>("key"), 4);
  plan.output(
      plan.merge(earlier, plan.group(Kind::Count,
                                     {.by = by, .over = plan.extent("rows")})));
  kernel = getEngine().compile(plan.text());
  arguments = {std::span(part).first(3), key, Extent{0, 100}};
  outputs = {sums};
  EXPECT_TRUE(refusesCall(LengthMismatch));
}

TEST_F(PreflightTest, MapEntryOutsideTheSink) {
  EXPECT_TRUE(refusesMap(InvalidArgument, {0, 1, 2, 4}));
  EXPECT_TRUE(refusesMap(InvalidArgument, {0, 1, 2, ~0U}));
}

TEST_F(PreflightTest, OutputsThatHaveNoMerge) {
  Slots one = {1};
  EXPECT_TRUE(refusesMerge(ExtentUnsupported, kTotal, total, one));
  EXPECT_TRUE(refusesMerge(ExtentUnsupported, kKept, kept.out(), keep.in()));
  EXPECT_TRUE(refusesMerge(ExtentUnsupported, kMapped, mapped, value));
  EXPECT_TRUE(refusesSeed(ExtentUnsupported, kKept, kept.out()));
  EXPECT_TRUE(refusesSeed(ExtentUnsupported, kMapped, mapped));
}

TEST_F(PreflightTest, NoSuchOutput) {
  EXPECT_TRUE(refusesSeed(InvalidArgument, 5, sums));
  EXPECT_TRUE(refusesMerge(InvalidArgument, 5, sums, part));
  EXPECT_TRUE(refuses(InvalidArgument, [&] { kernel.getSlotWords(5); }));
}

TEST_F(PreflightTest, ExtentLongerThanTheRowBound) {
  constexpr uint64_t kBound = uint64_t{1} << 32, kLength = kBound + 9;
  Mapping zeros(kLength * sizeof(int32_t), PROT_READ);
  for (auto [kind, tooMany] :
       {std::pair{Kind::SumSym, kBound}, {Kind::Sum, kBound + 1}}) {
    SCOPED_TRACE(describe(kind));
    PlanBuilder plan;
    auto values = plan.lane<int32_t>("value");
    plan.output(plan.group(kind, {.over = plan.extent("rows")}, values));
    kernel = getEngine().compile(plan.text());
    arguments = {zeros.first<int32_t>(kLength), Extent{5, 5 + tooMany}};
    outputs = {total};
    EXPECT_TRUE(refusesCall(RowBound));

    // The bound is on the extent's length, and not on where it lies.
    kernel.run({arguments[0], Extent{kBound - 9, kLength}}, {total});
    EXPECT_EQ(total, Slots{0});
    total = garbage(1);
  }
}
