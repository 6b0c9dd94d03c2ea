// Tests what a kernel tells of itself, and the calls that finish its sinks.

#include "Support.h"

#include <cmath>

using namespace segfold;
using namespace segfold::test;

TEST(KernelTest, TellsItsSignatureAndK) {
  PlanBuilder plan;
  auto key = plan.field<uint8_t>("key", 3);
  auto far = plan.lane<int16_t>("far");
  auto earlier = plan.state<int64_t>("earlier", Kind::Min);
  auto groups = plan.number("groups");
  auto floor = plan.splat<float>(plan.real("floor"));
  auto rows = plan.extent("rows");
  auto by = plan.pair(plan.key(key, 4), plan.via(key, plan.key(far, groups)));
  plan.output(plan.group(Kind::Scatter, {.by = by, .over = rows}));
  plan.output(plan.group(Kind::Moments, {.over = rows}, floor));
  plan.output(earlier);
  plan.map(floor, rows);
  Kernel kernel = getEngine().compile(plan.text());

  using enum ValueType;
  using Row = std::tuple<std::string, ValueType, uint64_t, size_t, bool,
                         std::optional<ValueType>>;
  auto list = [](std::span<const Port> ports) {
    std::vector<Row> all;
    for (const Port &p : ports)
      all.emplace_back(p.name, p.type, p.stride, p.slotWords, p.isByRow,
                       p.finalType);
    return all;
  };
  EXPECT_EQ(list(kernel.getArguments()),
            (std::vector<Row>{
                {"key", UI8, 3, 0, true, {}},
                {"far", SI16, 0, 0, false, {}},
                {"earlier", SI64, 0, 2, false, {}},
                {"groups", Number, 0, 0, false, {}},
                {"floor", Real, 0, 0, false, {}},
                {"rows", segfold::ValueType::Extent, 0, 0, false, {}}}));
  EXPECT_EQ(list(kernel.getOutputs()),
            (std::vector<Row>{{"scatter", Mask, 0, 1, false, Mask},
                              {"moments", SI64, 0, 4, false, {}},
                              {"min", SI64, 0, 2, false, SI64},
                              {"map", F32, 0, 0, true, {}}}));

  Argument keys(UI8, nullptr, 0);
  keys.stride = 3;
  Slots state(10);
  std::vector<Argument> arguments = {keys, {SI16, nullptr, 0}, state, 7,
                                     0.5,  segfold::Extent()};
  EXPECT_EQ(kernel.getGroups(0, arguments), 28U);
  EXPECT_EQ(kernel.getGroups(1), 1U);
  EXPECT_EQ(kernel.getGroups(2, arguments), 5U);
  EXPECT_TRUE(refuses(
      ErrorCode::InvalidArgument, [&] { kernel.getGroups(0); }, "6 arguments"));
  EXPECT_TRUE(refuses(ErrorCode::ExtentUnsupported,
                      [&] { kernel.getGroups(3, arguments); }));
  arguments[3] = 0;
  EXPECT_TRUE(refuses(
      ErrorCode::InvalidArgument, [&] { kernel.getGroups(0, arguments); },
      "'groups' is 0"));
  arguments[0].stride = 0;
  EXPECT_TRUE(refuses(
      ErrorCode::TypeMismatch, [&] { kernel.getGroups(0, arguments); },
      "expected a stride of 3 bytes for argument 'key', got no stride"));
  Slots moments(4);
  EXPECT_TRUE(refuses(
      ErrorCode::Unsupported, [&] { kernel.finalize(1, moments, state); },
      "moments"));
}

TEST(KernelTest, TakesRealNumbers) {
  PlanBuilder plan;
  auto wide = plan.real("x");
  auto rows = plan.extent("rows");
  plan.map(plan.splat<double>(wide), rows);
  plan.map(plan.splat<float>(wide), rows);
  forEachCpu([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    std::vector<double> doubles(70);
    std::vector<float> floats(70);
    kernel.run({0.1, Extent{0, 70}}, {doubles, floats});
    EXPECT_EQ(doubles, std::vector(70, 0.1));
    EXPECT_EQ(floats, std::vector(70, 0.1F));
    EXPECT_TRUE(refuses(
        ErrorCode::TypeMismatch,
        [&] { kernel.run({1, Extent{0, 1}}, {doubles, floats}); },
        "a floating-point number"));
  });
}

