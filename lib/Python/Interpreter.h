// Runs native work beside a Python interpreter, which may exit meanwhile.

#ifndef SEGFOLD_PYTHON_INTERPRETER_H
#define SEGFOLD_PYTHON_INTERPRETER_H

#include "Support/Workspace.h"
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

/// The options of one call, which stops on Ctrl-C, shows its progress, and
/// collects its notices.
class HostCall {
public:
  explicit HostCall(const Resources &resources);
  HostCall(const HostCall &) = delete;

  /// Turns the notices into warnings. That comes last, since a warning can be
  /// an exception, which must not stop a write half way.
  void warn();

  RunOptions options;
  /// If it is set, it may know how many rows there are.
  const Workspace *workspace = nullptr;

private:
  void showProgress(uint64_t rows);

  /// It is made once the call has turned out to be long.
  nanobind::object bar;
  std::vector<std::string> notices;
};

template <typename Work>
auto runWithoutGil(HostCall &call, Work work) {
  try {
    auto result = (WithoutGil(), work());
    call.warn();
    return result;
  } catch (const Error &) {
    call.warn();
    throw;
  }
}

/// Returns `work(options)`, which runs without the GIL.
template <typename Work>
auto runCall(Work work, const Resources &resources = {}) {
  HostCall call(resources);
  return runWithoutGil(call, [&] { return work(call.options); });
}

/// Likewise for `work(workspace)`.
template <typename Work>
auto runInWorkspace(Work work, const Resources &resources) {
  HostCall call(resources);
  return runWithoutGil(call, [&] {
    Workspace workspace(call.options);
    call.workspace = &workspace;
    return work(workspace);
  });
}

} // namespace segfold::python

#endif // SEGFOLD_PYTHON_INTERPRETER_H
