// Scores draws that are vectors by Rosenblatt's transform (Ann. Math. Statist. 23, 1952): each
// coordinate under its law given the earlier ones. Sound draws then have independent uniform
// scores.
//
// A law gives those scores and checks its exact constraints. This class passes the scores on, and
// judges each coordinate apart (as bands.hpp does a band) and each pair of them, so that a fault in
// one is named and is not diluted by the rest. It works on the host.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "stats/scores/scorer.hpp"
#include "stats/vectors/piece.hpp"

namespace randassay::stats {

class VectorScorer : public Scorer {
 public:
  CountPlan plan() const final;
  void score(const Draws& draws, const Sink& sink) const final;
  std::string describe(int constraint, const Distribution& law, const View& draw,
                       std::size_t at) const final;

 protected:
  // A law's own constraints follow that on NaN and infinity.
  static constexpr int kFirstOwnConstraint = kNotFinite + 1;

  explicit VectorScorer(const ScoringRequest& request);

  // Judges the scores by bands of an argument too, if it varies: a number, or a vector that has one
  // for each coordinate.
  void add_bands(const ScoringRequest& request, std::size_t argument);

  // For a sampler's arithmetic. It is 0 under --strict.
  const Roundoff& roundoff() const { return roundoff_; }
  const Precision& precision() const { return precision_; }
  std::size_t size() const { return size_; }

  // What a law's constructor fills in. The plan's counters and tables come first in the whole plan.
  CountPlan own_;
  // What the ith score of a draw is of, such as "coordinate 3".
  std::function<std::string(std::size_t)> name_of_score_;
  // What it is conditioned on, as it follows that name for any score but the first.
  std::string given_ = "given the earlier ones";
  // The word for any one of them.
  std::string noun_ = "coordinate";
  // Whether the law itself deals with infinities.
  bool may_overflow_ = false;

 private:
  // Gives scores to the draws that are not rejected.
  virtual void score_piece(Piece& piece) const = 0;
  // "has the length 1.02", for one of the law's own constraints.
  virtual std::string describe_own(int constraint, const Distribution& law,
                                   std::span<const double> draw, std::size_t at) const = 0;

  void pass_on(Piece& piece) const;

  Allowance allowance_;
  Precision precision_;
  Roundoff roundoff_;
  std::size_t size_;
  bool is_continuous_;
  int banded_argument_ = -1;
};

// "[0.5, -1.25, ...]"
std::string draw_text(std::span<const double> draw);

}  // namespace randassay::stats
