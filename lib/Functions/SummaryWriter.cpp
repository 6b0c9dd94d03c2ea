// Computes each kind of summary.

#include "Functions/SummaryWriter.h"

#include "Columns/Types.h"
#include "Functions/FloatSum.h"
#include "Functions/HyperLogLog.h"
#include "Support/Fail.h"

#include <cmath>

using namespace segfold;

namespace {
/// A value of any type, apart from the array that it came from.
struct Scalar {
  static Scalar read(const Operand &operand, int64_t row) {
    if (operand.type.isBytes())
      return {.text = std::string(operand.getText(row))};
    if (operand.type.kind == ColumnType::Kind::Float)
      return {.real = operand.getReal(row)};
    return {operand.getStored(row)};
  }

  bool isSame(const Scalar &other) const {
    return stored == other.stored && text == other.text &&
           (real == other.real || (std::isnan(real) && std::isnan(other.real)));
  }

  __int128 stored = 0;
  double real = 0;
  std::string text = {};
};

using MaybeScalar = std::optional<Scalar>;
} // namespace

/// Calls `visit` with the operands and each row that has no null.
template <typename Visit>
static void forEachFullRow(ReadSummaryRows read, Visit visit) {
  read([&](const SummaryRows &rows) {
    for (int64_t row = rows.first; row < rows.end; ++row)
      if (llvm::all_of(rows.operands,
                       [&](const Operand &x) { return x.isValid(row); }))
        visit(rows.operands, row);
  });
}

/// Returns an operand that only a plan written by hand can get wrong.
static int64_t readBounded(const Operand &operand, int64_t row, int64_t most,
                           llvm::StringRef what) {
  __int128 value = operand.getStored(row);
  if (value < 0 || value > most)
    fail(ErrorCode::Overflow, "expected {0} from 0 to {1} in a summary", what,
         most);
  return static_cast<int64_t>(value);
}

static uint64_t readWeight(llvm::ArrayRef<Operand> x, int64_t row) {
  return readBounded(x[1], row, INT64_MAX, "a count");
}

//===----------------------------------------------------------------------===//
// Quantiles and the mode
//===----------------------------------------------------------------------===//

/// Each product is a statement, so that no CPU fuses it with the sum.
static double blend(double from, double to, double share) {
  double first = from * (1 - share);
  double second = to * share;
  double blended = from == to || share == 0 ? from : first + second;
  return std::isnan(blended) ? NAN : blended;
}

/// Each type is rounded as DuckDB does it.
static __int128 blendStored(__int128 from, __int128 to, uint64_t parts,
                            const ColumnType &type) {
  constexpr uint64_t kAll = QuantilePlace::kParts;
  bool descends = to < from;
  if (descends) {
    std::swap(from, to);
    parts = kAll - parts;
  }
  // In two steps, since the gap may have 128 bits.
  auto gap = static_cast<unsigned __int128>(to) - from;
  auto low = gap % kAll * parts;
  auto below = static_cast<__int128>(from + gap / kAll * parts + low / kAll);
  auto rest = static_cast<uint64_t>(low % kAll);
  if (type.kind != ColumnType::Kind::Decimal)
    return below + (2 * rest + (below >= 0) > kAll);
  return below + (rest && (type.precision > 18 ? below < 0 : descends));
}

static Scalar interpolate(const Scalar &from, const Scalar &to,
                          const QuantilePlace &place, const ColumnType &type,
                          const RuntimeColumn &result) {
  // These have their own precision in each step, as in DuckDB.
  if (float gap = static_cast<float>(to.real) - static_cast<float>(from.real);
      type == ColumnType{ColumnType::Kind::Float, 32} && std::isfinite(gap))
    return {.real = from.real + static_cast<float>(gap * place.share)};
  if (type.kind == ColumnType::Kind::Float)
    return {.real = blend(from.real, to.real, place.share)};
  if (result.type.kind == ColumnType::Kind::Float)
    return {.real = blend(static_cast<double>(from.stored),
                          static_cast<double>(to.stored), place.share)};
  if (type.kind == ColumnType::Kind::Decimal)
    return {blendStored(from.stored, to.stored, place.countParts(), type)};
  int64_t finer = type.kind == ColumnType::Kind::Date ? 86'400 : 1;
  for (unsigned scale = type.scale; scale < result.type.scale; ++scale)
    finer *= 10;
  __int128 time = blendStored(from.stored * finer, to.stored * finer,
                              place.countParts(), type);
  if (time != static_cast<int64_t>(time))
    throw Error(ErrorCode::Overflow,
                describeFailure(result.description, {kDoesNotFit}));
  return {time};
}

