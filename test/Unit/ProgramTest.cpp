// Tests what stands in one place: the functions, and a kernel's key.

#include "Columns/ArrowErrors.h"
#include "Execution/Context.h"
#include "Functions/Functions.h"
#include "JIT/KernelKey.h"
#include "llvm/Support/FormatVariadic.h"

#include <arrow/memory_pool.h>

#include <gtest/gtest.h>

using namespace segfold;

TEST(FunctionTableTest, EachFunctionHasAFormulaOrIsTheRuntimes) {
  initializeArrow();
  for (const FunctionTopic &topic : getFunctionTopics())
    for (const ScalarFunction &function : topic.functions) {
      if (function.operands.empty())
        continue;
      FunctionCall call{.function = &function,
                        .operands = {{{ColumnType::Kind::Text}}}};
      for (LiteralKind kind : function.literals)
        call.literals.push_back(
            kind == LiteralKind::Integer ? FunctionCall::Literal(0) : "");
      EXPECT_NE(function.formula != nullptr,
                bindFunction(call, arrow::default_memory_pool()) != nullptr)
          << function.name.str();
      EXPECT_EQ(findScalarFunction(function.name), &function);
    }
}

static std::shared_ptr<const AnalyzedPlan> analyzeFold(const char *column,
                                                       const char *kind) {
  return AnalyzedPlan::parse(llvm::formatv(R"(fold.plan @p(%t: !fold.table) {{
        %v = fold.column %t["{0}"] : !fold.lane<si32>
        %s = fold.group {1} %v : !fold.lane<si32>
        %m = fold.finalize %s : !fold.state<{1}, si32> -> !fold.lane<si32>
        fold.result "m" = %m : !fold.lane<si32>
      })",
                                           column, kind)
                                 .str(),
                             "plan");
}

TEST(KernelKeyTest, KernelsAreSharedUnlessTheirIrShapeOrTargetDiffers) {
  auto compile = [](const char *column, const char *kind, bool hasNulls,
                    const char *cpu) {
    auto plan = analyzeFold(column, kind);
    Shape shape{.inputs = {{.values = {Storage::Kind::Signed, 32},
                            .nullValues = hasNulls}}};
    return getTableCompiler()
        .compileStage(plan->program.subplans[0].stages[0], shape, {},
                      {.cpu = cpu})
        .code;
  };
  auto first = compile("a", "max", false, "");
  EXPECT_EQ(compile("b", "max", false, ""), first);
  EXPECT_NE(compile("a", "min", false, ""), first);
  EXPECT_NE(compile("a", "max", true, ""), first);
  EXPECT_NE(compile("a", "max", false, "x86-64"), first);
}

TEST(KernelKeyTest, TheBuildIsPartOfTheKey) {
  EXPECT_GE(KernelKey::getBuildId().size(), 16U);
  EXPECT_NE(KernelKey().str(), KernelKey{.build = "another"}.str());
}
