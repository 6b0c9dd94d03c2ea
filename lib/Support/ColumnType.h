// The types of columns, as the compiler and the runtime both know them.

#ifndef SEGFOLD_SUPPORT_COLUMNTYPE_H
#define SEGFOLD_SUPPORT_COLUMNTYPE_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace segfold {

/// How values lie in memory.
struct Storage {
  enum class Kind : uint8_t { None, Bit, Signed, Unsigned, Float };

  Kind kind = Kind::None;
  uint8_t bits = 0;

  explicit operator bool() const { return kind != Kind::None; }
  bool operator==(const Storage &) const = default;
};

/// What values mean, whichever of Arrow's layouts holds them.
struct ColumnType {
  enum class Kind {
    Bool,
    Int,
    UInt,
    Float,
    Decimal,
    Date,
    Time,
    Timestamp,
    Text,
    Binary,
    Duration,
  };

  Kind kind = Kind::Bool;
  /// For integers and floats. An integer of 128 bits has at most 38 digits.
  unsigned bits = 0;
  unsigned precision = 0;
  /// A decimal's digits after the point, or a time's after the second.
  unsigned scale = 0;
  std::string zone;

  bool operator==(const ColumnType &) const = default;

  bool isNumber() const { return kind >= Kind::Int && kind <= Kind::Decimal; }
  bool isBytes() const { return kind == Kind::Text || kind == Kind::Binary; }
  /// Whether it counts seconds, or the fractions of one that `scale` gives.
  bool hasTimeUnit() const {
    return kind == Kind::Time || kind == Kind::Timestamp ||
           kind == Kind::Duration;
  }
  /// Whether it is stored as bits, or as integers of up to 64 bits.
  bool isCountable() const {
    return !isBytes() && kind != Kind::Float && getStorage().bits <= 64;
  }

  /// Returns the storage in Arrow's plain layout, which is none for bytes.
  Storage getStorage() const;

  /// Returns a name such as "int32", "decimal(15,2)" or "timestamp(us,UTC)".
  /// Files hold these names, so they never change.
  std::string str() const;
  static std::optional<ColumnType> parse(llvm::StringRef name);
};

/// Whether a zone is absent or UTC, so that its clocks show the stored value.
inline bool isUniversal(llvm::StringRef zone) {
  return zone.empty() || zone == "UTC" || zone == "Etc/UTC" || zone == "+00:00";
}

} // namespace segfold

#endif // SEGFOLD_SUPPORT_COLUMNTYPE_H