static MaybeScalar findQuantile(ReadSummaryRows read, const ColumnType &type,
                                const RuntimeColumn &column) {
  uint64_t count = 0;
  forEachFullRow(read, [&](llvm::ArrayRef<Operand> x, int64_t row) {
    if (__builtin_add_overflow(count, readWeight(x, row), &count))
      throw Error(ErrorCode::Overflow,
                  describeFailure(column.description, {kDoesNotFit}));
  });
  if (!count)
    return std::nullopt;
  QuantilePlace place(column.summary->kind, column.fraction, count);
  std::array<Scalar, 2> ends;
  uint64_t passed = 0;
  forEachFullRow(read, [&](llvm::ArrayRef<Operand> x, int64_t row) {
    uint64_t first = std::exchange(passed, passed + readWeight(x, row));
    for (auto [end, position] : llvm::zip(ends, place.positions))
      if (first <= position && position < passed)
        end = Scalar::read(x[0], row);
  });
  if (column.summary->kind == Summary::Kind::QuantileDisc)
    return ends[0];
  return interpolate(ends[0], ends[1], place, type, column);
}

/// The least value wins a tie.
static MaybeScalar findMode(ReadSummaryRows read) {
  MaybeScalar best;
  Scalar current;
  __int128 most = 0, count = 0;
  forEachFullRow(read, [&](llvm::ArrayRef<Operand> x, int64_t row) {
    if (Scalar value = Scalar::read(x[0], row); !value.isSame(current)) {
      current = std::move(value);
      count = 0;
    }
    count += readWeight(x, row);
    if (count > most) {
      best = current;
      most = count;
    }
  });
  return best;
}

//===----------------------------------------------------------------------===//
// Sketches
//===----------------------------------------------------------------------===//

static MaybeScalar addBands(ReadSummaryRows read) {
  FloatSum sum;
  forEachFullRow(read, [&](llvm::ArrayRef<Operand> x, int64_t row) {
    sum.add(static_cast<int>(readBounded(x[0], row, kNaNBand, "a band")),
            x[1].getStored(row), x[2].getStored(row));
  });
  std::optional<double> real = sum.round();
  return real ? MaybeScalar({.real = *real}) : std::nullopt;
}

static Scalar countRegisters(ReadSummaryRows read) {
  std::array<int, kGreatestRank + 1> counts = {kRegisters};
  int64_t current = -1, rank = 0;
  forEachFullRow(read, [&](llvm::ArrayRef<Operand> x, int64_t row) {
    int64_t own = readBounded(x[0], row, kRegisters - 1, "a register");
    if (std::exchange(current, own) != own)
      rank = 0;
    --counts[rank];
    rank = std::max(rank, readBounded(x[1], row, kGreatestRank, "a rank"));
    ++counts[rank];
  });
  return {std::llround(std::min(estimateDistinctCount(counts), 0x1p62))};
}

//===----------------------------------------------------------------------===//
// SummaryWriter
//===----------------------------------------------------------------------===//

static MaybeScalar summarize(ReadSummaryRows read, const ColumnType &type,
                             const RuntimeColumn &column) {
  switch (column.summary->kind) {
  case Summary::Kind::QuantileCont:
  case Summary::Kind::QuantileDisc:
    return findQuantile(read, type, column);
  case Summary::Kind::Mode:
    return findMode(read);
  case Summary::Kind::FloatSum:
    return addBands(read);
  case Summary::Kind::DistinctCount:
    return countRegisters(read);
  }
  llvm_unreachable("unknown summary");
}

SummaryWriter::SummaryWriter(const RuntimeColumn &column,
                             const ColumnType &type, int64_t count,
                             arrow::MemoryPool *pool)
    : column(column), type(type), validity(allocateBits(count, pool)),
      offsets(count + 1, pool), bytes(pool) {
  offsets[0] = 0;
}

void SummaryWriter::add(ReadSummaryRows read) {
  MaybeScalar found = summarize(read, type, column);
  arrow::bit_util::SetBitTo(validity->mutable_data(), written,
                            found.has_value());
  Scalar value = std::move(found).value_or(Scalar());
  auto [kind, bits] = column.type.getStorage();
  if (kind == Storage::Kind::Float)
    value.stored = bits == 32
                       ? std::bit_cast<int32_t>(static_cast<float>(value.real))
                       : std::bit_cast<int64_t>(value.real);
  bytes.append(
      column.type.isBytes()
          ? value.text
          : std::string_view(reinterpret_cast<const char *>(&value.stored),
                             bits / 8));
  offsets[++written] = bytes.endText();
}

Data SummaryWriter::finish() {
  arrow::BufferVector buffers = {validity, bytes.finish()};
  if (column.type.isBytes())
    buffers.insert(buffers.begin() + 1, offsets.buffer);
  return arrow::ArrayData::Make(getArrowType(column.type), written, buffers);
}
