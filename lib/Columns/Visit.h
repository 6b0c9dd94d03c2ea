// Calls generic code with an array's values in their C++ type.

#ifndef SEGFOLD_COLUMNS_VISIT_H
#define SEGFOLD_COLUMNS_VISIT_H

#include "Columns/Column.h"

#include <arrow/type_traits.h>
#include <arrow/util/binary_view_util.h>
#include <arrow/util/bit_util.h>

namespace segfold {

/// Whether row `i` has its bit. No bitmap stands for all ones.
inline bool isSet(const uint8_t *bitmap, int64_t i) {
  return !bitmap || arrow::bit_util::GetBit(bitmap, i);
}

/// Reads bits as an array of 0 and 1.
struct BitReader {
  const uint8_t *bits;
  uint8_t operator[](int64_t i) const {
    return arrow::bit_util::GetBit(bits, i);
  }
};

/// Calls `visit` with something to index, for bits or integers up to 64 bits.
template <typename Visit>
auto visitIntegers(const Values::Lane &lane, Visit visit) {
  auto as = [&]<typename Signed>(Signed) {
    using Unsigned = std::make_unsigned_t<Signed>;
    if (lane.storage.kind == Storage::Kind::Signed)
      return visit(static_cast<const Signed *>(lane.values));
    return visit(static_cast<const Unsigned *>(lane.values));
  };
  switch (lane.storage.bits) {
  case 1:
    return visit(BitReader{static_cast<const uint8_t *>(lane.values)});
  case 8:
    return as(int8_t());
  case 16:
    return as(int16_t());
  case 32:
    return as(int32_t());
  default:
    return as(int64_t());
  }
}

/// Calls `visit` with an unsigned integer of 1, 2, 4 or 8 bytes.
template <typename Visit>
auto visitWord(int64_t bytes, Visit visit) {
  switch (bytes) {
  case 1:
    return visit(uint8_t());
  case 2:
    return visit(uint16_t());
  case 4:
    return visit(uint32_t());
  default:
    return visit(uint64_t());
  }
}

/// Calls `visit` with a count of bytes. The usual ones are constants, so that a
/// copy of that many needs no call.
template <typename Visit>
void visitWidth(int64_t bytes, Visit visit) {
  switch (bytes) {
  case 4:
    return visit(std::integral_constant<int64_t, 4>());
  case 8:
    return visit(std::integral_constant<int64_t, 8>());
  case 16:
    return visit(std::integral_constant<int64_t, 16>());
  default:
    return visit(bytes);
  }
}

/// Calls `visit` with a function from a valid row to its bytes, for text and
/// bytes in any layout, and for other values of whole bytes.
template <typename Visit>
auto visitBytes(const arrow::ArrayData &data, Visit visit) {
  auto withOffsets = [&](const auto *offsets) {
    const char *bytes = data.GetValues<char>(2, 0);
    return visit([=](int64_t i) {
      return std::string_view(bytes + offsets[i], offsets[i + 1] - offsets[i]);
    });
  };
  arrow::Type::type id = data.type->id();
  if (arrow::is_binary_like(id))
    return withOffsets(data.GetValues<int32_t>(1));
  if (arrow::is_large_binary_like(id))
    return withOffsets(data.GetValues<int64_t>(1));
  if (arrow::is_binary_view_like(id))
    return visit([views = data.GetValues<arrow::BinaryViewType::c_type>(1),
                  buffers = data.buffers.data() + 2](int64_t i) {
      return arrow::util::FromBinaryView(views[i], buffers);
    });
  int64_t width = data.type->byte_width();
  const char *bytes = data.GetValues<char>(1, data.offset * width);
  return visit(
      [=](int64_t i) { return std::string_view(bytes + i * width, width); });
}

} // namespace segfold

#endif // SEGFOLD_COLUMNS_VISIT_H
