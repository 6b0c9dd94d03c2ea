// Parses plans, and turns MLIR's diagnostics into errors.

#include "Planning/PlanModule.h"

#include "Support/Fail.h"
#include "Support/Memory.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace segfold;

static void printDiagnostic(Diagnostic &diagnostic, llvm::raw_ostream &stream) {
  if (auto at = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
    stream << at.getFilename().strref() << ':' << at.getLine() << ':'
           << at.getColumn() << ": ";
  if (diagnostic.getSeverity() == DiagnosticSeverity::Note)
    stream << "note: ";
  if (diagnostic.getSeverity() == DiagnosticSeverity::Warning)
    stream << "warning: ";
  stream << diagnostic;
}

void PlanModule::report(Diagnostic &diagnostic) {
  if (diagnostic.getSeverity() == DiagnosticSeverity::Warning) {
    llvm::raw_string_ostream stream(warnings.emplace_back());
    return printDiagnostic(diagnostic, stream);
  }
  // Later errors tend to follow from the first.
  if (!diagnostics.empty())
    return;
  code = fold::reportsExcess(diagnostic) ? ErrorCode::Limit
                                         : ErrorCode::InvalidPlan;
  llvm::raw_string_ostream stream(diagnostics);
  printDiagnostic(diagnostic, stream);
  for (Diagnostic &note : diagnostic.getNotes())
    printDiagnostic(note, stream << '\n');
}

PlanModule::PlanModule(BorrowedContext::Need need)
    : context(need),
      handler(&getContext(),
              [this](Diagnostic &diagnostic) { report(diagnostic); }),
      module(ModuleOp::create(UnknownLoc::get(&getContext()))) {}

/// MLIR's parser recurses once for each bracket, and each sign in a row.
static void checkNesting(StringRef text) {
  constexpr int kMaxNesting = 100;
  int depth = 0, signs = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (c == '"') {
      while (++i < text.size() && text[i] != '"')
        i += text[i] == '\\';
    } else if (text.substr(i).starts_with("//")) {
      i = std::min(text.find_first_of("\r\n", i), text.size());
    } else if (StringRef("([{<").contains(c)) {
      ++depth;
    } else if (StringRef(")]}>").contains(c) && !(i && text[i - 1] == '-')) {
      depth = std::max(depth - 1, 0);
    } else if (!llvm::isSpace(c)) {
      signs = c == '-' ? signs + 1 : 0;
    }
    if (depth + signs > kMaxNesting)
      fail(ErrorCode::Limit, "line {0} of the plan nests more than {1} deep",
           text.take_front(i).count('\n') + 1, kMaxNesting);
  }
}

void PlanModule::parse(std::string_view text, StringRef name) {
  requireRoomToCompile(getParsingBytes(text));
  context.addText(text.size());
  llvm::SourceMgr source;
  source.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, name),
                            llvm::SMLoc());
  check(parseAsmSourceFile(
      source, module->getBody(),
      ParserConfig(&getContext(), /*verifyAfterParse=*/false)));
}

fold::StageOp PlanModule::addStage(std::string_view text) {
  parse(text, "stage");
  return cast<fold::StageOp>(module->getBody()->back());
}

fold::PlanOp PlanModule::addPlan(std::string_view text) {
  parse(text, "plan");
  return cast<fold::PlanOp>(module->getBody()->back());
}

PlanModule::PlanModule(std::string_view text, StringRef name)
    : PlanModule(BorrowedContext::Need::OnlyFold) {
  if (text.size() > kMaxPlanBytes)
    fail(ErrorCode::Limit, "expected a plan of at most {0} bytes, got {1}",
         kMaxPlanBytes, text.size());
  checkNesting(text);
  parse(text, name);
  Block *body = module->getBody();
  if (llvm::hasSingleElement(*body))
    if (auto written = dyn_cast<ModuleOp>(body->front())) {
      written->remove();
      module = written;
    }
  verify();
}

void PlanModule::verify() {
  check(mlir::verify(*module));
  Block &body = *module->getBody();
  if (!llvm::hasSingleElement(body) || !isa<fold::PlanOp>(body.front()))
    fail(ErrorCode::InvalidPlan, "expected exactly one 'fold.plan'");
  fold::PlanOp plan = getPlan();
  if (plan.getShape() || plan.getRecord())
    check(plan.emitOpError("has an attribute that belongs to the passes"));
  Operation *lowered = nullptr;
  plan->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!lowered && op->hasTrait<fold::Lowered>())
      lowered = op;
  });
  if (lowered)
    check(lowered->emitOpError("is made by the passes, and not for plans"));
}

void PlanModule::check(LogicalResult result) {
  if (failed(result))
    throw Error(code, std::exchange(diagnostics, ""));
}

std::string PlanModule::print(Operation *op, OpPrintingFlags flags) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  op->print(stream, flags.assumeVerified().useLocalScope());
  stream << '\n';
  context.addText(text.size());
  return text;
}

std::string PlanModule::print(OpPrintingFlags flags) {
  std::string text;
  for (Operation &op : *module->getBody())
    text += print(&op, flags);
  return text;
}
