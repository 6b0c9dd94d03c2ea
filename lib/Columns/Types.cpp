// Relates Arrow's types and fields to segfold's.

#include "Columns/Types.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Intervals.h"
#include "Support/Names.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/api.h>
#include <arrow/compute/api.h>

using namespace segfold;

using arrow::Type;
using Kind = ColumnType::Kind;
using TypePtr = std::shared_ptr<arrow::DataType>;

const arrow::DataType &segfold::getValueType(const arrow::DataType &type) {
  if (const auto *coded = dynamic_cast<const arrow::DictionaryType *>(&type))
    return getValueType(*coded->value_type());
  if (const auto *runs = dynamic_cast<const arrow::RunEndEncodedType *>(&type))
    return getValueType(*runs->value_type());
  if (const auto *named = dynamic_cast<const arrow::ExtensionType *>(&type))
    return getValueType(*named->storage_type());
  return type;
}

std::optional<ColumnType>
segfold::getColumnType(const arrow::DataType &stored) {
  const arrow::DataType &type = getValueType(stored);
  Type::type id = type.id();
  auto bits = static_cast<unsigned>(type.bit_width());
  if (id == Type::NA)
    return ColumnType{Kind::Int, 32};
  if (id == Type::BOOL)
    return ColumnType{Kind::Bool};
  if (arrow::is_integer(id))
    return ColumnType{arrow::is_signed_integer(id) ? Kind::Int : Kind::UInt,
                      bits};
  if (arrow::is_floating(id))
    return ColumnType{Kind::Float, std::max(bits, 32U)};
  if (const auto *decimal = dynamic_cast<const arrow::DecimalType *>(&type)) {
    // Arrow allows a negative scale, and one past the precision.
    int scale = std::max(decimal->scale(), 0);
    int whole = std::max(decimal->precision() - decimal->scale(), 0);
    if (whole + scale > 38)
      return std::nullopt;
    return ColumnType{Kind::Decimal, 0, static_cast<unsigned>(whole + scale),
                      static_cast<unsigned>(scale)};
  }
  if (id == Type::DATE32 || id == Type::DATE64)
    return ColumnType{Kind::Date};
  if (const auto *time = dynamic_cast<const arrow::TimeType *>(&type))
    return ColumnType{Kind::Time, 0, 0, 3U * time->unit()};
  if (const auto *stamp = dynamic_cast<const arrow::TimestampType *>(&type))
    return ColumnType{Kind::Timestamp, 0, 0, 3U * stamp->unit(),
                      stamp->timezone()};
  if (const auto *span = dynamic_cast<const arrow::DurationType *>(&type))
    return ColumnType{Kind::Duration, 0, 0, 3U * span->unit()};
  if (id == Type::INTERVAL_MONTH_DAY_NANO)
    return ColumnType{Kind::Duration, 0, 0, 6};
  if (arrow::is_string(id) || id == Type::STRING_VIEW)
    return ColumnType{Kind::Text};
  if (arrow::is_binary(id) || id == Type::BINARY_VIEW ||
      id == Type::FIXED_SIZE_BINARY)
    return ColumnType{Kind::Binary};
  return std::nullopt;
}

TypePtr segfold::getArrowType(const ColumnType &type) {
  auto unit = static_cast<arrow::TimeUnit::type>(type.scale / 3);
  size_t width = llvm::Log2_32(std::max(type.bits / 8, 1U));
  switch (type.kind) {
  case Kind::Bool:
    return arrow::boolean();
  case Kind::Int:
    return type.bits == 128 ? arrow::decimal128(38, 0)
                            : arrow::SignedIntTypes()[width];
  case Kind::UInt:
    return arrow::UnsignedIntTypes()[width];
  case Kind::Float:
    return type.bits == 32 ? arrow::float32() : arrow::float64();
  case Kind::Decimal:
    return arrow::decimal128(static_cast<int>(type.precision),
                             static_cast<int>(type.scale));
  case Kind::Date:
    return arrow::date32();
  case Kind::Time:
    return type.scale <= 3 ? arrow::time32(unit) : arrow::time64(unit);
  case Kind::Timestamp:
    return arrow::timestamp(unit, type.zone);
  case Kind::Duration:
    return arrow::duration(unit);
  case Kind::Text:
    return arrow::large_utf8();
  case Kind::Binary:
    break;
  }
  return arrow::large_binary();
}

