// The scores of each range of a parameter, judged apart: a sampler changes its method at some mean
// or shape, and may be wrong on one side only.
//
// Under the null a band's counts by class are multinomial with known probabilities, whatever its
// laws are. Every run of neighbouring bands is tried for its mean, spread and skewness (Chernoff's
// bound, from the exact generating function) and for each tail (exact binomials), under
// Bonferroni's bound. A score counts in whichever class of its range speaks most for the sampler.
#pragma once

#include <optional>
#include <span>

#include "stats/scores/scorer.hpp"

namespace randassay::stats {

// The counters are those that Sink::count_in_table() keeps for it.
Check check_bands(const CountPlan::Table& table, std::span<const Count> counters,
                  const Allowance& allowance);
std::optional<PowerClaim> power_of_bands(const CountPlan::Table& table,
                                         std::span<const Count> counters,
                                         const Allowance& allowance, double log_threshold);

}  // namespace randassay::stats
