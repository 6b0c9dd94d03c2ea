// Tests nulls: three-valued logic, and how lanes and terminals treat them.

#include "Oracle.h"

using namespace segfold;
using namespace segfold::test;

using Truth = std::optional<bool>;

constexpr size_t kNullRows = 700;

static Truth negate(Truth a) { return a ? Truth(!*a) : std::nullopt; }

static Truth both(Truth a, Truth b) {
  if (a == false || b == false)
    return false;
  return a && b ? Truth(true) : std::nullopt;
}

static Truth either(Truth a, Truth b) {
  return negate(both(negate(a), negate(b)));
}

TEST(NullTest, LogicIsThreeValued) {
  PlanBuilder plan;
  auto addNullable = [&] {
    auto bits = plan.mask("bits");
    return plan.nullIf(bits, plan.mask("missing"));
  };
  auto x = addNullable();
  auto y = addNullable();
  auto rows = plan.extent("rows");
  using Meaning = std::function<Truth(Truth, Truth)>;
  std::vector<std::pair<PlanBuilder::Mask, Meaning>> cases = {
      {plan.bitAnd(x, y), both},
      {plan.bitOr(x, y), either},
      {plan.bitXor(x, y),
       [](Truth a, Truth b) { return a && b ? Truth(a != b) : std::nullopt; }},
      {plan.bitNot(x), [](Truth a, Truth) { return negate(a); }},
      // These two are constants in two-valued logic.
      {plan.bitOr(x, plan.bitNot(x)),
       [](Truth a, Truth) { return either(a, negate(a)); }},
      {plan.bitAnd(x, plan.bitNot(x)),
       [](Truth a, Truth) { return both(a, negate(a)); }},
      {plan.bitAnd(x, plan.constant(false)),
       [](Truth, Truth) { return false; }},
      {plan.bitOr(x, plan.constant(true)), [](Truth, Truth) { return true; }},
      {plan.select(x, y, plan.bitNot(y)),
       [](Truth a, Truth b) { return a == true ? b : negate(b); }},
      {plan.nullIf(x, y),
       [](Truth a, Truth b) { return b == true ? std::nullopt : a; }},
  };
  for (const auto &[mask, meaning] : cases) {
    plan.keep(mask, rows);
    plan.keep(plan.isValid(mask), rows);
  }

  // The low four bits of a row's number run through every combination.
  std::vector<Bits> in(4, Bits(kNullRows)),
      out(2 * cases.size(), Bits(kNullRows));
  for (size_t row = 0; row < kNullRows; ++row)
    for (size_t bit = 0; bit < 4; ++bit)
      in[bit].set(row, row >> bit & 1);
  std::vector<Output> outputs;
  outputs.reserve(out.size());
  for (Bits &bits : out)
    outputs.push_back(bits.out());
  getEngine()
      .compile(plan.text())
      .run({in[0].in(), in[1].in(), in[2].in(), in[3].in(),
            Extent{0, kNullRows}},
           outputs);

  for (size_t i = 0; i < cases.size(); ++i)
    for (size_t row = 0; row < kNullRows; ++row) {
      Truth expected =
          cases[i].second(in[1][row] ? std::nullopt : Truth(in[0][row]),
                          in[3][row] ? std::nullopt : Truth(in[2][row]));
      ASSERT_EQ(std::pair(out[2 * i][row], out[2 * i + 1][row]),
                std::pair(expected == true, expected.has_value()))
          << "case " << i << ", row " << row;
    }
}

