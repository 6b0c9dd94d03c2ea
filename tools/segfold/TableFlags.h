// The flags that give a query its tables and its parameters.

#ifndef SEGFOLD_TOOLS_TABLEFLAGS_H
#define SEGFOLD_TOOLS_TABLEFLAGS_H

#include "Commands.h"
#include "segfold/Parameters.h"
#include "segfold/Table.h"

namespace segfold::cli {

struct TableFlags {
  /// Also adds the flags of `run` that say how files are read.
  void addTables(CLI::App &command, RunOptions &run);
  void addParameters(CLI::App &command,
                     const char *help = "The value of $NAME in the query");

  Tables getTables(const RunOptions &run) const;
  Parameters getParameters() const;

  /// Each is NAME=PATH, NAME=VALUE or NAME:OPTION.
  std::vector<std::string> tables, parameters, csvOptions;
};

} // namespace segfold::cli

#endif // SEGFOLD_TOOLS_TABLEFLAGS_H
