// Runs native work beside a Python interpreter, which may exit meanwhile.

#include "Python/Interpreter.h"

#include "JIT/DiskCache.h"
#include "llvm/ADT/ScopeExit.h"

#include <atomic>
#include <chrono>
#include <pthread.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

using namespace segfold;
using namespace segfold::python;

namespace nb = nanobind;
using namespace std::chrono_literals;

/// The threads that are in native code without the GIL.
static std::atomic<unsigned> runningCalls;

/// It is never destroyed, since parked threads hold its tokens.
static std::stop_source &getExit() {
  static auto *source = new std::stop_source;
  return *source;
}

void python::stopCallsAtExit() {
  // This runs after every `atexit` function, which may still make or await a
  // call, and once no other thread can take the GIL to start one.
  Py_AtExit([] {
    getExit().request_stop();
    while (runningCalls)
      std::this_thread::sleep_for(1ms);
  });
  pthread_atfork(nullptr, nullptr, [] { runningCalls = 0; });
}

void python::enterPython(llvm::function_ref<void()> step) {
  // That unwinding is no C++ exception, and may not be caught for good.
  auto park = llvm::make_scope_exit([] {
    while (true)
      ::pause();
  });
  try {
    step();
  } catch (const std::exception &) {
    park.release();
    throw;
  }
  park.release();
}

WithoutGil::WithoutGil() {
  ++runningCalls;
  thread = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
  --runningCalls;
  enterPython([&] { PyEval_RestoreThread(thread); });
}

HostCall::HostCall(const Resources &resources)
    : options{.threads = resources.threads,
              .cancellation = getExit().get_token(),
              .cacheFolder = DiskCache::getUsersFolder(),
              .memory = resources.memory,
              .tempFolder = resources.tempFolder} {
  options.log = [this](std::string_view notice) {
    notices.emplace_back(notice);
  };
  // Only the main thread handles signals. Taking the GIL can mean waiting for
  // another thread, so it is done only a few times a second.
  using Clock = std::chrono::steady_clock;
  if (::syscall(SYS_gettid) == ::getpid())
    options.progress = [this, start = Clock::now(),
                        last = Clock::now()](uint64_t rows) mutable {
      if (Clock::now() - last < 50ms)
        return;
      nb::gil_scoped_acquire gil;
      if (PyErr_CheckSignals())
        throw nb::python_error();
      if (last - start > 1s)
        showProgress(rows);
      last = Clock::now();
    };
}

void HostCall::showProgress(uint64_t rows) {
  if (!bar)
    bar = nb::module_::import_("segfold._progress").attr("Bar")();
  bar.attr("show")(rows, workspace ? workspace->expectedProgress.load() : 0);
}

void HostCall::warn() {
  // That clears its line.
  bar.reset();
  for (const std::string &notice : notices)
    enterPython([&] {
      if (PyErr_WarnFormat(PyExc_UserWarning, 2, "%s", notice.c_str()))
        throw nb::python_error();
    });
}

nb::str python::decodeText(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(
      text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}
