// Scores values by their family's formula.
#pragma once

#include <memory>

#include "stats/scores/scorer.hpp"

namespace randassay::stats {

// Null if the family has none.
std::unique_ptr<Scorer> make_formula_scorer(const ScoringRequest& request);

}  // namespace randassay::stats
