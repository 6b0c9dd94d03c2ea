// Gives the SQL translator what it needs to know of the tables, and remembers
// its plans.

#ifndef SEGFOLD_API_TRANSLATOR_H
#define SEGFOLD_API_TRANSLATOR_H

#include "SQL/Translate.h"
#include "segfold/Plan.h"

namespace segfold {

/// Serves one call.
class Translator {
public:
  /// The query and the options outlive this. `pinning` is for finding the
  /// tables.
  Translator(const sql::Query &query, const Tables &given,
             const RunOptions &options, const RunOptions &pinning);

  /// How much is read to choose the fact table.
  enum class Probing {
    /// Only the first rows of a table that is larger than the fact table. A run
    /// shows whether that was enough.
    Quick,
    /// The keys of each joined table, up to the first repeat.
    Whole,
    /// As that, after a quick choice has failed.
    Again,
  };

  /// With `mayGuess`, the types of text files are those of their first rows.
  Plan translate(Probing probing, bool mayGuess = false) const;
  sql::Catalog readCatalog(bool mayGuess) const;
  bool hasInferredTypes() const;

  /// Those that the query reads, by its names for them, and pinned.
  Tables tables;
  /// If it is set, that table only describes a state's. It is then the fact
  /// table wherever it can be, and a column of it with no type is lacking.
  std::optional<std::string> stateTable;

private:
  bool isState(size_t table) const;
  bool answer(const sql::Question &question, Probing probing) const;

  const sql::Query &query;
  const RunOptions &options;
  /// By each stored table's number.
  std::map<size_t, std::string> names;
};

} // namespace segfold

#endif // SEGFOLD_API_TRANSLATOR_H
