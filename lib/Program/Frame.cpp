// Orders a frame's entries, for the compiler and the runtime alike.

#include "Program/Frame.h"

using namespace segfold;

std::vector<FrameEntry> segfold::layOutFrame(const StageSignature &stage,
                                             const Shape &shape) {
  using enum FrameEntry::Role;
  std::vector<FrameEntry> frame;
  auto addIf = [&](bool isPresent, FrameEntry::Role role, unsigned index = 0) {
    if (isPresent)
      frame.push_back({role, index});
  };
  addIf(stage.records == StageSignature::Records::Read, Records);
  for (unsigned i = 0; i < shape.inputs.size(); ++i) {
    const InputShape &input = shape.inputs[i];
    addIf(static_cast<bool>(input.codes), Codes, i);
    addIf(input.nullCodes, CodeValidity, i);
    addIf(static_cast<bool>(input.values), Values, i);
    addIf(input.nullValues, Validity, i);
  }
  size_t keys = shape.inputs.size() - stage.inputs.size();
  for (unsigned key = 0; key < keys; ++key)
    frame.insert(frame.end(), {{NullCode, key}, {Stride, key}});
  addIf(keys, Origin);
  addIf(keys, GroupCount);
  for (unsigned i = 0; i < stage.literals; ++i)
    frame.push_back({Literal, i});
  frame.push_back({Extent});

  addIf(stage.records == StageSignature::Records::Updated, Records);
  for (unsigned i = 0; i < stage.outputs.size(); ++i)
    frame.insert(frame.end(), {{OutputValues, i}, {OutputValidity, i}});
  for (unsigned i = 0; i < stage.checks; ++i)
    frame.push_back({Overflows, i});
  return frame;
}
