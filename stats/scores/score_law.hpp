// The law of the floats that stand for uniform scores, and the allowance that they carry.
//
// The scorer knows for each value how far a sampler's arithmetic may have moved its score. Counting
// the values that may thus have crossed a point tells how far the probability below it may be off.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "stats/checks/binned_law.hpp"
#include "stats/scores/sink.hpp"

namespace randassay::stats {

// The probabilities on the two sides of a code, given as a float.
Split split_of_score(double x);

class ScoreLaw final : public Law {
 public:
  double cdf(double x) const override { return split_of_score(x).below; }
  double survival(double x) const override { return split_of_score(x).above; }
  double quantile(double p) const override { return -upper_quantile(p); }
  double upper_quantile(double p) const override;

  // Takes the common counters of n scores. `even_if_strict` says that they hold no more than
  // --strict allows.
  void carry(std::span<const Count> counters, double n, bool even_if_strict);

  // How far the probability below a point may fall and rise.
  struct Slack {
    double fall;
    double rise;
  };
  Slack slack(const Split& at, bool strict) const;

  // Values of different laws may be moved by different amounts, which a check of independence would
  // take for a pattern. This bounds that, in standard deviations of the normal score: the
  // mean square move of any `count` values.
  double mean_square_move(double count, bool strict) const;

  bool of_classes = false;  // As in CountPlan.

 private:
  struct Move {
    double size;
    double count;
  };

  bool even_if_strict_ = false;
  std::vector<Slack> crossings_;  // By the edge below each fine class.
  std::vector<Move> moves_;       // The largest first.
};

// Null unless the binned values are scores.
inline const ScoreLaw* score_law_of(const BinnedLaw& bins) {
  return dynamic_cast<const ScoreLaw*>(&bins.law());
}

// "0.25", "1e-09" or "1 - 1e-09"
std::string score_text(const Split& at);
// "P(0.25 <= score < 0.5)"
std::string score_event_text(const Split& from, const Split& to);

}  // namespace randassay::stats
