// Watches `malloc` itself, since LLVM's containers do not use `operator new`.

#include "Allocations.h"

#include <cstdlib>

static thread_local size_t allocations = 0;

// NOLINTBEGIN: these names belong to the C library and the sanitizers.
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#include <sanitizer/allocator_interface.h>

static const int installed = __sanitizer_install_malloc_and_free_hooks(
    [](const volatile void *, size_t) { ++allocations; },
    [](const volatile void *) {});
#else
extern "C" {
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

[[gnu::visibility("default")]] void *malloc(size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
[[gnu::visibility("default")]] void *calloc(size_t count,
                                            size_t size) noexcept {
  ++allocations;
  return __libc_calloc(count, size);
}
[[gnu::visibility("default")]] void *realloc(void *old, size_t size) noexcept {
  ++allocations;
  return __libc_realloc(old, size);
}
[[gnu::visibility("default")]] void *aligned_alloc(size_t alignment,
                                                   size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}
}
#endif
// NOLINTEND

size_t segfold::test::countAllocations(const std::function<void()> &call) {
  size_t before = allocations;
  call();
  return allocations - before;
}
