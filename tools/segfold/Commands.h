// The subcommands of `segfold`.

#ifndef SEGFOLD_TOOLS_COMMANDS_H
#define SEGFOLD_TOOLS_COMMANDS_H

#include "segfold/RunOptions.h"

#include <CLI/CLI.hpp>

namespace segfold::cli {

/// Adds `sql` and `run`.
void addQueryCommands(CLI::App &app);
void addCompileCommand(CLI::App &app);

/// Adds `append`, `compact` and `view`.
void addStoreCommands(CLI::App &app);
/// Adds `merge`, `finalize` and `inspect`.
void addStateCommands(CLI::App &app);

/// Reads a file, or for "-" the standard input.
std::string readText(const std::string &path);
std::string describeStore(const std::string &path);

void addCsvFlags(CLI::App &command, CsvOptions &options);
/// Adds `--threads`, `--memory` and `--temp-dir`.
void addResourceFlags(CLI::App &command, RunOptions &options);

/// Prints a notice or an error on the standard error.
void tell(std::string_view message);

} // namespace segfold::cli

#endif // SEGFOLD_TOOLS_COMMANDS_H
