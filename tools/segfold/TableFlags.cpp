// The flags that give a query its tables and its parameters.

#include "TableFlags.h"

#include "Support/Names.h"
#include "llvm/ADT/StringRef.h"

using namespace segfold;
using namespace segfold::cli;

using llvm::StringRef;

void TableFlags::addTables(CLI::App &command, RunOptions &run) {
  command
      .add_option(
          "--table", tables,
          "A file, folder, glob, store or URI; repeat a name to add files")
      ->type_name("NAME=PATH")
      ->allow_extra_args(false);
  command.add_flag("--union-by-name", run.unionByName,
                   "Read a column that a file lacks as null there");
  addCsvFlags(command, run.csv);
  command
      .add_option("--csv", csvOptions,
                  "A CSV option for one --table, such as rates:decimal-comma "
                  "or rates:encoding=latin1")
      ->type_name("NAME:OPTION")
      ->allow_extra_args(false);
}

void TableFlags::addParameters(CLI::App &command, const char *help) {
  command.add_option("--param", parameters, help)
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

/// Applies the flags of `addCsvFlags`, which are given without their dashes.
static void applyCsvOptions(llvm::ArrayRef<StringRef> given, CsvOptions &csv) {
  CLI::App parser;
  parser.set_help_flag();
  addCsvFlags(parser, csv);
  std::vector<std::string> flags;
  for (StringRef option : llvm::reverse(given)) {
    std::string flag = "--" + option.ltrim('-').str();
    std::replace(flag.begin(), llvm::find(flag, '='), '_', '-');
    flags.push_back(flag);
  }
  try {
    parser.parse(flags);
  } catch (const CLI::ParseError &error) {
    throw CLI::ValidationError("--csv", error.what());
  }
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
  auto names = llvm::to_vector(llvm::make_first_range(paths));
  std::map<std::string, std::vector<StringRef>> own;
  for (StringRef given : csvOptions) {
    auto [name, option] = given.split(':');
    llvm::SmallVector<size_t, 1> found = findName(names, name);
    if (option.empty() || found.size() != 1)
      throw CLI::ValidationError(
          "--csv",
          "expected the name of a --table, a colon and an option, got '" +
              given.str() + "'");
    own[names[found[0]]].push_back(option);
  }
  Tables named;
  for (auto &[name, list] : paths) {
    TableOptions options{.csv = run.csv, .unionByName = run.unionByName};
    if (own.contains(name))
      applyCsvOptions(own[name], options.csv);
    named.emplace(name, Table(list, options));
  }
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
