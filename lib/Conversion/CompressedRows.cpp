// Folds a dense strip by way of a copy of its selected rows, side by side.

#include "Conversion/CompressedRows.h"

#include "Conversion/SinkUpdates.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// The 32-bit values that one instruction compresses.
constexpr int64_t kCompressRows = 16;
/// More would crowd the first-level cache.
constexpr size_t kMaxColumns = 6;
/// The rows that are folded at a time, into a table and into sinks. The lanes
/// are prefetched once for each table's step of them.
constexpr int64_t kTableStep = 8, kSinkStep = 16;
constexpr int64_t kUnrolledRows = 4;

static Bundle withoutGroups(Bundle bundle) {
  bundle.by = nullptr;
  return bundle;
}

/// With a filter, a walk gathers and reads fields for the selected rows alone,
/// and is faster.
bool CompressedRows::canServe(const Bundle &bundle) {
  auto isField = [](BufferOp lane) { return lane.getStride().has_value(); };
  if (bundle.where && llvm::any_of(getRowLanes(bundle.getColumns()), isField))
    return false;
  bool gathersAll = !bundle.where && bundle.gathersGroups();
  return bundle.by && (gathersAll ? withoutGroups(bundle) : bundle).isCheap() &&
         bundle.getColumns().size() <= kMaxColumns;
}

//===----------------------------------------------------------------------===//
// Filling
//===----------------------------------------------------------------------===//

/// Not every CPU that compresses 32-bit elements compresses narrower ones.
static Type getBufferType(Type element) {
  if (element.getIntOrFloatBitWidth() >= 32)
    return element;
  return IntegerType::get(element.getContext(), 32);
}

/// Stores a vector's `selected` elements, or all, from `row` of a buffer on.
void CompressedRows::append(Value column, size_t index, Value row,
                            Value selected) {
  Type element = getBufferType(getElementTypeOrSelf(column));
  if (element.isInteger(32))
    column = e.resize(column, 32, false);
  auto store = [&](Value vector, Value at) {
    e.store(vector, e.at(buffers[index], element, at));
  };
  if (!selected || element.getIntOrFloatBitWidth() == 32)
    return store(selected ? e.compress(column, selected) : column, row);
  // LLVM would split so wide a vector by way of memory.
  for (int64_t first : {int64_t{0}, kCompressRows / 2}) {
    auto half = llvm::to_vector(llvm::seq(first, first + kCompressRows / 2));
    Value wanted = e.create<vector::ShuffleOp>(selected, selected, half);
    store(e.compress(e.create<vector::ShuffleOp>(column, column, half), wanted),
          row);
    row = e.add(row, e.popcount(wanted));
  }
}

/// Returns the count of rows. Those whose groups are past the bound are left
/// out. In a table their group becomes K, and so does that of one more vector
/// of rows, into which the last step may run.
Value CompressedRows::fill(const Bundle &bundle, const Strip &strip,
                           Partials *table) {
  auto groups = static_cast<int64_t>(bundle.groups.value_or(0));
  Variable count(e, "num_compressed", e.i64(0));
  strip.forEachVector(kCompressRows, [&](Value first, Value selected) {
    RowEvaluator evaluate(e, first, kCompressRows);
    Value row = count.get();
    if (!bundle.where)
      selected = nullptr;
    if (bound) {
      Value group = evaluate.getGroup(bundle.by);
      if (table)
        group = e.binary<arith::MinUIOp>(group, groups);
      else
        selected =
            e.bitAnd(selected, e.below(group, e.splat(group.getType(), bound)));
      append(e.resize(group, 32, false), 0, row, selected);
    }
    SmallVector<Value> vectors =
        holdsWords
            ? table->encode(evaluate, kCompressRows)
            : SmallVector<Value>(llvm::map_range(columns, std::ref(evaluate)));
    for (auto [i, vector] : llvm::enumerate(vectors))
      append(vector, 1 + i, row, selected);
    count.set(
        e.add(row, selected ? e.popcount(selected) : e.i64(kCompressRows)));
  });
  if (table)
    append(e.get(VectorType::get(kCompressRows, e.getI32Type()), groups), 0,
           count.get(), nullptr);
  return count.get();
}

//===----------------------------------------------------------------------===//
// Folding
//===----------------------------------------------------------------------===//

