// The inner loop of the chi-square tests.
#pragma once

#include <cmath>
#include <span>

namespace randassay::stats {

// One cell's part of Pearson's statistic, for a count `a` against `b`.
struct PearsonTerm {
  double ratio = 1;     // Of the two rows' totals.
  double a_weight = 0;  // 0 if b is expected; 1 if it is observed too.

  double mass(double a, double b) const { return a_weight * a + b; }
  double operator()(double a, double b) const {
    return (a - ratio * b) * (a - ratio * b) / (ratio * mass(a, b));
  }
};

struct PearsonSums {
  double a = 0;
  double b = 0;
  double terms = 0;
  double least_count = HUGE_VAL;
  double least_mass = HUGE_VAL;
};

PearsonSums pearson_sums(std::span<const double> a, std::span<const double> b, PearsonTerm term);

}  // namespace randassay::stats
