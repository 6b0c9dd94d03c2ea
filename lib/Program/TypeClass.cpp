// Says which types each class holds.

#include "Program/TypeClass.h"

#include "llvm/ADT/STLExtras.h"

using namespace segfold;

namespace {
struct ClassMembers {
  llvm::StringRef words;
  std::vector<ColumnType::Kind> kinds;
};
} // namespace

static ClassMembers getMembers(TypeClass typeClass) {
  using enum ColumnType::Kind;
  switch (typeClass) {
  case TypeClass::Bool:
    return {"a Boolean", {Bool}};
  case TypeClass::Integer:
    return {"an integer", {Int, UInt}};
  case TypeClass::Float:
    return {"a float", {Float}};
  case TypeClass::Exact:
    return {"an integer or a decimal", {Int, UInt, Decimal}};
  case TypeClass::Number:
    return {"a number", {Int, UInt, Float, Decimal}};
  case TypeClass::Ordered:
    return {"a number or a time",
            {Int, UInt, Float, Decimal, Date, Time, Timestamp, Duration}};
  case TypeClass::FixedWidth:
    return {"a number, a time or a Boolean",
            {Bool, Int, UInt, Float, Decimal, Date, Time, Timestamp, Duration}};
  case TypeClass::Calendar:
    return {"a date or a timestamp", {Date, Timestamp}};
  case TypeClass::Temporal:
    return {"a date, a time or a timestamp", {Date, Time, Timestamp}};
  case TypeClass::Text:
    return {"text", {Text}};
  case TypeClass::Bytes:
    return {"text or bytes", {Text, Binary}};
  case TypeClass::Lane:
    return {"a lane",
            {Int, UInt, Float, Decimal, Date, Time, Timestamp, Duration, Text,
             Binary}};
  case TypeClass::Any:
    return {"any value", {}};
  }
  llvm_unreachable("unknown class of types");
}

bool segfold::belongsTo(const ColumnType &type, TypeClass typeClass) {
  return typeClass == TypeClass::Any ||
         llvm::is_contained(getMembers(typeClass).kinds, type.kind);
}

llvm::StringRef segfold::describe(TypeClass typeClass) {
  return getMembers(typeClass).words;
}
