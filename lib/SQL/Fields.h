// Finds a name among the columns of a SELECT's tables.

#ifndef SEGFOLD_SQL_FIELDS_H
#define SEGFOLD_SQL_FIELDS_H

#include "SQL/Query.h"

#include <map>

namespace segfold::sql {

struct Field {
  size_t table = 0, column = 0;

  auto operator<=>(const Field &) const = default;
};

using Names = std::vector<std::string>;

struct TableColumns {
  /// The last may be the fields of structs, such as `geo.country`.
  Names names;
  /// How many are not.
  size_t count = 0;
  /// As in `Schema`.
  std::function<std::string(const std::string &name)> advise = nullptr;
};

bool isSameName(const std::string &a, llvm::StringRef b);

class Fields {
public:
  /// `columns` has those of each of the SELECT's tables.
  Fields(const Query &query, const Select &select,
         std::vector<TableColumns> columns);

  /// Looks among the first so many tables. An ambiguous name is an error.
  std::optional<Field> find(const Expr &name, size_t tables) const {
    return findAmong(name, 0, tables);
  }
  const std::string &getName(Field field) const {
    return columns[field.table].names[field.column];
  }
  std::vector<Field> expandStar(const Expr &star) const;

  /// The two sides of one column of a USING.
  struct Pair {
    const Expr *name;
    Field left, right;
  };
  llvm::ArrayRef<Pair> getUsingPairs() const { return pairs; }

  /// `candidates` are further names that it may have been meant for.
  [[noreturn]] void reportMissing(const Expr &name, size_t tables,
                                  Names candidates = {}) const;

private:
  [[noreturn]] void reportMissingField(const Expr &name, size_t tables) const;
  std::optional<Field> findAmong(const Expr &name, size_t first,
                                 size_t end) const;
  /// An empty `table` stands for any.
  std::optional<Field> findIn(llvm::StringRef table, llvm::StringRef column,
                              size_t first, size_t end, size_t at) const;
  /// Returns what a field is when no table is named, if USING has not hidden
  /// it.
  std::optional<Field> getMerged(Field field) const;

  const Query &query;
  const Select &select;
  std::vector<TableColumns> columns;
  std::vector<Pair> pairs;
};

} // namespace segfold::sql

#endif // SEGFOLD_SQL_FIELDS_H
