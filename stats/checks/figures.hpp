// The ordinary figures of the values and of their law, as far as a sketch knows them.
#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "stats/checks/evidence.hpp"

namespace randassay::stats {

// A number that is known to within `error`.
struct Figure {
  double value = NAN;
  double error = HUGE_VAL;

  bool is_known() const { return std::isfinite(value) && std::isfinite(error); }
  // With only the digits that the error leaves, so it is right to one unit of the last; or else
  // with its error.
  std::string text() const;
};

enum Moment : int { kMean, kDeviation, kSkewness, kKurtosis };
using Figures = std::array<Figure, 4>;  // By Moment. The kurtosis is the excess over a normal's.

// Of the finite values. They come from the bins, or from sample_of() where the bins are too coarse.
Figures seen_figures(const Evidence& evidence);
// Unknown where the law lacks the moment, or has it mostly in its furthest tails.
Figures due_figures(const BinnedLaw& bins);

// Up to about 32,000 of the finite values, less the bins' origin, in increasing order. They are
// those that follow the anchors, so their choice does not depend on them. Empty without anchors.
std::vector<double> sample_of(const Evidence& evidence);

// The share of the values that lie in bins so wide, and so full, that the bins say little of them.
double unresolved_share(const Evidence& evidence);

}  // namespace randassay::stats
