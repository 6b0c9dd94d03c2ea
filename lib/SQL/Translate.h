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
    /// Whether it is a field of a struct. Those come after all the columns.
    bool isField = false;
    /// Whether the table is a state, which has not folded this column.
    bool isLacking = false;
  };

  std::vector<std::string> names;
  std::vector<Type> types;
  /// If it is set: returns the end of a message that it has no such column.
  std::function<std::string(const std::string &name)> advise = nullptr;
};

/// What the choice of a fact table asks of the stored tables, by their numbers.
struct Question {
  enum class Kind {
    /// Whether `table` repeats a value of `columns`, if it is joined to `fact`.
    RepeatsKey,
    /// Whether `table` has more rows than `fact`.
    IsLarger,
    /// Whether the joins as they are written have just met a repeated key.
    HasFailed,
  };

  bool operator==(const Question &) const = default;

  Kind kind;
  size_t table = 0, fact = 0;
  std::vector<std::pair<std::string, ColumnType>> columns = {};
};

/// What a translation needs to know of the world.
struct Catalog {
  /// By the number of each of `Query::getStoredTables`.
  std::map<size_t, Schema> schemas;
  /// Returns a zone's seconds east of UTC when its clocks show `seconds`.
  std::function<int64_t(const std::string &zone, int64_t seconds)> getOffset;
  /// Throws if a call's literals are not valid.
  std::function<void(const FunctionCall &)> check;
  /// Returns a call's value for constant operands, unless that is null.
  std::function<std::optional<std::string>(const FunctionCall &,
                                           llvm::ArrayRef<std::string>)>
      evaluate;
  std::function<bool(const Question &)> ask;
};

/// Returns the text of the plan. Apart from `SELECT *`, a query sees the
/// columns from folder names only if it needs one, so a folder's name never
/// changes what a query means: `day` may well be an alias, or a joined table's
/// column.
std::string translate(const Query &query, const Catalog &catalog);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_TRANSLATE_H
