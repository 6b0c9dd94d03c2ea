// Reads the values of a sink's groups.

#include "JIT/KernelImpl.h"
#include "Program/SlotValues.h"
#include "Support/Fail.h"

#include <cstring>

using namespace segfold;

/// Returns the group's value: an integer, or the bits of a `double`.
static std::optional<int64_t> readGroup(const Signature::Sink &sink,
                                        const uint8_t *slots, uint64_t group) {
  if (sink.type == ValueType::Mask)
    return slots[group / 8] >> group % 8 & 1;
  const uint8_t *slot = slots + group * sink.layout->bytes;
  if (!holdsValue(*sink.kind, *sink.layout, slot))
    return std::nullopt;
  FieldWords words = readField(sink.layout->fields[0], slot);
  if (sink.kind->encoding == Encoding::Runs && words[0] < 0)
    fail(ErrorCode::InvalidArgument,
         "cannot count the runs of group {0} of {1}: its keys were not sorted, "
         "or parts that are not neighbours were merged",
         group, sink.subject);
  if (sink.finalType == ValueType::SI64 &&
      llvm::any_of(llvm::drop_begin(words),
                   [&](int64_t word) { return word != words[0] >> 63; }))
    fail(ErrorCode::Overflow,
         "the value of group {0} of {1} does not fit 64 bits; its slot has all "
         "the words",
         group, sink.subject);
  return words[0];
}

static void setBit(void *mask, uint64_t row, bool value) {
  uint8_t &byte = static_cast<uint8_t *>(mask)[row / 8];
  byte = (byte & ~(1 << row % 8)) | value << row % 8;
}

void segfold::finalizeSink(const Signature::Sink &sink, const void *slots,
                           uint64_t groups, void *values, void *valid) {
  auto read = std::bind_front(readGroup, std::cref(sink),
                              static_cast<const uint8_t *>(slots));
  // Any refusal comes before the first write.
  for (uint64_t group = 0; group < groups; ++group)
    read(group);

  size_t bytes = getInfo(*sink.finalType).bytes;
  for (uint64_t group = 0; group < groups; ++group) {
    std::optional<int64_t> value = read(group);
    int64_t bits = value.value_or(0);
    if (valid)
      setBit(valid, group, value.has_value());
    if (sink.finalType == ValueType::F32)
      bits = std::bit_cast<int32_t>(
          static_cast<float>(std::bit_cast<double>(bits)));
    if (sink.finalType == ValueType::Mask)
      setBit(values, group, bits);
    else
      std::memcpy(static_cast<char *>(values) + group * bytes, &bits, bytes);
  }
}
