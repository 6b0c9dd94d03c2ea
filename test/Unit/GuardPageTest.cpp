// Tests that no kernel touches memory outside a buffer, at either end.

#include "Mapping.h"
#include "Oracle.h"

#include <algorithm>
#include <list>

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