Value CompressedRows::get(size_t index, Type element, Value row) {
  Value value = e.loadAt(getBufferType(element), buffers[index], row);
  if (value.getType() == element)
    return value;
  return e.resize(value, element.getIntOrFloatBitWidth(), false);
}

RowEvaluator CompressedRows::getRow(const Bundle &bundle, Value row) {
  RowEvaluator evaluate(e, nullptr);
  if (bound)
    evaluate.assume(bundle.by,
                    e.resize(get(0, e.getI32Type(), row),
                             getElementType(bundle.by).getIntOrFloatBitWidth(),
                             false));
  for (auto [i, column] : llvm::enumerate(columns))
    evaluate.assume(column,
                    get(1 + i, getMachineType(getElementType(column)), row));
  return evaluate;
}

void CompressedRows::addToTable(const Bundle &bundle, Partials &table,
                                Value first) {
  auto getWords = [&](Value row) {
    if (!holdsWords) {
      RowEvaluator evaluate = getRow(bundle, row);
      return table.encode(evaluate);
    }
    SmallVector<Value> words;
    for (unsigned word = 0; word < table.getWords(); ++word)
      words.push_back(get(1 + word, table.getType(word), row));
    return words;
  };
  auto addRows = [&](Value from, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      Value row = e.add(from, i);
      table.addRow(getWords(row),
                   e.resize(get(0, e.getI32Type(), row), 64, false));
    }
  };
  if (table.getWords() == 1)
    return addRows(first, kTableStep);
  e.forRange(first, e.add(first, kTableStep), 2,
             [&](Value pair) { addRows(pair, 2); });
}

void CompressedRows::addToSinks(const Bundle &bundle, Value first,
                                Value count) {
  auto forStep = [&](Value from, Emitter::LoopBody body) {
    e.forRange(from, e.min(e.add(from, kSinkStep), count), body);
  };
  whenSinksAreLarge(e, bundle, [&] {
    forStep(e.add(first, kSinkStep),
            [&](Value row) { prefetchSlots(e, bundle, getRow(bundle, row)); });
  });
  auto update = [&](Value row) {
    updateSinks(e, bundle, getRow(bundle, row), /*isInside=*/bound != nullptr);
  };
  auto updateEach = [&] { forStep(first, update); };
  if (!bound || bundle.updates.size() > 2)
    return updateEach();
  // So short a loop would spend as long on its own branch as on a row.
  Value end = e.add(first, kSinkStep);
  e.when(e.below(count, end), updateEach, [&] {
    e.forRange(first, end, kUnrolledRows, [&](Value row) {
      for (int64_t i = 0; i < kUnrolledRows; ++i)
        update(e.add(row, i));
    });
  });
}

void CompressedRows::fold(const Bundle &bundle, Strip strip, Partials *table) {
  bound = table || bundle.where ? getSharedGroups(e, bundle) : nullptr;
  columns = (bound ? withoutGroups(bundle) : bundle).getColumns();
  holdsWords = table && !bundle.where && table->getWords() <= kMaxColumns;
  while (buffers.size() <= (holdsWords ? table->getWords() : columns.size()))
    buffers.push_back(e.name(
        "compressed", e.allocate(e.getI64Type(), kStripRows + kCompressRows)));
  SmallVector<BufferOp> upcoming = std::exchange(strip.upcoming, {});
  Value count = fill(bundle, strip, table);

  // However many rows there are, the prefetches are spread evenly among them.
  int64_t step = table ? kTableStep : kSinkStep;
  Value rows = e.mul(e.sub(strip.end, strip.begin), kWordRows * kTableStep);
  Value pace = e.binary<arith::DivUIOp>(e.resize(rows, 32, false),
                                        e.resize(e.max(count, 1), 32, false));
  Variable ahead(e, "prefetched",
                 e.mul(e.add(strip.begin, kStripWords), kWordRows));
  e.forRange(0, count, step, [&](Value first) {
    for (int64_t done = 0; done < step; done += kTableStep) {
      prefetchRow(e, upcoming, ahead.get());
      ahead.set(e.add(ahead.get(), e.resize(pace, 64, false)));
    }
    table ? addToTable(bundle, *table, first)
          : addToSinks(bundle, first, count);
  });
}
