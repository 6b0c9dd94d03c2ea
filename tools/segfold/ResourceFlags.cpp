// The flags that say how much of the machine a command may use.

#include "Commands.h"

using namespace segfold;

void cli::addResourceFlags(CLI::App &command, RunOptions &options) {
  command
      .add_option("--threads", options.threads,
                  "The most threads; by default one for each core")
      ->check(CLI::Range(1, 1 << 16).description(""))
      ->type_name("N");
  command
      .add_option("--memory", options.memory,
                  "The memory to work in; by default three quarters of all")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->check(CLI::Range(uint64_t{1}, UINT64_MAX).description(""))
      ->type_name("SIZE");
  command
      .add_option("--temp-dir", options.tempFolder,
                  "Where groups go that do not fit; by default $TMPDIR or /tmp")
      ->type_name("DIR");
}
