// Hashes the contents of columns.

#include "Columns/Digest.h"

#include "Columns/Visit.h"
#include "llvm/ADT/StringExtras.h"

#include <arrow/type.h>

using namespace segfold;

void Digest::flush() {
  hash.update(pending);
  pending.clear();
}

void Digest::addNumber(uint64_t number) {
  for (; number >= 0x80; number >>= 7)
    pending += static_cast<char>(number | 0x80);
  pending += static_cast<char>(number);
  if (pending.size() >= 1 << 16)
    flush();
}

/// Text follows its length plus one, which leaves 0 for null.
void Digest::add(std::string_view text) {
  addNumber(text.size() + 1);
  pending += text;
}

void Digest::add(const arrow::ArrayData &values) {
  addNumber(values.length);
  if (values.type->id() == arrow::Type::STRUCT) {
    for (int64_t i = 0; i < values.length; ++i)
      addNumber(values.IsValid(i));
    for (const Data &child : values.child_data)
      add(*child);
    return;
  }
  auto addEach = [&](auto read) {
    for (int64_t i = 0; i < values.length; ++i)
      values.IsNull(i) ? addNumber(0) : add(read(i));
  };
  if (values.type->id() != arrow::Type::BOOL)
    return visitBytes(values, addEach);
  addEach([&](int64_t i) {
    return isSet(values.buffers[1]->data(), values.offset + i) ? "1" : "0";
  });
}

std::string Digest::finish() {
  flush();
  return llvm::toHex(hash.final<16>(), /*LowerCase=*/true);
}
