// The commands that read states.

#include "API/Calls.h"
#include "Commands.h"
#include "Formats/Storage/Volume.h"
#include "JIT/DiskCache.h"
#include "Output.h"
#include "TableFlags.h"
#include "TextFormats.h"

using namespace segfold;
using namespace segfold::cli;

namespace {
struct StateOptions {
  void addTo(CLI::App &command) {
    command.add_option("states", paths, "Files that --save or --refresh wrote")
        ->type_name("STATE")
        ->required();
    addResourceFlags(command, run);
  }

  State merge(Workspace &workspace) const {
    std::vector<State> states;
    for (const std::string &path : paths)
      states.push_back(loadState(path, workspace));
    return mergeStates(states, workspace);
  }

  HeldTable finalize(Workspace &workspace) const {
    if (!query)
      return finalizeState(merge(workspace), workspace);
    return askState(merge(workspace), *query == "-" ? readText("-") : *query,
                    flags.getTables(run), workspace, flags.getParameters());
  }

  std::vector<std::string> paths;
  RunOptions run{.log = tell, .cacheFolder = DiskCache::getUsersFolder()};
  OutputOptions output;
  std::optional<std::string> query;
  TableFlags flags;
};
} // namespace

static void inspect(const std::string &path) {
  if (Location file = locate(path); file.volume->isFolder(file.path))
    return print(describeStore(path));
  std::string text;
  for (const std::string &line : State::load(path).describe())
    text += escapeForTerminal(line) + "\n";
  print(text);
}

void cli::addStateCommands(CLI::App &app) {
  auto options = std::make_shared<StateOptions>();
  CLI::App *merge = app.add_subcommand("merge", "Merge states into one");
  options->addTo(*merge);
  merge->add_option("-o,--output", options->output.file, "The merged state")
      ->type_name("STATE")
      ->required();
  merge->callback([options] {
    Workspace workspace(options->run);
    saveState(options->merge(workspace), options->output.file, workspace);
  });

  CLI::App *finalize =
      app.add_subcommand("finalize", "Merge states, and print their result");
  options->addTo(*finalize);
  options->output.addTo(*finalize);
  finalize
      ->add_option("--query", options->query,
                   "Answer this query from them instead, or - for stdin")
      ->type_name("SQL");
  options->flags.addTables(*finalize, options->run);
  options->flags.addParameters(*finalize);
  for (const char *flag : {"--table", "--param"})
    finalize->get_option(flag)->needs("--query");
  finalize->callback([options] {
    options->output.getFormat();
    Workspace workspace(options->run);
    writeResult(options->finalize(workspace), options->output);
  });

  auto path = std::make_shared<std::string>();
  CLI::App *describe =
      app.add_subcommand("inspect", "Say what a state or a store holds");
  describe->add_option("path", *path, "A state's file, or a store's folder")
      ->type_name("STATE|STORE")
      ->required();
  describe->callback([path] { inspect(*path); });
}
