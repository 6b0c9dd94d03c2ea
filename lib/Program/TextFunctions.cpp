// The functions of text, in the table of scalar functions.

#include "Program/FunctionTable.h"

using namespace segfold;

using llvm::StringLiteral;

std::vector<ScalarFunction> segfold::listTextFunctions() {
  using enum TypeClass;
  using enum ScalarFunction::Last;
  auto test = [](StringLiteral name, StringLiteral sqlNames,
                 StringLiteral doc) -> ScalarFunction {
    return {.name = name,
            .sqlNames = sqlNames,
            .usage = "s, part",
            .doc = doc,
            .operands = {Text, Text},
            .result = kBool};
  };
  auto trim = [](StringLiteral name, StringLiteral doc) -> ScalarFunction {
    return {.name = name,
            .sqlNames = name,
            .usage = "s[, characters]",
            .doc = doc,
            .operands = {Text, Text},
            .last = Optional};
  };
  auto order = [](StringLiteral name, StringLiteral doc) -> ScalarFunction {
    return {.name = name,
            .doc = doc,
            .operands = {Bytes},
            .literals = {LiteralKind::Text},
            .result = kBool};
  };
  return {
      {.name = "length",
       .sqlNames = "length len char_length",
       .usage = "s",
       .doc = "the number of characters",
       .operands = {Text},
       .result = kInt64},
      {.name = "strlen",
       .sqlNames = "strlen",
       .usage = "s",
       .doc = "the number of bytes",
       .operands = {Text},
       .result = kInt64},
      {.name = "lower",
       .sqlNames = "lower lcase",
       .usage = "s",
       .doc = "in lower case",
       .operands = {Text}},
      {.name = "upper",
       .sqlNames = "upper ucase",
       .usage = "s",
       .doc = "in upper case",
       .operands = {Text}},
      trim("trim", "without spaces, or those characters, at either end"),
      trim("ltrim", "without spaces, or those characters, at its start"),
      trim("rtrim", "without spaces, or those characters, at its end"),
      {.name = "left",
       .sqlNames = "left",
       .usage = "s, n",
       .doc = "the first `n` characters, or all but the last `-n`",
       .operands = {Text, Integer}},
      {.name = "right",
       .sqlNames = "right",
       .usage = "s, n",
       .doc = "the last `n` characters, or all but the first `-n`",
       .operands = {Text, Integer}},
      {.name = "substring",
       .sqlNames = "substring substr",
       .usage = "s, start[, length]",
       .doc = "the characters from `start`, which counts from 1, or from -1 at "
              "the end; a negative length takes those before it",
       .operands = {Text, Integer, Integer},
       .last = Optional},
      {.name = "split_part",
       .sqlNames = "split_part",
       .usage = "s, separator, n",
       .doc = "part `n`, from 1, or from -1 at the end; empty if there is none",
       .operands = {Text, Text, Integer}},
      {.name = "replace",
       .sqlNames = "replace",
       .usage = "s, part, other",
       .doc = "with each `part` replaced",
       .operands = {Text, Text, Text}},
      {.name = "concat",
       .sqlNames = "concat",
       .usage = "a, ..",
       .doc = "all that are not null, end to end",
       .operands = {Text},
       .last = Repeated,
       .nulls = NullRule::Own},
      {.name = "concat_ws",
       .sqlNames = "concat_ws",
       .usage = "separator, a, ..",
       .doc = "all that are not null, with the separator between them",
       .operands = {Text, Text},
       .last = Repeated,
       .nulls = NullRule::Own},
      {.name = "append",
       .doc = "all, end to end",
       .operands = {Text},
       .last = Repeated},
      test("starts_with", "starts_with prefix",
           "whether it starts with `part`"),
      test("ends_with", "ends_with suffix", "whether it ends with `part`"),
      test("contains", "contains", "whether it holds `part`"),
      {.name = "strpos",
       .sqlNames = "strpos instr",
       .usage = "s, part",
       .doc = "where `part` first starts, from 1; otherwise 0",
       .operands = {Text, Text},
       .result = kInt64},
      order("less", "whether its bytes come before the string's"),
      order("greater", "whether its bytes come after the string's"),
      {.name = "compare",
       .doc = "-1, 0 or 1, by the order of their bytes",
       .operands = {Bytes, Bytes},
       .result = ColumnType{ColumnType::Kind::Int, 8}},
  };
}

std::vector<ScalarFunction> segfold::listPatternFunctions() {
  using enum TypeClass;
  constexpr LiteralKind kString = LiteralKind::Text;
  return {
      {.name = "like",
       .doc = "whether it matches a pattern, in which `%` is any text and `_` "
              "any character",
       .operands = {Bytes},
       .literals = {kString},
       .result = kBool},
      {.name = "like_escape",
       .doc =
           "as `like`, with a column of patterns, and an escape character or "
           "an empty string",
       .operands = {Text, Text},
       .literals = {kString},
       .result = kBool},
      {.name = "ilike_escape",
       .doc = "as `like_escape`, in any letter case",
       .operands = {Text, Text},
       .literals = {kString},
       .result = kBool},
      {.name = "regexp_matches",
       .sqlNames = "regexp_matches",
       .usage = "s, pattern[, options]",
       .doc = "whether some of it matches",
       .operands = {Text},
       .literals = {kString, kString},
       .result = kBool},
      {.name = "regexp_full_match",
       .sqlNames = "regexp_full_match",
       .usage = "s, pattern[, options]",
       .doc = "whether all of it matches",
       .operands = {Text},
       .literals = {kString, kString},
       .result = kBool},
      {.name = "regexp_extract",
       .sqlNames = "regexp_extract",
       .usage = "s, pattern[, group, options]",
       .doc = "the first match, or a group of it; empty if there is none",
       .operands = {Text},
       .literals = {kString, LiteralKind::Integer, kString}},
      {.name = "regexp_replace",
       .sqlNames = "regexp_replace",
       .usage = "s, pattern, other[, options]",
       .doc =
           "with the first match replaced; `\\1` in `other` is its first group",
       .operands = {Text},
       .literals = {kString, kString, kString}},
  };
}
