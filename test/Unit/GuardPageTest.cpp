// Tests that no kernel touches memory outside a buffer, at either end.

#include "Mapping.h"
#include "Oracle.h"

#include <algorithm>
#include <cstring>
#include <list>
#include <set>

using namespace segfold;
using namespace segfold::test;

namespace {
/// Copies buffers to where one of their ends touches a guard page.
class Fence {
public:
  explicit Fence(bool atEnd) : atEnd(atEnd) {}

  template <typename T>
  std::span<T> operator()(const std::vector<T> &values) {
    Mapping &mapping = mappings.emplace_back(values.size() * sizeof(T));
    std::span<T> copy = atEnd ? mapping.last<T>(values.size())
                              : mapping.first<T>(values.size());
    std::ranges::copy(values, copy.begin());
    return copy;
  }
  Argument operator()(const Bits &bits) {
    return Argument::mask((*this)(bits.words).data(), bits.rows);
  }

private:
  bool atEnd;
  std::list<Mapping> mappings;
};
} // namespace

/// Calls `body` with lengths around a vector, a word and a tile.
static void
forEachLength(const std::function<void(size_t, Fence &, Random &)> &body) {
  Random random(2);
  for (size_t rows :
       {0, 1, 3, 7, 8, 9, 17, 63, 64, 65, 127, 191, 192, 193, 1'001})
    for (bool atEnd : {true, false}) {
      SCOPED_TRACE(testing::Message() << rows << " rows, at end: " << atEnd);
      Fence fence(atEnd);
      body(rows, fence, random);
    }
}

template <typename T>
static std::vector<T> copy(std::span<T> values) {
  return {values.begin(), values.end()};
}

TEST(GuardPageTest, FoldsStayInsideLanesForeignLanesAndSinks) {
  PlanBuilder plan;
  auto where = plan.mask("keep");
  auto fk = plan.lane<uint16_t>("fk");
  auto foreign = plan.lane<uint8_t>("foreign");
  auto value = plan.lane<int8_t>("value");
  auto rows = plan.extent("rows");
  plan.output(plan.group(
      Kind::SumSym, {plan.via(fk, plan.key(foreign, 3)), where, rows}, value));
  plan.output(plan.group(Kind::Max, {plan.key(fk, 5), where, rows}, value));

  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    forEachLength([&](size_t count, Fence &fence, Random &random) {
      auto fks = draw<uint16_t>(count, 0, 7, random);
      auto groups = draw<uint8_t>(count % 7, 0, 3, random);
      auto values = drawExtreme<int8_t>(count, random);
      for (double density : {0.03, 0.5, 1.0})
        for (Extent extent : {Extent{0, count}, Extent{count / 2, count},
                              Extent{count, count}}) {
          Bits keep(count, density, random);
          auto sums = fence(garbage(3)), maxima = fence(garbage(5));
          kernel.run(
              {fence(keep), fence(fks), fence(groups), fence(values), extent},
              {sums, maxima});
          auto viaForeign = [&](uint64_t i) -> std::optional<Row> {
            if (!keep[i] || fks[i] >= groups.size())
              return std::nullopt;
            return Row{groups[fks[i]], values[i]};
          };
          auto byKey = [&](uint64_t i) {
            return keep[i] ? std::optional(Row{fks[i], values[i]})
                           : std::nullopt;
          };
          ASSERT_EQ(copy(sums), foldRows(Kind::SumSym, 3, extent, viaForeign));
          ASSERT_EQ(copy(maxima), foldRows(Kind::Max, 5, extent, byKey));
        }
    });
  });
}

TEST(GuardPageTest, GathersAndWritersStayInsideTheirBuffers) {
  PlanBuilder plan;
  auto index = plan.lane<int32_t>("index");
  auto source = plan.lane<int16_t>("source");
  auto flags = plan.mask("flags");
  auto rows = plan.extent("rows");
  plan.map(plan.gather(source, index), rows);
  plan.keep(plan.gather(flags, index), rows);

  forEachCpu([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    forEachLength([&](size_t count, Fence &fence, Random &random) {
      size_t foreign = count / 2;
      auto indices =
          draw<int32_t>(count, -2, static_cast<int64_t>(foreign) + 2, random);
      auto sources = drawExtreme<int16_t>(foreign, random);
      Bits bits(foreign, 0.5, random), expectedBits(count);
      std::vector<int16_t> expected(count);
      auto mapped = fence(std::vector<int16_t>(count, 99));
      auto kept = fence(expectedBits.words);
      kernel.run(
          {fence(indices), fence(sources), fence(bits), Extent{0, count}},
          {mapped, Output::mask(kept.data(), count)});
      for (size_t i = 0; i < count; ++i) {
        bool inside = static_cast<size_t>(indices[i]) < foreign;
        expected[i] = inside ? sources[indices[i]] : int16_t{0};
        expectedBits.set(i, inside && bits[indices[i]]);
      }
      ASSERT_EQ(copy(mapped), expected);
      ASSERT_EQ(copy(kept), expectedBits.words);
    });
  });
}

