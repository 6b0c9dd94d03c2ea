// Keeps exceptions and null pointers out of the C API's functions.

#ifndef SEGFOLD_CAPI_GUARD_H
#define SEGFOLD_CAPI_GUARD_H

#include "segfold-c/Error.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <span>
#include <string>

namespace segfold::capi {

/// Runs `body`, and returns what it throws.
segfold_error *guard(llvm::function_ref<void()> body) noexcept;

[[noreturn]] void failOnNull(const char *name);

/// Throws `InvalidArgument` for a null pointer, which messages call `name`.
template <typename T>
T *require(T *pointer, const char *name) {
  if (!pointer)
    failOnNull(name);
  return pointer;
}

/// Likewise, but an empty list may be null.
template <typename T>
std::span<T> require(T *items, size_t count, const char *name) {
  return {count ? require(items, name) : items, count};
}

/// Gives the caller a new handle around what `make` returns.
template <typename Handle, typename Make>
segfold_error *create(Handle **result, Make make) {
  return guard([&] {
    require(result, "the result");
    *result = new Handle{make()};
  });
}

inline std::string orEmpty(const char *text) { return text ? text : ""; }

} // namespace segfold::capi

#endif // SEGFOLD_CAPI_GUARD_H