/// `Kernel::finalize` must give what a plan's `fold.finalize` does.
template <typename Result, typename... Ts>
static void expectFinalized(Kind kind, const std::vector<Ts> &...columns) {
  constexpr size_t kGroups = 70;
  PlanBuilder plan;
  auto by = plan.key(plan.lane<uint8_t>("key"), kGroups);
  auto rows = plan.extent("rows");
  std::tuple lanes{plan.lane<Ts>("value")...};
  plan.output(std::apply(
      [&](auto... all) {
        return plan.group(kind, {.by = by, .over = rows}, all...);
      },
      lanes));
  Kernel kernel = getEngine().compile(plan.text());

  Random random(9);
  auto keys = draw<uint8_t>(100, 0, kGroups, random);
  Slots words(kGroups * kernel.getSlotWords(0));
  Output sink(kernel.getOutputs()[0].type, words.data(), words.size());
  kernel.run({keys, Extent{0, 100}, columns...}, {sink});
  Argument slots(sink.type, sink.data, sink.size);
  std::vector<Result> values(kGroups, 9);
  Bits valid(kGroups);
  kernel.finalize(0, slots, values, valid.out());
  auto expected = finalize<Result, Ts...>(kind, slots, kGroups);
  for (size_t group = 0; group < kGroups; ++group) {
    EXPECT_EQ(valid[group], expected[group].has_value()) << group;
    EXPECT_EQ(values[group], expected[group].value_or(0)) << group;
  }
}

TEST(KernelTest, FinalizesEachEncoding) {
  Random random(8);
  auto bytes = drawExtreme<int8_t>(100, random);
  auto words = drawExtreme<uint64_t>(100, random);
  auto longs = drawExtreme<int64_t>(100, random);
  auto floats = draw<float>(100, -50, 50, random);
  auto doubles = draw<double>(100, -50, 50, random);
  expectFinalized<int64_t>(Kind::Count);
  expectFinalized<int64_t>(Kind::SumSym, bytes);
  expectFinalized<int64_t>(Kind::Sum, draw<int64_t>(100, -9, 9, random));
  expectFinalized<double>(Kind::SumSym, floats);
  expectFinalized<int8_t>(Kind::Min, bytes);
  expectFinalized<uint64_t>(Kind::Max, words);
  expectFinalized<uint64_t>(Kind::BitAnd, words);
  expectFinalized<float>(Kind::Min, floats);
  expectFinalized<double>(Kind::ArgMax, doubles, longs);
  expectFinalized<int64_t>(Kind::ArgMin, longs, bytes, floats);
  expectFinalized<uint64_t>(Kind::ArgMax, words, bytes);
}

TEST(KernelTest, MergesAndFinalizesUnkeyedSinks) {
  PlanBuilder plan;
  auto value = plan.lane<int64_t>("value");
  auto rows = plan.extent("rows");
  auto negative = plan.compare(Predicate::Lt, value, plan.constant<int64_t>(0));
  plan.output(plan.group(Kind::Sum, {.over = rows}, value));
  plan.output(plan.group(Kind::Any, {.over = rows}, negative));
  plan.output(
      plan.group(Kind::Count, {.by = plan.key(value, 1), .over = rows}));
  Kernel kernel = getEngine().compile(plan.text());
  Slots values = {kGreatest<int64_t>, 1, -3}, total = {77};
  auto first = runSinks(kernel, {values, Extent{0, 2}}, {2, 1, 1});
  auto second = runSinks(kernel, {values, Extent{2, 3}}, {2, 1, 1});

  using enum ErrorCode;
  EXPECT_TRUE(refuses(Overflow, [&] { kernel.finalize(0, first[0], total); }));
  EXPECT_EQ(total, Slots{77});
  kernel.mergeUnkeyed(0, first[0], second[0]);
  kernel.mergeUnkeyed(1, first[1], second[1]);
  kernel.finalize(0, first[0], total);
  EXPECT_EQ(total, Slots{kGreatest<int64_t> - 2});
  uint64_t bits = 0b110;
  kernel.finalize(1, first[1], Output::mask(&bits, 1));
  EXPECT_EQ(bits, 0b111U);

  EXPECT_TRUE(refuses(ExtentUnsupported,
                      [&] { kernel.mergeUnkeyed(2, first[2], second[2]); }));
  EXPECT_TRUE(refuses(LengthMismatch,
                      [&] { kernel.mergeUnkeyed(1, first[0], second[0]); }));
  EXPECT_TRUE(
      refuses(TypeMismatch, [&] { kernel.finalize(1, first[1], total); }));
  EXPECT_TRUE(
      refuses(LengthMismatch, [&] { kernel.finalize(0, first[0], values); }));
  EXPECT_TRUE(
      refuses(InvalidArgument, [&] { kernel.finalize(2, total, total); }));
}