TypePtr segfold::widen(const TypePtr &first, const TypePtr &second) {
  if (getValueType(*first).id() == Type::NA)
    return second;
  std::optional<ColumnType> a = getColumnType(*first),
                            b = getColumnType(*second);
  if (!a || !b || a == b || getValueType(*second).id() == Type::NA ||
      (a->kind != b->kind && !(a->isNumber() && b->isNumber())))
    return first;
  if (a->kind == Kind::Float || b->kind == Kind::Float)
    return arrow::float64();
  // Neither file's zone has the better claim, and their order must not matter.
  if (a->zone != b->zone && !a->zone.empty() && !b->zone.empty())
    return getArrowType(
        {Kind::Timestamp, 0, 0, std::max(a->scale, b->scale), "UTC"});
  auto merged = arrow::field("", getArrowType(*a))
                    ->MergeWith(arrow::field("", getArrowType(*b)),
                                arrow::Field::MergeOptions::Permissive());
  return merged.ok() && getColumnType(*(*merged)->type()) ? (*merged)->type()
                                                          : first;
}

/// Whether values of the two types can mean the same.
static bool areAlike(const ColumnType &a, const ColumnType &b) {
  if (a.kind == b.kind)
    return a.zone.empty() == b.zone.empty();
  auto isOnWallClock = [](const ColumnType &type) {
    return type.kind == Kind::Date ||
           (type.kind == Kind::Timestamp && type.zone.empty());
  };
  return (a.isNumber() && b.isNumber()) || (a.isBytes() && b.isBytes()) ||
         (isOnWallClock(a) && isOnWallClock(b));
}

std::shared_ptr<arrow::Array>
segfold::castExactly(std::shared_ptr<arrow::Array> values, const TypePtr &type,
                     std::string_view subject, arrow::MemoryPool *pool) {
  namespace compute = arrow::compute;
  if (values->type()->Equals(*type))
    return values;
  if (values->type_id() == Type::INTERVAL_MONTH_DAY_NANO)
    return castExactly(
        arrow::MakeArray(convertIntervals(*values->data(), subject, pool)),
        type, subject, pool);
  compute::ExecContext context(pool);
  // Arrow would keep a slice's offsets, which may not fit 32 bits.
  if (arrow::is_large_binary_like(values->type_id()) &&
      arrow::is_binary_like(type->id()) && values->length() &&
      values->data()->GetValues<int64_t>(1)[values->length()] > INT32_MAX)
    values = check(arrow::Concatenate({values}, pool), subject);
  if (values->null_count() == values->length() &&
      (values->length() || values->type_id() == Type::NA))
    return check(arrow::MakeArrayOfNull(type, values->length(), pool));

  std::optional<ColumnType> from = getColumnType(*values->type());
  std::optional<ColumnType> to = getColumnType(*type);
  auto refuse = [&](std::string_view why) {
    fail(ErrorCode::SchemaMismatch, "{0}: expected {1}, got {2}{3}", subject,
         to ? to->str() : type->ToString(),
         from ? from->str() : values->type()->ToString(), why);
  };
  if (!from || !to ? from != to : !areAlike(*from, *to))
    refuse("");

  // Arrow's own checks let some values round, and refuse some that are exact.
  // Converting back settles it.
  bool isChecked =
      !from || !to || from->isBytes() ||
      (arrow::is_integer(values->type_id()) && arrow::is_integer(type->id()));
  auto convert =
      [&](const arrow::Array &source, const TypePtr &target,
          bool isSafe) -> arrow::Result<std::shared_ptr<arrow::Array>> {
    compute::CastOptions options(isSafe);
    options.allow_int_overflow = false;
    if (!arrow::is_integer(source.type_id()) ||
        !arrow::is_decimal(target->id()))
      return compute::Cast(source, target, options, &context);
    ARROW_ASSIGN_OR_RAISE(
        auto whole,
        compute::Cast(source, arrow::decimal128(38, 0), options, &context));
    return compute::Cast(*whole, target, options, &context);
  };
  auto converted =
      convert(*values, type, isChecked || arrow::is_decimal(type->id()));
  if (converted.ok() && isChecked)
    return *converted;
  if (converted.ok())
    if (auto back = convert(**converted, values->type(), false);
        back.ok() &&
        (*back)->Equals(*values, arrow::EqualOptions().nans_equal(true)))
      return *converted;
  if (converted.status().IsOutOfMemory())
    check(converted.status(), subject);
  if (from && from == to && from->isBytes())
    fail(ErrorCode::Limit, "{0}: expected values of less than 2 GiB", subject);
  refuse(" with values that would change");
  return nullptr;
}

int segfold::findField(const arrow::Schema &schema, llvm::StringRef name,
                       std::string_view subject) {
  std::vector<std::string> names = schema.field_names();
  llvm::SmallVector<size_t, 1> found = findName(names, name);
  if (found.empty())
    fail(ErrorCode::NotFound, "{0} has no column '{1}'{2}", subject, name,
         suggestName(names, name));
  if (found.size() > 1)
    fail(ErrorCode::SchemaMismatch, "{0} has {1} columns named '{2}'", subject,
         found.size(), name);
  return static_cast<int>(found[0]);
}
