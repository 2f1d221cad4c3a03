// A likelihood score, summed over draws whose laws differ: the best test of a small change in one
// parameter (Rao, 1948).
//
// For a term X of mean 0, exp(λX - λ²(X² + 2 E X²) / 6) has a mean of 1 at most, whatever its law
// (Delyon, Electron. J. Probab. 14, 2009). So Markov's inequality bounds the sum's tail at any n,
// from the sums of the terms, of their squares and of their variances.
#pragma once

#include <optional>
#include <span>

#include "stats/scores/scorer.hpp"

namespace randassay::stats {

// The counters are those that Sink::add_to_sum() keeps for it.
Check check_likelihood(const CountPlan::Likelihood& likelihood, std::span<const Count> counters);
std::optional<PowerClaim> power_of_likelihood(const CountPlan::Likelihood& likelihood,
                                              std::span<const Count> counters,
                                              double log_threshold);

}  // namespace randassay::stats
