// The engines, buffers and checks that the tests of raw plans share.

#ifndef SEGFOLD_TEST_UNIT_SUPPORT_H
#define SEGFOLD_TEST_UNIT_SUPPORT_H

#include "segfold/Engine.h"
#include "segfold/PlanBuilder.h"

#include <gtest/gtest.h>

#include <functional>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace segfold::test {

using Kind = PlanBuilder::Kind;
using Predicate = PlanBuilder::Predicate;
using Slots = std::vector<int64_t>;
using Random = std::mt19937_64;

template <typename T>
constexpr T kLeast = std::numeric_limits<T>::lowest();
template <typename T>
constexpr T kGreatest = std::numeric_limits<T>::max();
/// The empty slot of `sum_sym` and of `max`.
constexpr int64_t kBottom = kLeast<int64_t>;

/// The kinds that fold one lane of numbers, or nothing.
constexpr std::array kFiveKinds = {Kind::Count, Kind::Sum, Kind::SumSym,
                                   Kind::Min, Kind::Max};
constexpr std::array kStrategies = {"sparse", "dense", "table", "registers"};

const char *describe(Kind kind);
std::string describe(Extent rows);
std::string describe(const EngineOptions &options);

/// Returns the x86-64 levels that this machine can run. Elsewhere it is the
/// machine's own CPU.
std::vector<std::string> getCpuLevels();

/// Returns an engine that lives as long as the process.
const Engine &getEngine(const EngineOptions &options = {});

/// Calls `body` with the default engine, and with one for each strategy. Which
/// CPU level and tile width meet which strategy depends on the test's name: the
/// full product for every test would take minutes.
void forEachStrategy(const std::function<void(const Engine &)> &body);

/// Returns that product, and the default.
std::vector<EngineOptions> getEveryConfiguration();
void forEveryConfiguration(const std::function<void(const Engine &)> &body);

/// Calls `body` with an engine for each CPU level.
void forEachCpu(const std::function<void(const Engine &)> &body);

/// A mask that owns its words.
struct Bits {
  /// The bits past the last row are set, so that using them shows.
  explicit Bits(size_t rows) : words((rows + 63) / 64, ~0ULL), rows(rows) {}
  /// Sets each bit with the chance `density`.
  Bits(size_t rows, double density, Random &random);

  bool operator[](size_t row) const { return words[row / 64] >> row % 64 & 1; }
  bool operator==(const Bits &) const = default;
  void set(size_t row, bool value);
  Argument in() const { return Argument::mask(words.data(), rows); }
  Output out() { return Output::mask(words.data(), rows); }

  std::vector<uint64_t> words;
  size_t rows;
};

/// Returns values from `least` to `greatest`, both included.
template <typename T>
std::vector<T> draw(size_t count, int64_t least, int64_t greatest,
                    Random &random) {
  std::vector<T> values(count);
  for (T &value : values)
    value = static_cast<T>(
        least + static_cast<int64_t>(random() % (greatest - least + 1)));
  return values;
}

/// Returns integers of any size, a quarter of them at the type's two ends.
template <typename T>
std::vector<T> drawExtreme(size_t count, Random &random) {
  std::vector<T> values(count);
  for (T &value : values) {
    uint64_t choice = random() % 8;
    value = choice == 0   ? kLeast<T>
            : choice == 1 ? kGreatest<T>
                          : static_cast<T>(random());
  }
  return values;
}

/// Returns words that are no kind's seed, and differ from each other.
Slots garbage(size_t words);

/// Runs `kernel` into sinks of the given lengths, which start as garbage.
std::vector<Slots> runSinks(const Kernel &kernel, List<Argument> arguments,
                            const std::vector<size_t> &lengths);

/// Adds an output for each of `kFiveKinds`.
template <typename T>
void outputFiveKinds(PlanBuilder &plan, const PlanBuilder::Selection &rows,
                     PlanBuilder::Lane<T> value) {
  for (Kind kind : kFiveKinds)
    plan.output(kind == Kind::Count ? plan.group(kind, rows)
                                    : plan.group(kind, rows, value));
}

/// Finalizes a sink of `kind` over lanes of `Ts`, by a plan.
template <typename T, typename... Ts>
std::vector<std::optional<T>> finalize(Kind kind, Argument sink,
                                       size_t groups) {
  // The plan's text is the cache's key, and finding it again costs little.
  PlanBuilder plan;
  auto result = plan.finalize<T>(plan.state<Ts...>("state", kind));
  auto rows = plan.extent("groups");
  plan.map(result, rows);
  plan.keep(plan.isValid(result), rows);

  std::vector<T> values(groups);
  Bits valid(groups);
  getEngine()
      .compile(plan.text())
      .run({sink, Extent{0, groups}}, {values, valid.out()});
  std::vector<std::optional<T>> finalized(groups);
  for (size_t group = 0; group < groups; ++group)
    if (valid[group])
      finalized[group] = values[group];
  return finalized;
}

/// Whether `call` throws `code`, with `text` in the message.
testing::AssertionResult refuses(ErrorCode code,
                                 const std::function<void()> &call,
                                 std::string_view text = "");

} // namespace segfold::test

#endif // SEGFOLD_TEST_UNIT_SUPPORT_H
