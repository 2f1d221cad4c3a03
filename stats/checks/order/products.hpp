// A bound on a sum of products x y, where each y is a sum of fresh centred scores and each x is
// known before it.
//
// For any slope s, exp(s Σ x y - Σ log E exp(s x y)) is then a martingale that starts at 1. So one
// over it is a p-value (Freedman, Ann. Probab. 3, 1975), and Bennett's inequality bounds each
// logarithm. The least of 16 slopes is taken, and paid for. Nothing here is asymptotic, and rare
// coincidences among sparse values count as Poisson's tail would count them.
#pragma once

#include <span>

#include "stats/checks/order/population.hpp"

namespace randassay::stats {

// The law of one score.
struct Marginal {
  explicit Marginal(const ScoreWeights& weights);

  double mean;
  double variance;
  double reach = 0;  // The furthest that a score lies from the mean.
  double typical;    // The mean distance from the mean, where scores are weighted by its square.
};

// The terms whose |x| is at most `largest`. `squares` sums their x^2 times the scores in their y.
struct Terms {
  double largest;
  double squares;
};

// What the null leads one to expect of the sum, before any value is seen.
struct ProductScale {
  // For so many pairs of scores, where an x sums `layers` scores.
  ProductScale(const Marginal& marginal, double pairs, double layers);

  // The sum that reaches exp(log_p) 99 times in 100, about.
  double sum_caught(double log_p) const;

  double variance;
  double step;  // The size of one large term.
};

// Two-sided.
double log_p_of_products(double sum, std::span<const Terms> terms, const Marginal& marginal,
                         const ProductScale& scale);

}  // namespace randassay::stats
