// Puts the values of parameters into a query's tree, as literals.

#include "SQL/Query.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"

#include <cmath>

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;

static bool spellsNumber(StringRef text) {
  static const auto *number =
      new llvm::Regex(R"(^-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$)");
  double value = 0;
  return number->match(text) && !text.getAsDouble(value) &&
         std::isfinite(value);
}

static bool spellsBoolean(StringRef text) {
  return text.equals_insensitive("true") || text.equals_insensitive("false");
}

const Parameter &Query::findParameter(const Token &name) {
  llvm::SmallVector<size_t, 1> found = findName(parameterNames, name.text);
  if (found.size() != 1)
    fail(ErrorCode::InvalidArgument, name.at,
         "expected one value for the parameter '" + name.text + "', got " +
             llvm::Twine(found.size()) +
             (found.empty() && !parameters.empty()
                  ? suggestName(parameterNames, name.text)
                  : ""));
  usedParameters.insert(found[0]);
  const Parameter &parameter = parameters.at(parameterNames[found[0]]);
  parameterBytes += parameter.value.size();
  checkLimit(parameterBytes, kMaxQueryBytes, name.at, "bytes of parameters");
  return parameter;
}

void Query::checkParameters() const {
  for (auto [index, name] : llvm::enumerate(parameterNames))
    if (!usedParameters.contains(index))
      segfold::fail(ErrorCode::InvalidArgument,
                    "the query has no parameter '{0}'", name);
}

Expr *Query::makeParameter(const Token &name) {
  const auto &[value, type] = findParameter(name);
  auto expect = [&](bool holds, StringRef what) {
    if (!holds)
      fail(ErrorCode::InvalidArgument, name.at,
           "expected the value of this parameter to be " + what);
  };
  expect(llvm::json::isUTF8(value), "in UTF-8");
  auto makeNode = [&](Expr::Kind kind, std::string text) {
    Expr *node = make(kind, {std::move(text), name.at});
    node->parameter = name.text;
    node->isUntyped = type == Parameter::Type::Untyped;
    return node;
  };
  auto makeCast = [&](const char *to, const char *detail = "") {
    Expr *cast = makeNode(Expr::Kind::Cast, to);
    cast->detail = detail;
    return append(cast, makeNode(Expr::Kind::String, value));
  };

  using enum Parameter::Type;
  switch (type) {
  case Text:
    return makeNode(Expr::Kind::String, value);
  case Number:
    expect(spellsNumber(value), "a number");
    return makeNode(Expr::Kind::Number, value);
  case Float:
    return makeCast("double");
  case Bool:
    expect(spellsBoolean(value), "true or false");
    return makeNode(Expr::Kind::Bool, value);
  case Date:
    return makeCast("date");
  case Time:
    return makeCast("time");
  case Timestamp:
    // This allows nanoseconds and an offset. A value has only what it spells.
    return makeCast("timestamptz", "ns,UTC");
  case Interval:
    return makeNode(Expr::Kind::Interval, value);
  case Null:
    return makeNode(Expr::Kind::Null, "");
  case Untyped:
    return makeNode(spellsNumber(value)    ? Expr::Kind::Number
                    : spellsBoolean(value) ? Expr::Kind::Bool
                                           : Expr::Kind::String,
                    value);
  }
  fail(ErrorCode::InvalidArgument, name.at,
       "this parameter has an unknown type");
}
