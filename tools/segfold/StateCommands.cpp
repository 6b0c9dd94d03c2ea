// The commands that read what was stored.

#include "Commands.h"
#include "Output.h"

using namespace segfold;

void cli::addStateCommands(CLI::App &app) {
  auto path = std::make_shared<std::string>();
  CLI::App *command = app.add_subcommand("inspect", "Say what a store holds");
  command->add_option("path", *path, "A store's folder")
      ->type_name("STORE")
      ->required();
  command->callback([path] { print(describeStore(*path)); });
}
