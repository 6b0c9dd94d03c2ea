// Memory straight from the kernel, for buffers that are huge or fenced in.

#ifndef SEGFOLD_TEST_UNIT_MAPPING_H
#define SEGFOLD_TEST_UNIT_MAPPING_H

#include <cerrno>
#include <cstddef>
#include <span>
#include <system_error>

#include <sys/mman.h>
#include <unistd.h>

namespace segfold::test {

/// Zeroed pages between two that fault. A page costs nothing until it is used.
class Mapping {
public:
  explicit Mapping(size_t bytes, int protection = PROT_READ | PROT_WRITE)
      : page(sysconf(_SC_PAGESIZE)), usable((bytes / page + 1) * page),
        base(static_cast<char *>(
            mmap(nullptr, usable + 2 * page, PROT_NONE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    if (base == MAP_FAILED || mprotect(base + page, usable, protection))
      throw std::system_error(errno, std::generic_category(), "mmap");
  }
  Mapping(const Mapping &) = delete;
  Mapping &operator=(const Mapping &) = delete;
  ~Mapping() { munmap(base, usable + 2 * page); }

  /// Returns values that start right after a guard page.
  template <typename T>
  std::span<T> first(size_t count) const {
    return {reinterpret_cast<T *>(base + page), count};
  }
  /// Returns values that end right before a guard page.
  template <typename T>
  std::span<T> last(size_t count) const {
    return {reinterpret_cast<T *>(base + page + usable) - count, count};
  }

private:
  size_t page;
  size_t usable;
  char *base;
};

} // namespace segfold::test

#endif // SEGFOLD_TEST_UNIT_MAPPING_H
