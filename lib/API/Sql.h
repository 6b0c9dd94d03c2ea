// Translates a query for one use.

#ifndef SEGFOLD_API_SQL_H
#define SEGFOLD_API_SQL_H

#include "Columns/HeldTable.h"
#include "segfold/Plan.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace segfold {

/// A state's plan must be the one that `Plan::fromSql` makes, which may take
/// more reading.
enum class Purpose { Result, State };

/// Calls `use` with the query's plan, and the tables to run it on. For an
/// `EXPLAIN` or a `DESCRIBE` it returns that table instead.
///
/// The types of text files are guessed from their first rows, and confirmed by
/// the run, as is the fact table. If that finds other types, or fails, then
/// `use` may be called again, so it should only compute.
std::optional<HeldTable>
useSql(std::string_view query, const Tables &tables, const RunOptions &options,
       const Parameters &parameters, Purpose purpose,
       llvm::function_ref<void(const Plan &, const Tables &)> use);

} // namespace segfold

#endif // SEGFOLD_API_SQL_H
