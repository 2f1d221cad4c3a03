// Counts how often each class comes in trials whose chances are all the same, and names the class
// that stands out most. Each count is a binomial, with an exact tail, under Bonferroni's bound.
#pragma once

#include <span>
#include <string>

#include "stats/scores/scorer.hpp"

namespace randassay::stats {

// Gives a plan that has no counters one for each class, in order, and the check "classes". False,
// and nothing is done, if the classes are too many, or the weights are empty or not those of every
// batch. `event` has a "{}" for the class, whose numbers start at `first_class`.
bool count_class_shares(const ScoringRequest& request, std::span<const double> weights,
                        std::string event, double first_class, CountPlan& plan);

}  // namespace randassay::stats
