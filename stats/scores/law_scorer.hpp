// Scores values by making the Law of each, on the host. It serves every law of one number.
#pragma once

#include <memory>

#include "stats/scores/scorer.hpp"

namespace randassay::stats {

std::unique_ptr<Scorer> make_law_scorer(const ScoringRequest& request);

}  // namespace randassay::stats
