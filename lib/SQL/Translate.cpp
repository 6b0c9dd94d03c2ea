// Translates a query to the text of a table plan.

#include "SQL/Translate.h"

#include "Planning/PlanModule.h"
#include "SQL/GraphBuilder.h"
#include "Support/Memory.h"
#include "segfold/Error.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

static std::string buildPlan(const sql::Query &query,
                             const sql::Catalog &catalog) {
  requireRoomToCompile(getParsingBytes(query.text));
  PlanModule module;
  auto builder = OpBuilder::atBlockEnd(module.getModule().getBody());
  auto plan = builder.create<PlanOp>(builder.getUnknownLoc(), "query");
  sql::GraphBuilder(query, catalog, plan).build();
  return module.print();
}

std::string sql::translate(const Query &query, const Catalog &catalog) {
  Catalog own = catalog;
  bool hasFolders = false;
  const Select &main = query.getMain();
  bool showsAll = main.keys.empty() && !main.groupsByAll &&
                  llvm::any_of(main.outputs, [](const Output &output) {
                    return output.value->kind == Expr::Kind::Star;
                  });
  for (auto [table, mayUseAnyColumn] : query.getStoredTables()) {
    Schema &schema = own.schemas.at(table->number);
    for (size_t column = schema.names.size(); column--;)
      if (schema.types[column].isFromFolder && !(showsAll && mayUseAnyColumn)) {
        schema.names.erase(schema.names.begin() + column);
        schema.types.erase(schema.types.begin() + column);
        hasFolders = true;
      }
  }
  try {
    return buildPlan(query, own);
  } catch (const Error &) {
    if (!hasFolders)
      throw;
  }
  return buildPlan(query, catalog);
}
