// What a row's stored values must be for any fold to select it.

#ifndef SEGFOLD_PROGRAM_ROWFILTER_H
#define SEGFOLD_PROGRAM_ROWFILTER_H

#include "Program/ValueSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace segfold {

/// What is known of some rows of a column without reading them. At first that
/// is nothing.
struct ColumnSummary {
  /// No value lies outside these, apart from NaN.
  std::optional<std::pair<SortKey, SortKey>> bounds;
  bool mayHaveValues = true, mayHaveNulls = true, mayHaveNaN = false;
  /// Whether some were counted.
  bool hasNulls = false;
};

/// It serves only to skip rows. One that passes it may still fail the plan's
/// own filters, which the kernels apply. At first every row passes.
class RowFilter {
public:
  struct Test {
    bool mayPass(const ColumnSummary &summary) const;

    size_t column;
    ValueSet values;
    bool acceptsNull = false;
  };

  RowFilter() = default;
  explicit RowFilter(Test test);
  static RowFilter constant(bool passes);
  /// These join the tests of one column.
  static RowFilter allOf(std::vector<RowFilter> parts);
  static RowFilter anyOf(std::vector<RowFilter> parts);

  /// Whether a row must pass all of its tests and terms, or any.
  bool needsAll() const { return isConjunction; }
  llvm::ArrayRef<Test> getTests() const { return tests; }
  llvm::ArrayRef<RowFilter> getTerms() const { return terms; }
  bool is(bool constant) const {
    return tests.empty() && terms.empty() && isConjunction == constant;
  }

  /// Returns the column of each test, its terms' too.
  std::vector<size_t> getColumns() const;
  RowFilter replaceTests(llvm::function_ref<RowFilter(Test)> replace) const;
  bool evaluate(llvm::function_ref<bool(const Test &)> holds) const;

private:
  static RowFilter combine(std::vector<RowFilter> parts, bool isConjunction);
  void add(Test test);

  bool isConjunction = true;
  std::vector<Test> tests;
  std::vector<RowFilter> terms;
};

} // namespace segfold

#endif // SEGFOLD_PROGRAM_ROWFILTER_H
