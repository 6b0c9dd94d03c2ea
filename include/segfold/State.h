// Raw results that know what they are.

#ifndef SEGFOLD_STATE_H
#define SEGFOLD_STATE_H

#include "segfold/Error.h"
#include "segfold/Parameters.h"
#include "segfold/RunOptions.h"
#include "segfold/Table.h"

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

namespace arrow {
class Table;
} // namespace arrow

namespace segfold {

/// What a plan folded from some rows, before it is finalized. It is immutable:
/// copies share it, and any number of threads may use it at once. Failures
/// throw `Error`, and change nothing.
class SEGFOLD_EXPORT State {
public:
  /// Returns the state of the rows of all `states`, with the outputs of the
  /// first. Throws `PlanMismatch` if they folded different things, `Overlap` if
  /// they share a row, and `VersionMismatch` if they saw different versions of
  /// a source or of the joined tables.
  static State merge(std::span<const State> states,
                     const RunOptions &options = {});

  /// Returns the plan's result. Throws `Overflow` if a total does not fit.
  std::shared_ptr<arrow::Table> finalize(const RunOptions &options = {}) const;

  /// Answers another query over the same tables, from its groups. `tables` are
  /// for further joins. Throws `PlanMismatch`, and says which key, filter or
  /// fold it lacks, unless the answer is exact.
  std::shared_ptr<arrow::Table> sql(std::string_view query,
                                    const Tables &tables = {},
                                    const RunOptions &options = {},
                                    const Parameters &parameters = {}) const;

  /// Returns the fact rows that it covers, before any filter.
  uint64_t getRows() const;
  /// Returns the fact rows that the fold or refresh that made it had to read. A
  /// merge adds those of its parts.
  uint64_t getRowsScanned() const;
  /// Returns why that refresh read rows again. It is usually empty.
  const std::vector<std::string> &getRefolded() const;
  /// Returns lines for people: what was folded, from which rows, into how many
  /// groups.
  std::vector<std::string> describe() const;

  /// Writes an Arrow IPC file, also to a URI. After a failure or a crash the
  /// path holds either that or what it held before.
  void save(const std::filesystem::path &path) const;
  /// Throws `Corrupt` for a damaged file, and `Unsupported` for a newer format.
  static State load(const std::filesystem::path &path);
  /// The same bytes, in memory.
  std::string serialize() const;
  static State deserialize(std::string_view bytes);

  /// Internal: a host can neither make nor see one.
  struct SEGFOLD_HIDDEN Impl;
  explicit State(std::shared_ptr<const Impl> impl) : impl(std::move(impl)) {}

private:
  std::shared_ptr<const Impl> impl;
};

} // namespace segfold

#endif // SEGFOLD_STATE_H
