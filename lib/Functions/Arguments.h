// Reads a function's operands row by row, and collects its results.

#ifndef SEGFOLD_FUNCTIONS_ARGUMENTS_H
#define SEGFOLD_FUNCTIONS_ARGUMENTS_H

#include "Columns/Rows.h"
#include "Columns/Visit.h"
#include "Program/ScalarFunctions.h"

#include <arrow/buffer_builder.h>

namespace segfold {

/// The most bytes in a text that a function makes.
constexpr int64_t kMaxTextBytes = 64 << 20;

/// An array in any plain layout. A constant has one value, for every row.
class Operand {
public:
  Operand(const Values &values, const FunctionCall::Operand &declared);

  bool isValid(int64_t row) const { return isSet(validity, row * step); }
  /// For text and bytes.
  std::string_view getText(int64_t row) const {
    row *= step;
    if (layout == Layout::Views)
      return arrow::util::FromBinaryView(
          get<arrow::BinaryViewType::c_type>(row),
          values.data->buffers.data() + 2);
    bool isLarge = layout == Layout::LargeOffsets;
    int64_t start = isLarge ? get<int64_t>(row) : get<int32_t>(row);
    int64_t end = isLarge ? get<int64_t>(row + 1) : get<int32_t>(row + 1);
    return {bytes + start, static_cast<size_t>(end - start)};
  }
  /// Returns the bytes of all its texts, if they lie end to end.
  std::optional<std::string_view> getAllBytes() const {
    int64_t rows = values.getLength();
    if (layout == Layout::Views || isConstant() || !rows)
      return std::nullopt;
    return std::string_view(getText(0).begin(), getText(rows - 1).end());
  }
  /// For all but floats and bytes: the integer that it is stored as.
  __int128 getStored(int64_t row) const;
  /// That, within a range in which a few may be added.
  int64_t getCount(int64_t row) const {
    constexpr int64_t kMost = int64_t{1} << 60;
    return static_cast<int64_t>(
        std::clamp<__int128>(getStored(row), -kMost, kMost));
  }
  /// For any number.
  double getReal(int64_t row) const;

  bool isConstant() const { return !step; }

  const Values &values;
  const ColumnType &type;

private:
  enum class Layout { Fixed, Offsets, LargeOffsets, Views };

  template <typename T>
  const T &get(int64_t row) const {
    return static_cast<const T *>(entries)[row];
  }

  int64_t step;
  const uint8_t *validity;
  Layout layout = Layout::Fixed;
  Storage storage;
  /// The values, offsets or views.
  const void *entries;
  const char *bytes = nullptr;
  /// A decimal's stored units in one.
  double units;
};

/// Puts texts end to end.
class TextWriter {
public:
  explicit TextWriter(arrow::MemoryPool *pool) : bytes(pool) {}

  /// Returns room for so many more bytes of the current text.
  char *extend(size_t size) {
    auto wanted = static_cast<int64_t>(size);
    if (bytes.length() + wanted > bound)
      grow(wanted);
    char *room = bytes.mutable_data_as<char>() + bytes.length();
    bytes.UnsafeAdvance(wanted);
    return room;
  }
  void append(std::string_view text) {
    if (!text.empty())
      std::memcpy(extend(text.size()), text.data(), text.size());
  }
  /// Ends the current text, and returns the offset of the next.
  int64_t endText() {
    start = bytes.length();
    bound = std::min(bytes.capacity(), start + kMaxTextBytes);
    return start;
  }
  BufferPtr finish();

private:
  void grow(int64_t more);

  arrow::BufferBuilder bytes;
  int64_t start = 0, bound = 0;
};

/// One evaluation of a call. The methods that map give null for a row with a
/// null operand, if the function's rule says so, and do not visit it.
class Arguments {
public:
  Arguments(const FunctionCall &call, llvm::ArrayRef<ValuesPtr> values,
            int64_t rows, arrow::MemoryPool *pool);

  const Operand &operator[](size_t index) const { return operands[index]; }
  size_t size() const { return operands.size(); }

  /// `test` takes a row. It is false without asking outside `candidates`, if
  /// there are any.
  template <typename Test>
  Data mapToBits(Test test, const BufferPtr &candidates = nullptr) const {
    BufferPtr validity = findValidRows(), bits = allocateBits(rows, pool);
    const uint8_t *isValid = validity ? validity->data() : nullptr;
    uint8_t *holds = bits->mutable_data();
    for (uint32_t row :
         listRows(rows, candidates ? candidates->data() : nullptr, pool))
      holds[row / 8] |= (isSet(isValid, row) && test(row)) << row % 8;
    return makeResult({validity, bits});
  }

  /// `compute` takes a row, and gives its stored value, or nothing for null.
  template <typename T, typename Compute>
  Data mapToValues(Compute compute) const {
    PooledArray<T> results(rows, pool);
    BufferPtr validity = forEachRow([&](int64_t row, bool isValid) {
      std::optional<T> result;
      if (isValid)
        result = compute(row);
      results[row] = result.value_or(T());
      return result.has_value();
    });
    return makeResult({validity, results.buffer});
  }

  /// `write` takes a row and a `TextWriter`. It may return false for null.
  template <typename Write>
  Data mapToTexts(Write write) const {
    PooledArray<int64_t> offsets(rows + 1, pool);
    TextWriter writer(pool);
    offsets[0] = 0;
    BufferPtr validity = forEachRow([&](int64_t row, bool isValid) {
      if constexpr (std::is_void_v<decltype(write(row, writer))>) {
        if (isValid)
          write(row, writer);
      } else {
        isValid = isValid && write(row, writer);
      }
      offsets[row + 1] = writer.endText();
      return isValid;
    });
    return makeResult({validity, offsets.buffer, writer.finish()});
  }

  /// Returns a bit for each row that is to be visited, or null for all.
  BufferPtr findValidRows() const;
  Data makeResult(arrow::BufferVector buffers) const;

  const FunctionCall &call;
  const int64_t rows;
  arrow::MemoryPool *const pool;

private:
  /// Returns the validity that `visit` gives.
  template <typename Visit>
  BufferPtr forEachRow(Visit visit) const {
    BufferPtr validity = findValidRows();
    uint8_t *bits = validity ? validity->mutable_data() : nullptr;
    for (int64_t row = 0; row < rows; ++row) {
      bool isValid = isSet(bits, row);
      if (visit(row, isValid) == isValid)
        continue;
      if (!bits)
        bits = (validity = setAllRows())->mutable_data();
      arrow::bit_util::ClearBit(bits, row);
    }
    return validity;
  }
  BufferPtr setAllRows() const;

  llvm::SmallVector<Operand, 3> operands;
};

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_ARGUMENTS_H
