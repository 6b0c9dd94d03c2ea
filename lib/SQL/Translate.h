// Translates a query to a table plan.

#ifndef SEGFOLD_SQL_TRANSLATE_H
#define SEGFOLD_SQL_TRANSLATE_H

#include "SQL/Query.h"
#include "Support/ColumnType.h"

#include <functional>
#include <map>

namespace segfold::sql {

struct Schema {
  struct Type {
    /// Nothing if no plan can use the column. `name` then says what it is.
    std::optional<ColumnType> usable;
    std::string name;
    /// Why it has this type, if that was inferred. For messages.
    std::string reason;
    /// Whether only the names of the table's folders give it this column.
    bool isFromFolder = false;
  };

  std::vector<std::string> names;
  std::vector<Type> types;
};

/// What a translation needs to know of the world.
struct Catalog {
  /// By the number of each of `Query::getStoredTables`.
  std::map<size_t, Schema> schemas;
  /// Returns a zone's seconds east of UTC when its clocks show `seconds`.
  std::function<int64_t(const std::string &zone, int64_t seconds)> getOffset;
};

/// Returns the text of the plan. A query sees the columns from folder names
/// only if it needs one, so a folder's name never changes what a query means:
/// `day` may well be an alias, or a joined table's column.
std::string translate(const Query &query, const Catalog &catalog);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_TRANSLATE_H
