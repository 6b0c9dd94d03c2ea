// Runs native work beside a Python interpreter, which may exit meanwhile.

#ifndef SEGFOLD_PYTHON_INTERPRETER_H
#define SEGFOLD_PYTHON_INTERPRETER_H

#include "segfold/Error.h"
#include "segfold/RunOptions.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <nanobind/nanobind.h>

namespace segfold::python {

/// Makes the interpreter's exit cancel the calls of daemon threads, and wait
/// for them, before the libraries that they use are torn down.
void stopCallsAtExit();

/// Runs a step that takes the GIL or runs Python code. An exiting interpreter
/// ends a daemon thread there by unwinding it, which aborts the process at the
/// first `noexcept` frame. This parks the thread instead.
void enterPython(llvm::function_ref<void()> step);

/// Spells out the bytes that are not UTF-8.
nanobind::str decodeText(std::string_view text);

/// Releases the GIL while it lives.
class WithoutGil {
public:
  WithoutGil();
  WithoutGil(const WithoutGil &) = delete;
  ~WithoutGil();

private:
  PyThreadState *thread;
};

/// What a call may use of the machine. 0, or nothing, means the default.
struct Resources {
  unsigned threads = 0;
  uint64_t memory = 0;
  std::filesystem::path tempFolder;
};

/// The options of one call, which stops on Ctrl-C and collects its notices.
class HostCall {
public:
  explicit HostCall(const Resources &resources);
  HostCall(const HostCall &) = delete;

  /// Turns the notices into warnings. That comes last, since a warning can be
  /// an exception, which must not stop a write half way.
  void warn() const;

  RunOptions options;

private:
  std::vector<std::string> notices;
};

/// Returns `work(options)`, which runs without the GIL.
template <typename Work>
auto runCall(Work work, const Resources &resources = {}) {
  HostCall call(resources);
  try {
    auto result = (WithoutGil(), work(call.options));
    call.warn();
    return result;
  } catch (const Error &) {
    call.warn();
    throw;
  }
}

} // namespace segfold::python

#endif // SEGFOLD_PYTHON_INTERPRETER_H
