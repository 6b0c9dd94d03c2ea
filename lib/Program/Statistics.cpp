// Defines each statistic by the deviations of its operands.

#include "Program/Statistics.h"

#include "Support/Names.h"

#include <algorithm>
#include <cmath>

using namespace segfold;

using MaybeReal = std::optional<double>;

/// A sample has one degree of freedom less than it has rows.
template <int kLost>
static MaybeReal perRow(double sum, const Deviations &all) {
  return all.count > kLost ? MaybeReal(sum / (all.count - kLost)) : MaybeReal();
}

template <int kLost>
static MaybeReal getVariance(const Deviations &all) {
  return perRow<kLost>(all.squares[0], all);
}

template <int kLost>
static MaybeReal getStandardDeviation(const Deviations &all) {
  MaybeReal variance = getVariance<kLost>(all);
  return variance ? std::sqrt(*variance) : variance;
}

template <int kLost>
static MaybeReal getCovariance(const Deviations &all) {
  return perRow<kLost>(all.products, all);
}

static MaybeReal getCorrelation(const Deviations &all) {
  auto [first, second] = all.squares;
  // One root gives exactly 1 for equal operands, but its product can overflow.
  double both = first * second;
  double scale = std::isnormal(both) ? std::sqrt(both)
                                     : std::sqrt(first) * std::sqrt(second);
  return scale == 0 ? NAN : std::clamp(all.products / scale, -1.0, 1.0);
}

/// A regression explains its first operand by its second.
static MaybeReal getSlope(const Deviations &all) {
  return all.squares[1] == 0 ? NAN : all.products / all.squares[1];
}

static MaybeReal getIntercept(const Deviations &all) {
  return all.squares[1] == 0 ? MaybeReal() : all.intercept;
}

static MaybeReal getDetermination(const Deviations &all) {
  if (all.squares[1] == 0)
    return std::nullopt;
  double correlation = all.squares[0] == 0 ? 1 : *getCorrelation(all);
  return correlation * correlation;
}

constexpr auto kStatistics = std::to_array<Statistic>({
    {"var_samp", "variance", 1, getVariance<1>},
    {"var_pop", "", 1, getVariance<0>},
    {"stddev_samp", "stddev", 1, getStandardDeviation<1>},
    {"stddev_pop", "", 1, getStandardDeviation<0>},
    {"covar_samp", "", 2, getCovariance<1>},
    {"covar_pop", "", 2, getCovariance<0>},
    {"corr", "", 2, getCorrelation},
    {"regr_slope", "", 2, getSlope},
    {"regr_intercept", "", 2, getIntercept},
    {"regr_r2", "", 2, getDetermination},
});

const Statistic *segfold::findStatistic(llvm::StringRef name) {
  for (const Statistic &statistic : kStatistics)
    if (name == statistic.name || isAmong(name, statistic.synonyms))
      return &statistic;
  return nullptr;
}
