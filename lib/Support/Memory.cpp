// Keeps a lack of memory from reaching code that cannot survive it.

#include "Support/Memory.h"

#include "Support/Fail.h"
#include "llvm/Support/ErrorHandling.h"

#include <mutex>
#include <sys/mman.h>

using namespace segfold;

/// What any step may take, with a margin for other threads.
constexpr size_t kCompilerBytes = 32 << 20;

bool segfold::hasHeadroom(size_t bytes) {
  // Pages that are never touched cost nothing, but count against every limit
  // that makes an allocation fail.
  void *pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages != MAP_FAILED && !::munmap(pages, bytes);
}

void segfold::requireRoomToCompile(size_t bytes) {
  throwOnFailedAllocation();
  if (!hasHeadroom(kCompilerBytes + bytes))
    fail(ErrorCode::Limit, "out of memory: expected {0} MiB free to compile",
         (kCompilerBytes + bytes) >> 20);
}

void segfold::throwOnFailedAllocation() {
  static std::once_flag once;
  if (SEGFOLD_STATIC_LLVM)
    std::call_once(once, [] {
      llvm::install_bad_alloc_error_handler(
          [](void *, const char *, bool) { throw std::bad_alloc(); });
    });
}