TEST(KernelTest, AStateArgumentNeverCountsTwice) {
  for (Kind kind : {Kind::Sum, Kind::Max}) {
    PlanBuilder plan;
    auto earlier = plan.state<int32_t>("earlier", kind);
    auto value = plan.lane<int32_t>("value");
    plan.output(plan.merge(
        earlier, plan.group(kind, {.over = plan.extent("rows")}, value)));
    Kernel kernel = getEngine().compile(plan.text());
    std::vector<int32_t> ones(10, 1);
    Slots state = {100}, sink(1);
    kernel.run({state, ones, Extent{0, 10}}, {sink});
    auto goOn = [&] {
      kernel.accumulate({state, ones, Extent{5, 10}}, {sink});
    };
    if (kind == Kind::Sum)
      EXPECT_TRUE(refuses(ErrorCode::ExtentUnsupported, goOn,
                          "would count argument 'earlier' again"));
    else
      goOn();
    EXPECT_EQ(sink, Slots{kind == Kind::Sum ? 110 : 100});
  }
}

TEST(KernelTest, WarnsOfAStateThatIsMergedWithItself) {
  PlanBuilder plan;
  auto state = plan.state("state", Kind::Count);
  plan.output(plan.merge(state, state));
  std::string warnings;
  Engine engine({.log = [&](std::string_view text) { warnings += text; }});
  EXPECT_EQ(runSinks(engine.compile(plan.text()), {Slots{4}}, {1})[0],
            Slots{8});
  EXPECT_TRUE(warnings.starts_with("plan:2:8: warning: a state is merged"))
      << warnings;
}

TEST(KernelTest, AScatterIsAStateLikeAnyOther) {
  PlanBuilder plan;
  auto earlier = plan.state("earlier", Kind::Scatter);
  auto by = plan.key(plan.lane<int8_t>("key"), 70);
  plan.output(
      plan.merge(earlier, plan.group(Kind::Scatter,
                                     {.by = by, .over = plan.extent("rows")})));
  Kernel kernel = getEngine().compile(plan.text());
  std::vector<uint64_t> before = {0b100, 0}, sink(2), halves(1);
  kernel.run({Argument::mask(before.data(), 70),
              std::vector<int8_t>{69, -1, 70, 1}, Extent{0, 4}},
             {Output::mask(sink.data(), 70)});
  EXPECT_EQ(sink, (std::vector<uint64_t>{0b110, 0b100000}));

  std::vector<uint32_t> map(70);
  for (uint32_t group = 0; group < 70; ++group)
    map[group] = group / 2;
  kernel.merge(0, Output::mask(halves.data(), 35),
               Argument::mask(sink.data(), 70), map);
  EXPECT_EQ(halves[0], (uint64_t{1} << 34) | 0b11);

  PlanBuilder reader;
  auto bits = reader.finalize<bool>(reader.state("bits", Kind::Scatter));
  reader.output(reader.group(Kind::Sum,
                             {.where = bits, .over = reader.extent("rows")},
                             reader.rowNumber()));
  EXPECT_EQ(runSinks(getEngine().compile(reader.text()),
                     {Argument::mask(sink.data(), 70), Extent{0, 70}}, {2})[0],
            (Slots{1 + 2 + 69, 0}));
}

TEST(KernelTest, AnOutputMayFollowTheLastFieldOfRecords) {
  struct Entry {
    int64_t id, amount;
  };
  std::vector<Entry> entries = {{1, 10}, {2, 20}, {0, 0}};
  PlanBuilder plan;
  auto amount =
      plan.cast<int32_t>(plan.field<int64_t>("amount", sizeof(Entry)));
  plan.output(plan.group(Kind::Sum, {.over = plan.extent("rows")}, amount));
  Kernel kernel = getEngine().compile(plan.text());
  auto run = [&](int64_t &sink) {
    kernel.run({Argument::field(std::span(entries).first(2), &Entry::amount),
                Extent{0, 2}},
               {std::span(&sink, 1)});
  };
  run(entries[2].id);
  EXPECT_EQ(entries[2].id, 30);
  EXPECT_TRUE(refuses(
      ErrorCode::InvalidArgument, [&] { run(entries[1].amount); }, "overlap"));
}
