// The command that compiles a raw plan for a C program.

#include "Commands.h"
#include "Formats/Storage/Volume.h"
#include "JIT/RawCompiler.h"
#include "Output.h"
#include "Support/Fail.h"

using namespace segfold;
using namespace segfold::cli;

namespace {
struct CompileOptions {
  void compile() const;

  std::string plan, object, header;
  /// Other CPUs may have to run the object, so this one's is not the default.
  std::string cpu = "x86-64";
};
} // namespace

void CompileOptions::compile() const {
  const Volume &disk = *getLocalVolume();
  std::set paths{disk.resolve(plan), disk.resolve(object),
                 disk.resolve(header)};
  if (paths.size() < 3)
    fail(ErrorCode::InvalidArgument,
         "expected the plan, the object and the header to be three files");
  std::string text = readText(plan);
  RawCompiler::Files files =
      RawCompiler({.cpu = cpu == "native" ? "" : cpu, .log = tell})
          .compileForC({text, plan});
  writeFile(object, [&](llvm::raw_ostream &stream) { stream << files.object; });
  if (!header.empty())
    writeFile(header,
              [&](llvm::raw_ostream &stream) { stream << files.header; });
}

void cli::addCompileCommand(CLI::App &app) {
  auto options = std::make_shared<CompileOptions>();
  CLI::App *command = app.add_subcommand(
      "compile", "Compile a raw plan to an object file with C functions");
  command->add_option("plan", options->plan, "The plan's file, or - for stdin")
      ->type_name("PLAN.mlir")
      ->required();
  command->add_option("-o,--output", options->object, "The object file")
      ->type_name("FILE.o")
      ->required();
  command
      ->add_option("--header", options->header,
                   "The header that declares its functions")
      ->type_name("FILE.h");
  command
      ->add_option("--cpu", options->cpu,
                   "Compile for this CPU, such as x86-64-v3, or for native")
      ->type_name("NAME")
      ->capture_default_str();
  command->callback([options] { options->compile(); });
}
