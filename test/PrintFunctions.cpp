// Prints the manual's page of functions, from their table.

#include "Program/ScalarFunctions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace segfold;

using llvm::outs;

constexpr llvm::StringLiteral kIntroduction = R"(# Functions

<!-- Generated from the table in lib/Program. Refresh it with: tools/dev build segfold-docs -->

These are the scalar functions of [SQL](sql.md#expressions), which also has the operators and the aggregates. Names and
meanings are DuckDB's. Arguments in brackets are optional. A null argument gives null, unless the entry speaks of nulls.
Lengths and positions count characters, and times are read in their column's [zone](types.md#time-zones).
)";

constexpr llvm::StringLiteral kInPlans = R"(
## In plans

`fold.call` names one of these in a table plan. It takes columns, and literals that are fixed in the plan. One that *can
fail* raises `Overflow` where a [used](semantics.md#nulls-and-overflow) value has no result.

| Function | Columns | Literals | Result | Gives |
| --- | --- | --- | --- | --- |
)";

static void printForSql(const ScalarFunction &function) {
  auto [name, others] = function.sqlNames.split(' ');
  outs() << "| `" << name << "(" << function.usage << ")` | " << function.doc
         << " |";
  llvm::ListSeparator comma(",");
  for (llvm::StringRef other : llvm::split(others, ' '))
    if (!other.empty())
      outs() << comma << " `" << other << "`";
  outs() << " |\n";
}

static llvm::StringRef describe(LiteralKind kind) {
  switch (kind) {
  case LiteralKind::Text:
    return "a string";
  case LiteralKind::Integer:
    return "an integer";
  case LiteralKind::Positive:
    return "a positive integer";
  case LiteralKind::CalendarUnit:
    return R"(a unit from `"year"` to `"second"`)";
  case LiteralKind::Values:
    return "any number of strings, or of its stored numbers";
  }
  llvm_unreachable("unknown kind of literal");
}

static void printForPlans(const ScalarFunction &function) {
  auto list = [](const auto &items) {
    return llvm::join(
        llvm::map_range(items, [](auto item) { return describe(item); }), "; ");
  };
  constexpr std::array kLast = {"", ", which is optional", ", once or more"};
  outs() << "| `" << function.name << "` | " << list(function.operands)
         << kLast[static_cast<size_t>(function.last)] << " | "
         << list(function.literals) << " | ";
  if (function.result)
    outs() << function.result->str();
  else if (function.statedResult)
    outs() << "as stated: " << describe(*function.statedResult);
  else
    outs() << "as column " << function.resultOperand + 1;
  outs() << (function.nulls == NullRule::AlsoOverflow ? "; can fail" : "")
         << " | " << (function.sqlNames.empty() ? function.doc : "as in SQL")
         << " |\n";
}

int main() {
  outs() << kIntroduction;
  for (const auto &[title, functions] : getFunctionTopics()) {
    if (llvm::all_of(functions, [](const ScalarFunction &function) {
          return function.sqlNames.empty();
        }))
      continue;
    outs() << "\n## " << title
           << "\n\n| Function | Gives | Also called |\n| --- | --- | --- |\n";
    for (const ScalarFunction &function : functions)
      if (!function.sqlNames.empty())
        printForSql(function);
  }
  outs() << kInPlans;
  for (const FunctionTopic &topic : getFunctionTopics())
    for (const ScalarFunction &function : topic.functions)
      if (!function.operands.empty())
        printForPlans(function);
}
