// Keeps the scope of each of a query's SELECTs.

#include "SQL/Scopes.h"

#include "llvm/ADT/StringMap.h"

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;
using llvm::Twine;

Names sql::makeDistinct(Names names) {
  llvm::StringMap<unsigned> repeats;
  for (std::string &name : names)
    for (std::string given = name;
         !repeats.try_emplace(StringRef(name).lower()).second;)
      name = given + "_" + std::to_string(++repeats[StringRef(given).lower()]);
  return names;
}

Names sql::getOutputNames(const Scope &scope) {
  Names names;
  for (const Output &output : scope.getOutputs())
    names.push_back(scope.getName(output));
  return names;
}

TableColumns Scopes::getColumns(const TableRef &table) {
  if (!table.select) {
    const Schema &schema = catalog.schemas.at(table.number);
    return {
        schema.names,
        schema.names.size() -
            llvm::count_if(schema.types, std::mem_fn(&Schema::Type::isField)),
        schema.advise};
  }
  Names names = getOutputNames(get(*table.select));
  if (table.columns.size() > names.size())
    query.fail(ErrorCode::InvalidPlan, table.name.at,
               "expected at most " + Twine(names.size()) +
                   " names for the columns of '" + table.alias + "', got " +
                   Twine(table.columns.size()));
  llvm::copy(table.columns, names.begin());
  return {makeDistinct(names), names.size()};
}

Fields Scopes::getFields(const Select &select) {
  std::vector<TableColumns> columns;
  for (const TableRef &table : select.tables)
    columns.push_back(getColumns(table));
  return {query, select, std::move(columns)};
}

const Scope &Scopes::get(const Select &select) {
  if (auto found = scopes.find(&select); found != scopes.end())
    return *found->second;
  auto scope = std::make_unique<Scope>(*this, select);
  return *(scopes[&select] = std::move(scope));
}

void Scopes::refuseIfOuter(const Expr &name) const {
  for (auto [outer, tables] : enclosing)
    if (outer->find(name, tables))
      query.refuse(name.at,
                   "an outer query's column, other than on one side of an "
                   "equality in the WHERE just inside it,");
}
