// Defines what the tests of raw plans share.

#include "Support.h"

#include <map>

using namespace segfold;
using namespace segfold::test;

const char *test::describe(Kind kind) {
  return std::array{"count", "sum", "sum_sym", "min",    "max",
                    "any",   "all", "arg_min", "arg_max"}
      .at(static_cast<size_t>(kind));
}

std::string test::describe(Extent rows) {
  return "rows " + std::to_string(rows.lo) + ":" + std::to_string(rows.hi);
}

std::string test::describe(const EngineOptions &options) {
  return (options.strategy.empty() ? "chosen" : options.strategy) + "_" +
         std::to_string(options.tileRows) + "_" +
         (options.cpu.empty() ? "host" : options.cpu);
}

std::vector<std::string> test::getCpuLevels() {
#ifdef __x86_64__
  __builtin_cpu_init();
  std::vector<std::string> levels = {"x86-64"};
  if (__builtin_cpu_supports("x86-64-v3"))
    levels.emplace_back("x86-64-v3");
  if (__builtin_cpu_supports("x86-64-v4"))
    levels.emplace_back("x86-64-v4");
  return levels;
#else
  return {""};
#endif
}

const Engine &test::getEngine(const EngineOptions &options) {
  static std::map<std::string, Engine> engines;
  return engines.try_emplace(describe(options), options).first->second;
}

static void callWith(const EngineOptions &options,
                     const std::function<void(const Engine &)> &body) {
  SCOPED_TRACE(describe(options));
  body(getEngine(options));
}

void test::forEachStrategy(const std::function<void(const Engine &)> &body) {
  callWith({}, body);
  const testing::TestInfo &info =
      *testing::UnitTest::GetInstance()->current_test_info();
  size_t turn = 0;
  for (char letter : std::string(info.test_suite_name()) + info.name())
    turn += letter;
  std::vector<std::string> levels = getCpuLevels();
  for (const char *strategy : kStrategies) {
    ++turn;
    callWith({.cpu = levels[turn % levels.size()],
              .tileRows = turn % 2 ? 192U : 32'768U,
              .strategy = strategy},
             body);
  }
}

std::vector<EngineOptions> test::getEveryConfiguration() {
  std::vector<EngineOptions> all = {{}};
  for (const char *strategy : kStrategies)
    for (unsigned tile : {128U, 32'768U})
      for (const std::string &cpu : getCpuLevels())
        all.push_back({.cpu = cpu, .tileRows = tile, .strategy = strategy});
  return all;
}

void test::forEveryConfiguration(
    const std::function<void(const Engine &)> &body) {
  for (const EngineOptions &options : getEveryConfiguration())
    callWith(options, body);
}

void test::forEachCpu(const std::function<void(const Engine &)> &body) {
  for (const std::string &level : getCpuLevels())
    callWith({.cpu = level}, body);
}

Bits::Bits(size_t rows, double density, Random &random) : Bits(rows) {
  for (size_t row = 0; row < rows; ++row)
    set(row, static_cast<double>(random() >> 11) < density * 0x1p53);
}

void Bits::set(size_t row, bool value) {
  uint64_t bit = uint64_t{1} << row % 64;
  words[row / 64] = value ? words[row / 64] | bit : words[row / 64] & ~bit;
}

Slots test::garbage(size_t words) {
  Slots slots(words);
  for (size_t i = 0; i < words; ++i)
    slots[i] = static_cast<int64_t>((i + 1) * 0x9E3779B97F4A7C15);
  return slots;
}

std::vector<Slots> test::runSinks(const Kernel &kernel,
                                  List<Argument> arguments,
                                  const std::vector<size_t> &lengths) {
  std::vector<Slots> sinks;
  sinks.reserve(lengths.size());
  for (size_t length : lengths)
    sinks.push_back(garbage(length));
  std::vector<Output> outputs;
  outputs.reserve(sinks.size());
  for (Slots &sink : sinks)
    outputs.emplace_back(sink);
  kernel.run(arguments, outputs);
  return sinks;
}

testing::AssertionResult test::refuses(ErrorCode code,
                                       const std::function<void()> &call,
                                       std::string_view text) {
  try {
    call();
  } catch (const Error &error) {
    if (error.code() == code &&
        std::string_view(error.what()).find(text) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "expected " << getName(code) << " with '" << text << "', got "
           << getName(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure()
         << "expected " << getName(code) << ", but the call succeeded";
}
