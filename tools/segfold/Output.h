// Writes results to the terminal, to a pipe, or to a file.

#ifndef SEGFOLD_TOOLS_OUTPUT_H
#define SEGFOLD_TOOLS_OUTPUT_H

#include "Columns/HeldTable.h"

#include <string>

namespace CLI {
class App;
} // namespace CLI

namespace segfold::cli {

struct OutputOptions {
  /// Adds `-o` and `--format`.
  void addTo(CLI::App &command);
  /// Throws unless the two together name a format.
  std::string getFormat() const;

  std::string file;
  std::string format;
};

/// A file appears whole, or not at all.
void writeFile(const std::string &path, WriteContents write);
void writeResult(const HeldTable &table, const OutputOptions &options);

/// Writes to the standard output.
void print(std::string_view text);

} // namespace segfold::cli

#endif // SEGFOLD_TOOLS_OUTPUT_H