TEST(NullTest, FoldsSkipNullKeysFiltersAndValues) {
  PlanBuilder plan;
  auto addNullable = [&] {
    auto values = plan.lane<int32_t>("values");
    return plan.nullIf(values, plan.mask("missing"));
  };
  auto key = addNullable();
  auto test = addNullable();
  auto value = addNullable();
  auto rows = plan.extent("rows");
  auto where =
      plan.bitNot(plan.compare(Predicate::Lt, test, plan.constant<int32_t>(0)));
  auto doubled = plan.add(value, value);
  outputFiveKinds(plan, {plan.key(key, 4), where, rows}, doubled);

  Random random(5);
  auto keys = draw<int32_t>(kNullRows, 0, 3, random);
  auto tests = draw<int32_t>(kNullRows, -2, 9, random);
  auto values = draw<int32_t>(kNullRows, -99, 99, random);
  Bits noKey(kNullRows, 0.2, random), noTest(kNullRows, 0.2, random);
  Bits noValue(kNullRows, 0.2, random);
  // This group has rows, but no values.
  for (size_t row = 0; row < kNullRows; ++row)
    noValue.set(row, noValue[row] || keys[row] == 2);

  Extent extent = {5, kNullRows};
  auto readRow = [&](uint64_t i) -> std::optional<Row> {
    if (noKey[i] || noTest[i] || tests[i] < 0)
      return std::nullopt;
    return Row{static_cast<uint64_t>(keys[i]), Wide{2} * values[i]};
  };
  auto expected = foldFiveKinds(4, extent, [&](uint64_t i) {
    return noValue[i] ? std::nullopt : readRow(i);
  });
  expected[0] = foldRows(Kind::Count, 4, extent, readRow);
  ASSERT_GT(expected[0][2], 0);
  ASSERT_EQ(expected[2][2], kBottom);

  forEachStrategy([&](const Engine &engine) {
    EXPECT_EQ(runSinks(engine.compile(plan.text()),
                       {keys, noKey.in(), tests, noTest.in(), values,
                        noValue.in(), extent},
                       {4, 4, 4, 4, 4}),
              expected);
  });
}

TEST(NullTest, OnlyTheChosenArmOfASelectCanBeNull) {
  PlanBuilder plan;
  auto raw = plan.lane<int32_t>("value");
  auto value = plan.nullIf(raw, plan.mask("missing"));
  auto rows = plan.extent("rows");
  auto coalesced =
      plan.select(plan.isValid(value), value, plan.constant<int32_t>(-1));
  auto zeroed = plan.cast<int64_t>(plan.mul(value, plan.constant<int32_t>(0)));
  plan.map(value, rows);
  plan.map(coalesced, rows);
  plan.keep(plan.isValid(coalesced), rows);
  plan.keep(plan.isValid(zeroed), rows);

  std::vector<int32_t> values = {7, 8, 9}, written(3), filled(3);
  uint64_t missing = 0b010, filledValid = 0, zeroedValid = 0;
  getEngine()
      .compile(plan.text())
      .run({values, Argument::mask(&missing, 3), Extent{0, 3}},
           {written, filled, Output::mask(&filledValid, 3),
            Output::mask(&zeroedValid, 3)});
  EXPECT_EQ(written, (std::vector{7, 0, 9}));
  EXPECT_EQ(filled, (std::vector{7, -1, 9}));
  EXPECT_EQ(filledValid, 0b111U);
  EXPECT_EQ(zeroedValid, 0b101U);
}

TEST(NullTest, ANullForeignKeyDropsItsRow) {
  PlanBuilder plan;
  auto raw = plan.lane<uint32_t>("fk");
  auto fk = plan.nullIf(raw, plan.mask("missing"));
  auto foreign = plan.lane<int32_t>("foreign");
  auto rows = plan.extent("rows");
  plan.output(plan.group(
      Kind::Count, {.by = plan.via(fk, plan.key(foreign, 2)), .over = rows}));
  plan.output(plan.group(Kind::Min, {.over = rows}, plan.gather(foreign, fk)));

  std::vector<uint32_t> fks = {1, 0, 1};
  std::vector<int32_t> groups = {0, 1};
  uint64_t missing = 0b010;
  EXPECT_EQ(runSinks(getEngine().compile(plan.text()),
                     {fks, Argument::mask(&missing, 3), groups, Extent{0, 3}},
                     {2, 1}),
            (std::vector<Slots>{{0, 2}, {1}}));
}
