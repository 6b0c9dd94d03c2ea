// The commands that read states.

#include "API/Calls.h"
#include "Commands.h"
#include "JIT/DiskCache.h"
#include "Output.h"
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

  std::vector<std::string> paths;
  RunOptions run{.cacheFolder = DiskCache::getUsersFolder()};
  OutputOptions output;
};
} // namespace

static void inspect(const std::string &path) {
  if (std::filesystem::is_directory(path))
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
  finalize->callback([options] {
    options->output.getFormat();
    Workspace workspace(options->run);
    writeResult(finalizeState(options->merge(workspace), workspace),
                options->output);
  });

  auto path = std::make_shared<std::string>();
  CLI::App *describe =
      app.add_subcommand("inspect", "Say what a state or a store holds");
  describe->add_option("path", *path, "A state's file, or a store's folder")
      ->type_name("STATE|STORE")
      ->required();
  describe->callback([path] { inspect(*path); });
}
