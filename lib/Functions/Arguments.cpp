// Reads a function's operands row by row, and collects its results.

#include "Functions/Arguments.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"

#include <cmath>

using namespace segfold;

Operand::Operand(const Values &values, const FunctionCall::Operand &declared)
    : values(values), type(declared.type), step(!declared.isConstant),
      validity(values.getValidity()), units(std::pow(10.0, type.scale)) {
  if (!type.isBytes()) {
    storage = values.getLane().storage;
    entries = values.getLane().values;
    return;
  }
  const arrow::ArrayData &data = *values.data;
  if (arrow::is_binary_view_like(data.type->id())) {
    layout = Layout::Views;
    entries = data.GetValues<arrow::BinaryViewType::c_type>(1);
    return;
  }
  bytes = data.GetValues<char>(2, 0);
  if (arrow::is_large_binary_like(data.type->id())) {
    layout = Layout::LargeOffsets;
    entries = data.GetValues<int64_t>(1);
  } else {
    layout = Layout::Offsets;
    entries = data.GetValues<int32_t>(1);
  }
}

__int128 Operand::getStored(int64_t row) const {
  row *= step;
  if (storage.bits <= 64)
    return visitIntegers({storage, entries}, [&](auto integers) -> __int128 {
      return integers[row];
    });
  __int128 stored;
  std::memcpy(&stored, &get<uint64_t>(2 * row), sizeof(stored));
  return stored;
}

double Operand::getReal(int64_t row) const {
  if (storage.kind == Storage::Kind::Float)
    return storage.bits == 32 ? get<float>(row * step)
                              : get<double>(row * step);
  __int128 stored = getStored(row);
  // Converting all 128 bits takes a call.
  auto low = static_cast<int64_t>(stored);
  return (low == stored ? static_cast<double>(low)
                        : static_cast<double>(stored)) /
         units;
}

void TextWriter::grow(int64_t more) {
  if (bytes.length() + more - start > kMaxTextBytes)
    fail(ErrorCode::Limit,
         "expected a function to make a text of at most {0} MiB",
         kMaxTextBytes >> 20);
  check(bytes.Reserve(std::max<int64_t>(more, 1 << 12)));
  bound = std::min(bytes.capacity(), start + kMaxTextBytes);
}

BufferPtr TextWriter::finish() {
  return check(bytes.Finish(/*shrink_to_fit=*/false));
}

Arguments::Arguments(const FunctionCall &call, llvm::ArrayRef<ValuesPtr> values,
                     int64_t rows, arrow::MemoryPool *pool)
    : call(call), rows(rows), pool(pool) {
  for (auto [array, declared] : llvm::zip_equal(values, call.operands))
    operands.emplace_back(*array, declared);
}

BufferPtr Arguments::setAllRows() const {
  BufferPtr bits = allocateBits(rows, pool);
  std::fill_n(bits->mutable_data(), bits->size(), 0xFF);
  return bits;
}

BufferPtr Arguments::findValidRows() const {
  BufferPtr valid;
  if (!call.function->keepsNulls())
    return valid;
  for (const Operand &operand : operands)
    if (const uint8_t *own = operand.values.getValidity()) {
      valid = valid ? valid : setAllRows();
      uint8_t *bits = valid->mutable_data();
      std::transform(bits, bits + (rows + 7) / 8, own, bits, std::bit_and());
    }
  return valid;
}

Data Arguments::makeResult(arrow::BufferVector buffers) const {
  return arrow::ArrayData::Make(getArrowType(call.result), rows,
                                std::move(buffers));
}
