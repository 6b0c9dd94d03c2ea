// The values of a query's parameters.

#ifndef SEGFOLD_SEGFOLD_PARAMETERS_H
#define SEGFOLD_SEGFOLD_PARAMETERS_H

#include <map>
#include <string>

namespace segfold {

/// The value of a `$name`. It acts as a literal would, but is never read as
/// SQL, so it may hold anything.
struct Parameter {
  enum class Type {
    /// As a string, it takes the type of what it is compared with.
    Text,
    /// An integer or a decimal, such as "-1.50".
    Number,
    /// Such as "1.5e-3" or "nan".
    Float,
    /// "true" or "false".
    Bool,
    /// Such as "2024-03-01", "09:30:00", and both, with or without an offset.
    Date,
    Time,
    Timestamp,
    /// Such as "1 day 12 hours".
    Interval,
    Null,
    /// As people type it: text, unless it spells a number or a Boolean and is
    /// not compared with text.
    Untyped,
  };

  std::string value;
  Type type = Type::Text;
};

/// By their names, without the `$`. A query must use each.
using Parameters = std::map<std::string, Parameter>;

} // namespace segfold

#endif // SEGFOLD_SEGFOLD_PARAMETERS_H
