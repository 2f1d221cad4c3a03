// Scores for laws of one number, each value with parameters of its own.
#pragma once

#include <array>
#include <memory>

#include "stats/scores/precision.hpp"
#include "stats/scores/scorer.hpp"

namespace randassay::stats {

// What the ways of scoring such values share: their plan, and what the values' type implies.
class ScalarScorer : public Scorer {
 public:
  explicit ScalarScorer(const ScoringRequest& request);

  CountPlan plan() const override { return plan_; }

 protected:
  Precision precision_;
  // The plan's table for the bands of each argument, and then of loc and scale, or -1.
  std::array<int, Draws::kMostArguments + 2> tables_;
  CountPlan plan_;
};

std::unique_ptr<Scorer> make_scalar_scorer(const ScoringRequest& request);

}  // namespace randassay::stats
