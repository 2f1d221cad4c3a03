// The values in about a hundred ranges, to which other laws are fitted.
#pragma once

#include <functional>
#include <vector>

#include "stats/diagnosis/retrial.hpp"

namespace randassay::stats {

class Histogram {
 public:
  // From the bins, or from the sample of values where the bins are too coarse for them. The two
  // outermost ranges start at the extremes, and so are empty.
  explicit Histogram(const Retrial& retrial);

  // The points between the ranges, less the bins' origin.
  const std::vector<double>& edges() const { return edges_; }
  // The values that it counts, and all that there are.
  double n() const { return n_; }
  double all_values() const { return all_values_; }
  // Whether it can tell one shape of law from another.
  bool has_shape() const { return has_shape_; }
  bool is_of_sample() const { return is_of_sample_; }

  // With each range's values spread evenly over it.
  double quantile(double p) const;
  // The mean distance between the few outermost of all the values.
  double gap_at(End end) const;

  // A law's probabilities at the edges.
  std::vector<Split> splits_of(const Distribution& law) const;
  // Each range's signed root deviance. Their squares add up to the deviance, which is about a
  // chi-square with a degree of freedom for each range if the law is right.
  std::vector<double> residuals(const std::vector<Split>& splits) const;
  double misfit(const std::vector<Split>& splits) const;
  double misfit(const Distribution& law) const { return misfit(splits_of(law)); }
  // The right law's misfit is less than this, nearly always.
  double most_misfit() const;

 private:
  void count_bins(const Evidence& evidence);
  void count_sample(const std::vector<double>& sample, double least_gap);

  const BinnedLaw& bins_;
  double all_values_;
  std::vector<double> edges_;
  std::vector<double> below_;  // The number of values below each edge.
  double n_ = 0;
  bool has_shape_ = true;
  bool is_of_sample_ = false;
};

// The hypotheses `parameter` and `shift`, each with its best fit.
std::vector<Hypothesis> fit_parameters(const BinnedLaw& bins, const Histogram& histogram);
// The hypotheses `modulo`, `normal_approximation` and `cut_tail`, and `resolution` for a discrete
// law, where they apply.
std::vector<Hypothesis> alter_law(const Retrial& retrial, const Histogram& histogram);

}  // namespace randassay::stats
