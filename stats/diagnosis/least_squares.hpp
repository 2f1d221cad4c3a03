// Gauss and Newton's method for one or two unknowns, which may be whole or have a limited range.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

namespace randassay::stats {

struct Unknown {
  double value;
  double step;  // A small change of it. The search adapts this.
  bool is_whole;
  double error = HUGE_VAL;  // The standard error, if the residuals are in standard errors.
};

using Unknowns = std::vector<Unknown>;
// Empty where the unknowns are out of range.
using Residuals = std::function<std::vector<double>(const Unknowns&)>;

// Moves the unknowns to the nearest least sum of squared residuals, and returns that. The sum is
// found to within about 0.01.
double minimise(Unknowns& unknowns, const Residuals& residuals);

}  // namespace randassay::stats
