// Builds a query's SELECTs, and finds their tables.

#include "SQL/Query.h"
#include "Support/Names.h"
#include "Support/Uri.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;

void Query::beginSelect(size_t at) {
  open.push_back(&selects.emplace_back());
  checkLimit(selects.size(), kMaxSelects, at, "SELECTs");
}

const Select *Query::endSelect() { return open.pop_back_val(); }

void Query::addNamedTable(TableRef table) {
  for (const TableRef &earlier : getCurrent().named)
    if (!findName(earlier.name.text, table.name.text).empty())
      fail(ErrorCode::InvalidPlan, table.name.at,
           "WITH gives the name '" + table.name.text + "' twice");
  getCurrent().named.push_back(std::move(table));
}

TableRef Query::findTable(Token name) const {
  for (const Select *select : llvm::reverse(open))
    for (const TableRef &named : select->named)
      if (!findName(named.name.text, name.text).empty())
        return {.name = name,
                .alias = name.text,
                .select = named.select,
                .columns = named.columns};
  return {.name = std::move(name)};
}

TableRef Query::findPath(Token path) const {
  // That is how a plan tells a path from a name.
  if (path.text.find_first_of("/.*") == std::string::npos)
    path.text.insert(0, "./");
  return {.name = std::move(path)};
}

void Query::checkTableFunction(const Token &name) const {
  if (!isAmong(StringRef(name.text).lower(),
               "read_parquet parquet_scan read_csv read_csv_auto read_json "
               "read_json_auto read_ndjson"))
    refuse(name.at, "the table function '" + name.text + "'");
}

/// A plan knows a table only by its path, so an option can only ask for what is
/// done anyway.
void Query::checkTableOption(const Token &name, const Expr &value) const {
  if (!isAmong(StringRef(name.text).lower(),
               "header auto_detect hive_partitioning") ||
      !isAmong(StringRef(value.text).lower(), "true 1"))
    fail(ErrorCode::Unsupported, name.at,
         "this value of '" + name.text +
             "' is not supported in a query; the command and Table take "
             "options for files");
}

static StringRef getStem(StringRef path) {
  if (std::optional<Uri> uri = Uri::parse(path))
    path = uri->path.trim('/').empty() ? uri->host : uri->path;
  return path.size() > 1 ? llvm::sys::path::stem(path.rtrim('/')) : path;
}

void Query::addTable(TableRef table) {
  Select &current = getCurrent();
  if (table.join == JoinKind::Right && current.tables.size() > 1)
    refuse(table.name.at, "a RIGHT JOIN after another join");
  if (const Select *inner = table.select) {
    current.depth = std::max(current.depth, inner->depth);
    current.subqueryDepth =
        std::max(current.subqueryDepth, inner->subqueryDepth);
  }
  checkLimit(current.tables.size(), kMaxJoins, table.name.at, "joins");
  StringRef name = table.name.text;
  if (!table.select) {
    if (!table.columns.empty())
      refuse(table.name.at, "a list of names for a stored table's columns");
    table.number = storedTables++;
    checkLimit(storedTables, kMaxTables, table.name.at, "tables");
  }
  if (table.alias.empty())
    table.alias =
        name.find_first_of("/.") != StringRef::npos ? getStem(name) : name;
  current.tables.push_back(std::move(table));
}

/// Whether a clause refers to outputs by their positions, or to them all.
static bool usesOutputsUnnamed(const Select &select) {
  return select.groupsByAll || select.isDistinct || !select.keys.empty() ||
         llvm::any_of(select.order, [](const Ordering &ordering) {
           return !ordering.value || ordering.value->kind == Expr::Kind::Number;
         });
}

std::vector<StoredTable> Query::getStoredTables() const {
  std::map<size_t, StoredTable> found;
  // With each SELECT, whether its outputs may be used without being named.
  std::set<std::pair<const Select *, bool>> visited;
  std::vector<std::pair<const Select *, bool>> pending = {{&getMain(), true}};
  while (!pending.empty()) {
    auto [select, isAllUsed] = pending.back();
    pending.pop_back();
    if (!visited.emplace(select, isAllUsed).second)
      continue;
    bool passesAll = (isAllUsed || usesOutputsUnnamed(*select)) &&
                     llvm::any_of(select->outputs, [](const Output &output) {
                       return output.value->kind == Expr::Kind::Star;
                     });
    for (const Expr *subquery : select->subqueries)
      pending.emplace_back(subquery->select,
                           subquery->kind != Expr::Kind::Exists);
    for (const TableRef &table : select->tables)
      if (table.select)
        pending.emplace_back(table.select, passesAll || !table.columns.empty());
      else
        found.try_emplace(table.number, StoredTable{&table, false})
            .first->second.mayUseAnyColumn |= passesAll;
  }
  std::vector<StoredTable> tables;
  for (const auto &[number, table] : found)
    tables.push_back(table);
  return tables;
}
