// The functions that choose or convert a value, in the table of scalar
// functions.

#include "Program/FunctionTable.h"

using namespace segfold;

static Formula::Column spellTryCast(Formula &f,
                                    llvm::ArrayRef<Formula::Column> x) {
  return f.tryCast(x[0]);
}

std::vector<ScalarFunction> segfold::listChoiceFunctions() {
  using enum TypeClass;
  using enum ScalarFunction::Last;
  const ColumnType bytes{ColumnType::Kind::Binary};
  return {
      {.name = "coalesce",
       .sqlNames = "coalesce ifnull",
       .usage = "a, ..",
       .doc = "the first that is not null"},
      {.name = "nullif",
       .sqlNames = "nullif",
       .usage = "a, b",
       .doc = "`a`, or null if it equals `b`"},
      {.name = "if",
       .sqlNames = "if",
       .usage = "condition, a, b",
       .doc = "`a` if the condition is true, and otherwise `b`"},
      {.name = "greatest",
       .sqlNames = "greatest",
       .usage = "a, ..",
       .doc = "the greatest that is not null"},
      {.name = "least",
       .sqlNames = "least",
       .usage = "a, ..",
       .doc = "the least that is not null"},
      {.name = "in",
       .doc = "whether it is among the literals",
       .operands = {Lane},
       .literals = {LiteralKind::Values},
       .result = kBool},
      {.name = "select",
       .doc = "as `fold.select`; without a third operand, that is null",
       .operands = {Bool, Bytes, Bytes},
       .last = Optional,
       .resultOperand = 1,
       .nulls = NullRule::Chosen},
      {.name = "try_cast",
       .doc = "as `fold.cast`, but null where that overflows",
       .operands = {Number},
       .statedResult = Number,
       .formula = spellTryCast},
      {.name = "to_text",
       .doc = "as DuckDB's cast spells it",
       .operands = {FixedWidth},
       .result = kText,
       .nulls = NullRule::AlsoOverflow,
       .tellsZerosApart = true},
      {.name = "parse",
       .doc = "the value that it spells",
       .operands = {Text},
       .statedResult = FixedWidth,
       .nulls = NullRule::AlsoOverflow,
       .failure =
           "a text is no value of the type, for which TRY_CAST gives null"},
      {.name = "try_parse",
       .doc = "the value that it spells, or null",
       .operands = {Text},
       .statedResult = FixedWidth},
      {.name = "tuple",
       .doc = "a key for `fold.link`: equal if all operands are, whatever the "
              "widths of integers",
       .operands = {Any},
       .last = Repeated,
       .result = bytes},
      {.name = "tuple_with_nulls",
       .doc = "as `tuple`, but null equals null",
       .operands = {Any},
       .last = Repeated,
       .result = bytes,
       .nulls = NullRule::Own},
  };
}
