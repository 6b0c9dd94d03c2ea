// The `segfold` command.

#include "Commands.h"
#include "Support/Fail.h"
#include "Support/Uri.h"
#include "TextFormats.h"
#include "llvm/ADT/StringExtras.h"

#include <csignal>

using namespace segfold;

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

void cli::tell(std::string_view message) {
  std::cerr << "segfold: ";
  std::string shown = hideSecrets(message);
  for (llvm::StringRef line : llvm::split(shown, '\n'))
    std::cerr << escapeForTerminal(line) << '\n';
}

int main(int argc, char **argv) try {
  // A limit on file size should fail the write, which then cleans up.
  std::signal(SIGXFSZ, SIG_IGN);
  CLI::App app(
      "Filtered, grouped aggregation over Parquet, Arrow, CSV and JSON files",
      "segfold");
  app.set_version_flag("--version", "segfold " SEGFOLD_VERSION);
  app.require_subcommand(1);
  cli::addQueryCommands(app);
  cli::addCompileCommand(app);
  cli::addStateCommands(app);
  cli::addStoreCommands(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success &request) {
    return app.exit(request);
  } catch (const CLI::RuntimeError &status) {
    return status.get_exit_code();
  } catch (const CLI::ParseError &error) {
    bool isUnknown = app.get_subcommands().empty() && app.remaining_size();
    cli::tell((isUnknown ? "there is no command '" + app.remaining()[0] + "'"
                         : error.what()) +
              "\nRun with --help for the commands and options.");
    return kWrongUsage;
  }
  return 0;
} catch (...) {
  Error error = getCurrentError();
  cli::tell(std::string(getName(error.code())) + ": " + error.what());
  return kFailed;
}
