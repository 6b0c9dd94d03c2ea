// Runs a fuzz target once on each file that is named.

#include "llvm/Support/MemoryBuffer.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv) {
  for (int i = 1; i < argc; ++i) {
    auto file = llvm::MemoryBuffer::getFile(argv[i]);
    if (!file)
      return 1;
    llvm::StringRef input = (*file)->getBuffer();
    LLVMFuzzerTestOneInput(input.bytes_begin(), input.size());
  }
  return argc > 1 ? 0 : 1;
}
