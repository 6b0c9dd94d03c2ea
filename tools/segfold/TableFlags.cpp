// The flags that give a query its tables and its parameters.

#include "TableFlags.h"

#include "llvm/ADT/StringRef.h"

using namespace segfold;
using namespace segfold::cli;

using llvm::StringRef;

void TableFlags::addTables(CLI::App &command, RunOptions &run) {
  command
      .add_option("--table", tables,
                  "A file, folder, glob or store; repeat a name to add files")
      ->type_name("NAME=PATH")
      ->allow_extra_args(false);
  command.add_flag("--union-by-name", run.unionByName,
                   "Read a column that a file lacks as null there");
  addCsvFlags(command, run.csv);
}

void TableFlags::addParameters(CLI::App &command, const char *help) {
  command.add_option("--param", parameters, help)
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

Tables TableFlags::getTables(const RunOptions &run) const {
  std::map<std::string, std::vector<std::filesystem::path>> paths;
  for (StringRef table : tables) {
    auto [name, path] = table.split('=');
    if (name.empty() || path.empty())
      throw CLI::ValidationError("--table", "expected NAME=PATH, got '" +
                                                table.str() + "'");
    paths[name.str()].emplace_back(path.str());
  }
  Tables named;
  for (auto &[name, list] : paths)
    named.emplace(
        name, Table(list, {.csv = run.csv, .unionByName = run.unionByName}));
  return named;
}

Parameters TableFlags::getParameters() const {
  Parameters named;
  for (StringRef parameter : parameters) {
    auto [name, value] = parameter.split('=');
    if (name.empty() || !parameter.contains('='))
      throw CLI::ValidationError("--param", "expected NAME=VALUE, got '" +
                                                parameter.str() + "'");
    if (!named.try_emplace(name.str(), value.str(), Parameter::Type::Untyped)
             .second)
      throw CLI::ValidationError("--param",
                                 "'" + name.str() + "' is given twice");
  }
  return named;
}
