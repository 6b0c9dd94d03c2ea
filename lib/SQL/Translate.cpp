// Translates a query to the text of a table plan.

#include "SQL/Translate.h"

#include "SQL/GraphBuilder.h"
#include "Support/Memory.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

std::string sql::translate(const Query &query, const Catalog &catalog) {
  requireRoomToCompile(getParsingBytes(query.text));
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<FoldDialect>();
  OpBuilder builder(&context);
  OwningOpRef<PlanOp> plan =
      builder.create<PlanOp>(builder.getUnknownLoc(), "query");
  GraphBuilder(query, catalog, *plan).build();

  std::string text;
  llvm::raw_string_ostream stream(text);
  (*plan)->print(stream, OpPrintingFlags().assumeVerified().useLocalScope());
  return text + '\n';
}
