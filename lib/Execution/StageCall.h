// Calls a compiled stage on one batch after another.

#ifndef SEGFOLD_EXECUTION_STAGECALL_H
#define SEGFOLD_EXECUTION_STAGECALL_H

#include "Execution/Execution.h"
#include "segfold/Extent.h"

namespace segfold {

/// Fills the frame that `Stage` describes. The shape only ever widens, so few
/// batches need a new kernel.
class StageCall {
public:
  StageCall(const Execution &execution, unsigned stage);

  struct Input {
    Column column;
    Stage::Need need;
  };

  /// Starts a frame with the records, if the stage takes any, and the inputs.
  void begin(int64_t rows, llvm::ArrayRef<Input> inputs,
             const Groups *groups = nullptr, unsigned groupClass = 0);
  void addNumber(uint64_t number) { frame.push_back({0, number}); }
  void addExtent(Extent rows) { frame.push_back({rows.lo, rows.hi}); }
  void addBuffer(const void *data, uint64_t length) {
    frame.push_back({reinterpret_cast<uintptr_t>(data), length});
  }
  /// Calls the kernel, and throws `Overflow` if a check counted a row.
  void finish();

private:
  void selectKernel(Shape needed);
  void addValidity(const Values &values);

  const Execution &execution;
  unsigned stage;
  int64_t rowsSeen = 0;
  std::optional<Shape> shape;
  std::shared_ptr<const void> code;
  segfold_rt_accumulate_fn kernel = nullptr;
  std::vector<Collapser> collapsers;
  /// Keeps the frame's memory alive.
  std::vector<Column> columns;
  std::vector<BufferPtr> allValid;
  std::vector<segfold_rt_slot> frame;
};

[[noreturn]] void failOverflow(const std::string &expression);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_STAGECALL_H
