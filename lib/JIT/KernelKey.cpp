// Spells a kernel's key, and finds the identity of this build.

#include "JIT/KernelKey.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <link.h>

using namespace segfold;

using ProgramHeader = ElfW(Phdr);

/// Writes the build id to `result`, if this function lies in `binary`.
static int readBuildId(dl_phdr_info *binary, size_t, void *result) {
  llvm::ArrayRef<ProgramHeader> segments(binary->dlpi_phdr, binary->dlpi_phnum);
  uintptr_t here =
      reinterpret_cast<uintptr_t>(&readBuildId) - binary->dlpi_addr;
  if (llvm::none_of(segments, [&](const ProgramHeader &segment) {
        return here - segment.p_vaddr < segment.p_memsz;
      }))
    return 0;
  for (const ProgramHeader &segment : segments) {
    const auto *notes =
        reinterpret_cast<const char *>(binary->dlpi_addr + segment.p_vaddr);
    for (uint64_t at = 0; segment.p_type == PT_NOTE && at < segment.p_memsz;) {
      const auto *note = reinterpret_cast<const ElfW(Nhdr) *>(notes + at);
      at = llvm::alignTo(at + sizeof(*note) + note->n_namesz, segment.p_align);
      if (note->n_type == NT_GNU_BUILD_ID)
        *static_cast<std::string *>(result) =
            llvm::toHex(llvm::StringRef(notes + at, note->n_descsz));
      at = llvm::alignTo(at + note->n_descsz, segment.p_align);
    }
  }
  return 1;
}

llvm::StringRef KernelKey::getBuildId() {
  // It is never destroyed: other threads may still use it while one exits.
  static const std::string *id = [] {
    auto *found = new std::string;
    dl_iterate_phdr(readBuildId, found);
    return found;
  }();
  return *id;
}

template <typename T>
static std::string_view viewBytes(const std::vector<T> &list) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const char *>(list.data()), list.size() * sizeof(T)};
}

std::string KernelKey::str() const {
  // The IR says how many literals there are.
  std::string bytes =
      llvm::formatv("{0} {1} {2} {3} ", ir, target, build, shape.groups);
  return bytes.append(viewBytes(shape.literals))
      .append(viewBytes(shape.inputs));
}
