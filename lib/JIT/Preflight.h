// The checks of a raw call. They are written once, over a `Checker` that either
// makes them or emits them as code. It has:
//
//   Word, Slot   a number with C++'s operators, and two as in `segfold_rt_slot`
//   Frame        the slots of a call, which `frame[index]` reads
//   setSize(frame, index, word)          replaces a slot's second word
//   get(n)       the word of a constant
//   asSigned(w)  a word as a message should show it, if it may be negative
//   require(holds, code, format, ...)    ends the call unless a word is true
//   forEachEntry(map, visit)             visits the words of a map's entries
//   addSpan(span), forEachSpan(visit)    keep and visit the spans of a call

#ifndef SEGFOLD_JIT_PREFLIGHT_H
#define SEGFOLD_JIT_PREFLIGHT_H

#include "JIT/Signature.h"

namespace segfold {

template <typename Checker>
class Preflight {
public:
  using Word = typename Checker::Word;
  using Slot = typename Checker::Slot;
  using Frame = typename Checker::Frame;
  using Parameter = Signature::Parameter;
  using Sink = Signature::Sink;

  Preflight(const Signature &signature, Checker checker = {})
      : signature(signature), c(checker) {}

  /// Checks a buffer by itself, and turns its size into rows or groups.
  void checkBuffer(const Parameter &port, Slot &buffer) {
    auto [address, size] = buffer;
    c.require(address != 0 || size == 0, InvalidArgument,
              "expected memory for {0}, got a null pointer", port.subject);
    c.require(size <= port.maxSize, InvalidArgument,
              "expected at most {0} values in {1}, got {2}", port.maxSize,
              port.subject, size);
    // Records may be packed.
    if (!port.stride)
      c.require((address & (port.valueBytes - 1)) == 0 || size == 0,
                InvalidArgument,
                "expected memory aligned to {0} bytes for {1}, got an address "
                "that is not",
                port.valueBytes, port.subject);
    if (port.slotWords <= 1)
      return;
    c.require(size % port.slotWords == 0, LengthMismatch,
              "expected {0} values for each group of {1}, got {2} in all",
              port.slotWords, port.subject, size);
    buffer.second = size / port.slotWords;
  }

  /// `frame` has the arguments.
  Word countGroups(const Signature::Groups &groups, Frame frame) {
    constexpr uint64_t kMost = uint64_t{1} << 32;
    Word product = c.get(groups.factor);
    for (unsigned index : groups.arguments) {
      Word factor = frame[index].second;
      product = product * factor;
      c.require(factor - 1 < kMost && product - 1 < kMost, InvalidArgument,
                "expected from 1 to 2^32 groups in all, but {0} is {1}",
                signature.arguments[index].subject, c.asSigned(factor));
    }
    return product;
  }

  void checkGroups(const Parameter &port, Word actual, Word expected) {
    c.require(actual == expected, LengthMismatch,
              "expected {0} groups in {1}, got {2}", expected, port.subject,
              actual);
  }

  /// Takes two buffers that have been checked.
  void checkApart(const Parameter &port, Slot written, const Parameter &other,
                  Slot buffer) {
    checkApart(port, getSpan(port, written), getSpan(other, buffer));
  }

  /// Checks a call of `run`, or of `accumulate`, and makes its frame ready.
  void checkCall(Frame frame, bool accumulates) {
    Word extentRows = checkRows(frame);
    size_t next = signature.arguments.size();
    for (const Sink &sink : signature.outputs) {
      Slot own = frame[next++];
      for (const Signature::Groups &groups : sink.folds)
        checkGroups(sink, own.second, countGroups(groups, frame));
      for (unsigned state : sink.states)
        checkGroups(sink, own.second, frame[state].second);
      c.require(extentRows <= sink.maxRows, RowBound,
                "{0} is exact for up to {1} rows, got {2}", sink.subject,
                sink.maxRows, extentRows);
      Slot span = getSpan(sink, own);
      c.forEachSpan([&](Slot other) { checkApart(sink, span, other); });
      c.addSpan(span);
    }
    if (accumulates && signature.repeatsState)
      refuseRepeatedState(signature.outputs[*signature.repeatsState]);
  }

