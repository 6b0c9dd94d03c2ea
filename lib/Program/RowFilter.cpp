// What a row's stored values must be for any fold to select it.

#include "Program/RowFilter.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace segfold;

bool RowFilter::Test::mayPass(const ColumnSummary &summary) const {
  if (acceptsNull && summary.mayHaveNulls)
    return true;
  if (!summary.mayHaveValues || values.isEmpty())
    return false;
  return !summary.bounds ||
         values.overlaps(summary.bounds->first, summary.bounds->second) ||
         (summary.mayHaveNaN && values.contains(getFloatKey(NAN)));
}

RowFilter::RowFilter(Test test) { tests.push_back(std::move(test)); }

RowFilter RowFilter::constant(bool passes) {
  RowFilter filter;
  filter.isConjunction = passes;
  return filter;
}

void RowFilter::add(Test test) {
  auto same = std::ranges::find(tests, test.column, &Test::column);
  if (same == tests.end())
    return tests.push_back(std::move(test));
  if (isConjunction) {
    same->values = same->values & test.values;
    same->acceptsNull &= test.acceptsNull;
  } else {
    same->values = same->values | test.values;
    same->acceptsNull |= test.acceptsNull;
  }
}

RowFilter RowFilter::combine(std::vector<RowFilter> parts, bool isConjunction) {
  RowFilter whole = constant(isConjunction);
  for (RowFilter &part : parts) {
    if (part.is(!isConjunction))
      return std::move(part);
    if (part.isConjunction != isConjunction &&
        (part.tests.size() > 1 || !part.terms.empty())) {
      whole.terms.push_back(std::move(part));
      continue;
    }
    for (Test &test : part.tests)
      whole.add(std::move(test));
    llvm::move(part.terms, std::back_inserter(whole.terms));
  }
  if (whole.tests.empty() && whole.terms.size() == 1)
    return std::move(whole.terms[0]);
  return whole;
}

RowFilter RowFilter::allOf(std::vector<RowFilter> parts) {
  return combine(std::move(parts), /*isConjunction=*/true);
}

RowFilter RowFilter::anyOf(std::vector<RowFilter> parts) {
  return combine(std::move(parts), /*isConjunction=*/false);
}

std::vector<size_t> RowFilter::getColumns() const {
  std::vector<size_t> columns;
  for (const Test &test : tests)
    columns.push_back(test.column);
  for (const RowFilter &term : terms)
    llvm::append_range(columns, term.getColumns());
  return columns;
}

RowFilter
RowFilter::replaceTests(llvm::function_ref<RowFilter(Test)> replace) const {
  std::vector<RowFilter> parts;
  for (const Test &test : tests)
    parts.push_back(replace(test));
  for (const RowFilter &term : terms)
    parts.push_back(term.replaceTests(replace));
  return combine(std::move(parts), isConjunction);
}

bool RowFilter::evaluate(llvm::function_ref<bool(const Test &)> holds) const {
  for (const Test &test : tests)
    if (holds(test) != isConjunction)
      return !isConjunction;
  for (const RowFilter &term : terms)
    if (term.evaluate(holds) != isConjunction)
      return !isConjunction;
  return isConjunction;
}
