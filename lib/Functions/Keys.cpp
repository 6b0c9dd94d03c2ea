// Tests whether values are among a call's literals, and makes keys of tuples.

#include "Columns/LabelSet.h"
#include "Columns/Types.h"
#include "Functions/Functions.h"

#include <arrow/api.h>

#include <cmath>

using namespace segfold;

static BoundFunction bindMembershipTest(const FunctionCall &call,
                                        arrow::MemoryPool *pool) {
  std::vector<std::string_view> literals;
  for (size_t i = 0; i < call.literals.size(); ++i)
    literals.emplace_back(call.getText(i));
  const ColumnType &type = call.operands[0].type;
  auto members = std::make_shared<LabelSet>(getArrowType(type), pool);
  members->insert(*makeValues(literals, type, pool));
  return [members](const Arguments &x) {
    return x.makeResult(
        {x.findValidRows(), members->find(x[0].values, x.pool)->buffers[0]});
  };
}

/// Writes its length, and then its bytes without those that extend the sign.
static void writeTupleInteger(__int128 value, TextWriter &key) {
  auto magnitude = static_cast<unsigned __int128>(value ^ value >> 127);
  auto high = static_cast<uint64_t>(magnitude >> 64);
  size_t size =
      high ? 16 : std::bit_width(static_cast<uint64_t>(magnitude)) / 8 + 1;
  char *room = key.extend(1 + size);
  room[0] = static_cast<char>(size);
  for (size_t i = 0; i < size; ++i)
    room[1 + i] = static_cast<char>(value >> 8 * i);
}

/// States may hold these keys, so their bytes never change.
static Data makeTuples(const Arguments &x) {
  return x.mapToTexts([&](int64_t row, TextWriter &key) {
    for (size_t i = 0; i < x.size(); ++i) {
      const Operand &part = x[i];
      if (!part.isValid(row)) {
        *key.extend(1) = 0;
      } else if (part.type.isBytes()) {
        writeTupleInteger(part.getText(row).size(), key);
        key.append(part.getText(row));
      } else if (part.type.kind == ColumnType::Kind::Float) {
        // All NaNs are equal, and so are both zeros.
        double real = part.getReal(row) + 0.0;
        writeTupleInteger(std::isnan(real) ? -1 : std::bit_cast<int64_t>(real),
                          key);
      } else {
        writeTupleInteger(part.getStored(row), key);
      }
    }
  });
}

BoundFunction segfold::bindKeyFunction(const FunctionCall &call,
                                       arrow::MemoryPool *pool) {
  if (call.function->name == "in")
    return bindMembershipTest(call, pool);
  return call.function->name.starts_with("tuple") ? makeTuples : nullptr;
}