  void checkOutput(Word output) {
    c.require(output < signature.outputs.size(), InvalidArgument,
              "expected an output below {0}, got {1}", signature.outputs.size(),
              output);
  }

  void checkFold(const Sink &sink) {
    c.require(c.get(sink.kind != nullptr), ExtentUnsupported,
              "expected a fold, but {0} is written row by row", sink.subject);
  }

  /// Turns the sizes of the sinks into groups. `map` may be null.
  void checkMerge(const Sink &sink, Slot &into, Slot &from, Slot *map) {
    checkBuffer(sink, into);
    checkBuffer(sink, from);
    checkApart(sink, into, sink, from);
    if (!sink.isKeyed)
      checkGroups(sink, into.second, c.get(1));
    if (!map)
      return checkGroups(sink, from.second, into.second);
    static const Parameter kMap =
        Signature::describe(ValueType::UI32, "the map");
    checkBuffer(kMap, *map);
    c.require(map->second == from.second, LengthMismatch,
              "expected a map of {0} groups, got {1}", from.second,
              map->second);
    checkApart(sink, into, kMap, *map);
    c.forEachEntry(*map, [&](Word target) {
      c.require(target < into.second, InvalidArgument,
                "expected groups below {0} in the map, got {1}", into.second,
                target);
    });
  }

private:
  using enum ErrorCode;

  /// Returns the first address of a buffer that has been checked, and the one
  /// after its last. If it is empty, that is 0.
  static Slot getSpan(const Parameter &port, Slot buffer) {
    auto [address, count] = buffer;
    Word bytes = port.type == ValueType::Mask
                     ? (count + 63) / 64 * 8
                     : count * port.stepBytes - port.gapBytes;
    return {address, (address + bytes) * (count != 0)};
  }

  void checkApart(const Parameter &port, Slot span, Slot other) {
    c.require(span.second <= other.first || other.second <= span.first,
              InvalidArgument,
              "expected {0} to overlap no other buffer of the call",
              port.subject);
  }

  void refuseRepeatedState(const Sink &sink) {
    c.require(c.get(false), ExtentUnsupported,
              "{0} would count {1} again for each extent; call run in place of "
              "accumulate, or merge that state into the sink once",
              sink.subject, signature.arguments[sink.states[0]].subject);
  }

  /// Checks each buffer and the extent, and returns the rows in that.
  Word checkRows(Frame frame) {
    constexpr uint64_t kMaxRows = uint64_t{1} << 62;
    const Parameter *first = nullptr;
    Word rows = c.get(kMaxRows);
    size_t next = 0;
    auto check = [&](const Parameter &port) {
      size_t index = next++;
      if (!port.valueBytes)
        return;
      Slot buffer = frame[index];
      checkBuffer(port, buffer);
      if (port.slotWords > 1)
        c.setSize(frame, index, buffer.second);
      if (index < signature.arguments.size())
        c.addSpan(getSpan(port, buffer));
      if (!port.isByRow)
        return;
      if (!first)
        std::tie(first, rows) = std::pair(&port, buffer.second);
      c.require(buffer.second == rows, LengthMismatch,
                "expected {0} rows in {1}, as in {2}, got {3}", rows,
                port.subject, first->subject, buffer.second);
    };
    llvm::for_each(signature.arguments, check);
    for (const Signature::Groups &groups : signature.addresses)
      countGroups(groups, frame);
    llvm::for_each(signature.outputs, check);
    if (!signature.extent)
      return c.get(0);
    auto [lo, hi] = frame[*signature.extent];
    c.require(lo <= hi && hi <= rows, ExtentOutOfRange,
              "expected an extent within {0} rows, got {1} to {2}", rows, lo,
              hi);
    return hi - lo;
  }

  const Signature &signature;
  Checker c;
};

} // namespace segfold

#endif // SEGFOLD_JIT_PREFLIGHT_H
