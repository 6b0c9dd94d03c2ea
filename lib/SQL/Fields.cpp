// Finds a name among the columns of a SELECT's tables.

#include "SQL/Fields.h"

#include "Support/Names.h"

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;

bool sql::isSameName(const std::string &a, StringRef b) {
  // Only letters outside ASCII need the slower comparison.
  auto isAscii = [](StringRef text) {
    return llvm::none_of(text, [](char c) { return c & 0x80; });
  };
  return isAscii(b) ? b.equals_insensitive(a) : !findName(a, b).empty();
}

Fields::Fields(const Query &query, const Select &select,
               std::vector<TableColumns> columns)
    : query(query), select(select), columns(std::move(columns)) {
  size_t first = 0;
  for (auto [index, table] : llvm::enumerate(select.tables)) {
    if (table.join == JoinKind::Comma)
      first = index;
    for (const Expr *name : table.usingColumns) {
      std::optional<Field> left = findAmong(*name, first, index),
                           right = findIn(table.alias, name->text, index,
                                          index + 1, name->at);
      if (!left || !right)
        query.fail(ErrorCode::NotFound, name->at,
                   "expected the column '" + name->text + "' in '" +
                       table.alias + "' and in a table before it");
      pairs.push_back({name, *left, *right});
    }
  }
}

std::optional<Field> Fields::getMerged(Field field) const {
  for (const Pair &pair : pairs) {
    if (field == pair.right)
      return std::nullopt;
    if (field == pair.left &&
        select.tables[pair.right.table].join == JoinKind::Right)
      return pair.right;
  }
  return field;
}

std::optional<Field> Fields::findIn(StringRef table, StringRef column,
                                    size_t first, size_t end, size_t at) const {
  std::optional<Field> found;
  for (size_t index = first; index < end; ++index) {
    const std::string &alias = select.tables[index].alias;
    if (!table.empty() && !isSameName(alias, table))
      continue;
    for (size_t place : findName(columns[index].names, column)) {
      std::optional<Field> field = Field{index, place};
      if (table.empty() && !(field = getMerged(*field)))
        continue;
      if (found && found->table == index)
        query.fail(ErrorCode::InvalidPlan, at,
                   "'" + alias + "' has several columns named '" + column +
                       "'");
      if (found)
        query.fail(ErrorCode::InvalidPlan, at,
                   "the column '" + column + "' is ambiguous: it is in '" +
                       select.tables[found->table].alias + "' and in '" +
                       alias + "'");
      found = field;
    }
  }
  return found;
}

std::optional<Field> Fields::findAmong(const Expr &name, size_t first,
                                       size_t end) const {
  std::optional<Field> found =
      findIn(name.detail, name.text, first, end, name.at);
  if (found || name.detail.empty())
    return found;
  found = findIn("", name.detail + "." + name.text, first, end, name.at);
  if (found && found->column < columns[found->table].count &&
      llvm::is_contained(llvm::ArrayRef(columns[found->table].names)
                             .drop_front(columns[found->table].count),
                         ""))
    query.fail(ErrorCode::InvalidPlan, name.at,
               "'" + getName(*found) +
                   "' may be a column or a field; put the column's name in "
                   "double quotes");
  return found;
}

std::vector<Field> Fields::expandStar(const Expr &star) const {
  Names aliases;
  std::vector<Field> all;
  for (auto [table, reference] : llvm::enumerate(select.tables)) {
    aliases.push_back(reference.alias);
    if (!star.detail.empty() && !isSameName(reference.alias, star.detail))
      continue;
    for (size_t column = 0; column < columns[table].count; ++column)
      if (std::optional<Field> field = star.detail.empty()
                                           ? getMerged({table, column})
                                           : Field{table, column})
        all.push_back(*field);
  }
  if (!star.detail.empty() && findName(aliases, star.detail).empty())
    query.fail(ErrorCode::NotFound, star.at,
               "no table is called '" + star.detail + "' here" +
                   suggestName(aliases, star.detail));
  return all;
}

void Fields::reportMissingField(const Expr &name, size_t tables) const {
  std::string path = name.detail + "." + name.text;
  Names paths;
  for (size_t table = 0; table < tables; ++table) {
    const Names &names = columns[table].names;
    if (select.tables[table].select && !findName(names, name.detail).empty())
      query.refuse(name.at, "a field of a subquery's column, in place of '" +
                                path + "' within the subquery,");
    llvm::append_range(paths, llvm::make_filter_range(names, [](StringRef own) {
                         return own.contains('.');
                       }));
  }
  for (StringRef own : paths)
    if (own.starts_with_insensitive(path + "."))
      query.refuse(name.at, "a whole struct, in place of a field such as '" +
                                own + "',");
  query.fail(ErrorCode::NotFound, name.at,
             "the column '" + name.detail + "' has no field '" + name.text +
                 "'" + suggestName(paths, path));
}

void Fields::reportMissing(const Expr &name, size_t tables,
                           Names candidates) const {
  Names aliases, all;
  bool hasTable = false;
  for (size_t table = 0; table < tables; ++table) {
    aliases.push_back(select.tables[table].alias);
    llvm::append_range(all, columns[table].names);
    if (name.detail.empty() || isSameName(aliases.back(), name.detail)) {
      hasTable = true;
      llvm::append_range(candidates, columns[table].names);
    }
  }
  if (!hasTable && !findName(all, name.detail).empty())
    reportMissingField(name, tables);
  if (!hasTable)
    query.fail(ErrorCode::NotFound, name.at,
               "no table is called '" + name.detail + "' here" +
                   suggestName(aliases, name.detail));
  if (std::string word = StringRef(name.text).lower();
      name.detail.empty() &&
      isAmong(word, "current_time localtime localtimestamp rowid"))
    query.refuse(name.at, word);
  std::string owner = !name.detail.empty() ? "'" + name.detail + "' has no"
                      : tables == 1        ? "'" + aliases[0] + "' has no"
                                           : "no table has a";
  std::string advice;
  for (const TableColumns &table : llvm::ArrayRef(columns).take_front(tables))
    if (advice.empty() && table.advise)
      advice = table.advise(name.text);
  query.fail(
      ErrorCode::NotFound, name.at,
      owner + " column '" + name.text + "'" +
          (advice.empty() ? suggestName(candidates, name.text) : advice));
}