TEST(GuardPageTest, SeedMergeAndFinalizeStayInsideTheirSinks) {
  PlanBuilder plan;
  auto key = plan.lane<uint32_t>("key");
  auto by = plan.key(key, plan.number("groups"));
  plan.output(plan.group(Kind::Count, {.by = by, .over = plan.extent("rows")}));

  forEachCpu([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    forEachLength([&](size_t count, Fence &fence, Random &random) {
      size_t groups = count + 1;
      Slots part = draw<int64_t>(groups, 0, 99, random), expected;
      std::vector<uint32_t> reversed;
      for (size_t i = 0; i < groups; ++i) {
        reversed.push_back(count - i);
        expected.push_back(part[i] + part[count - i]);
      }
      auto sink = fence(garbage(groups));
      kernel.seed(0, sink);
      kernel.merge(0, sink, fence(part));
      kernel.merge(0, sink, fence(part), fence(reversed));
      ASSERT_EQ(copy(sink), expected);
      ASSERT_EQ(finalize<int64_t>(Kind::Count, sink, groups),
                std::vector<std::optional<int64_t>>(expected.begin(),
                                                    expected.end()));
    });
  });
}

TEST(GuardPageTest, ScattersAndRunsStayInsideTheirBuffers) {
  PlanBuilder plan;
  auto where = plan.mask("keep");
  auto key = plan.lane<uint16_t>("key");
  auto far = plan.lane<uint32_t>("far");
  auto groups = plan.number("groups");
  auto rows = plan.extent("rows");
  plan.output(plan.group(Kind::Scatter, {plan.key(key, groups), where, rows}));
  plan.output(plan.group(
      Kind::Scatter, {.by = plan.via(key, plan.key(far, 3)), .over = rows}));
  plan.output(plan.group(Kind::Runs, {.where = where, .over = rows}, key));

  forEveryConfiguration([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    forEachLength([&](size_t count, Fence &fence, Random &random) {
      size_t targets = count + 1;
      auto keys =
          draw<uint16_t>(count, 0, 2 * static_cast<int64_t>(count), random);
      auto foreign = draw<uint32_t>(count / 2, 0, 4, random);
      std::ranges::sort(keys);
      for (double density : {0.03, 1.0}) {
        Bits keep(count, density, random);
        std::vector<uint64_t> near((targets + 63) / 64), via(1);
        std::set<uint16_t> distinct;
        for (size_t i = 0; i < count; ++i) {
          if (keep[i] && distinct.insert(keys[i]).second && keys[i] < targets)
            near[keys[i] / 64] |= uint64_t{1} << keys[i] % 64;
          if (keys[i] < foreign.size() && foreign[keys[i]] < 3)
            via[0] |= uint64_t{1} << foreign[keys[i]];
        }
        auto first = fence(std::vector(near.size(), ~uint64_t{0})),
             second = fence(via);
        auto runs = fence(garbage(3));
        kernel.run({fence(keep), fence(keys), fence(foreign), targets,
                    Extent{0, count}},
                   {Output::mask(first.data(), targets),
                    Output::mask(second.data(), 3), runs});
        kernel.merge(0, Output::mask(first.data(), targets),
                     Argument::mask(fence(near).data(), targets));
        ASSERT_EQ(copy(first), near);
        ASSERT_EQ(copy(second), via);
        ASSERT_EQ(runs[0], std::ssize(distinct));
      }
    });
  });
}

/// Returns a lane whose memory starts with its first value, and ends with its
/// last.
template <typename T>
static Argument spread(const std::vector<T> &values, size_t stride,
                       Fence &fence) {
  std::vector<char> bytes(
      values.empty() ? 0 : (values.size() - 1) * stride + sizeof(T), '\xA5');
  for (size_t i = 0; i < values.size(); ++i)
    std::memcpy(&bytes[i * stride], &values[i], sizeof(T));
  Argument lane(getValueType<T>(), fence(bytes).data(), values.size());
  lane.stride = stride;
  return lane;
}

TEST(GuardPageTest, StridedLanesAreReadFromTheirFirstValueToTheirLast) {
  PlanBuilder plan;
  auto test = plan.field<int8_t>("test", 3);
  auto key = plan.field<uint32_t>("key", 24);
  auto value = plan.field<int16_t>("value", 7);
  auto far = plan.field<uint32_t>("far", 12);
  auto rows = plan.extent("rows");
  auto where = plan.compare(Predicate::Lt, test,
                            plan.splat<int8_t>(plan.number("limit")));
  plan.output(plan.group(Kind::Sum, {plan.key(key, 5), where, rows}, value));
  plan.output(plan.group(
      Kind::Max, {.by = plan.via(key, plan.key(far, 3)), .over = rows}, value));

  forEveryConfiguration([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    forEachLength([&](size_t count, Fence &fence, Random &random) {
      auto tests = draw<int8_t>(count, 0, 99, random);
      auto keys = draw<uint32_t>(count, 0, 7, random);
      auto values = drawExtreme<int16_t>(count, random);
      auto foreign = draw<uint32_t>(count % 7, 0, 3, random);
      for (int limit : {3, 100}) {
        Extent extent{limit % 2 * count / 2, count};
        std::vector<Slots> sinks =
            runSinks(kernel,
                     {spread(tests, 3, fence), spread(keys, 24, fence),
                      spread(values, 7, fence), spread(foreign, 12, fence),
                      extent, limit},
                     {5, 3});
        ASSERT_EQ(sinks[0], foldRows(Kind::Sum, 5, extent, [&](uint64_t i) {
                    return tests[i] < limit
                               ? std::optional(Row{keys[i], values[i]})
                               : std::nullopt;
                  }));
        ASSERT_EQ(sinks[1], foldRows(Kind::Max, 3, extent, [&](uint64_t i) {
                    return Row{keys[i] < foreign.size() ? foreign[keys[i]] : 3,
                               values[i]};
                  }));
      }
    });
  });
}
