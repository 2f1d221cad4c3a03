// The empirical distribution function of a sample.
#pragma once

#include <cstddef>
#include <vector>

#include <randassay/view.hpp>

namespace randassay {

// Holds a sorted copy of the sample, as doubles: integers beyond 2^53 are rounded.
class Edf {
 public:
  struct Band {
    double lower;
    double upper;
  };

  // Throws InputError if the sample is empty or holds a NaN.
  explicit Edf(View sample);

  std::size_t size() const { return sorted_.size(); }
  const std::vector<double>& sorted() const { return sorted_; }

  // The share of values that are at most x. It is NaN at a NaN.
  double operator()(double x) const;
  std::vector<double> operator()(View points) const;

  // The least value at which the function reaches p, for p from 0 to 1.
  double quantile(double p) const;

  // With probability 1 - alpha or more, the true CDF is this near everywhere at once, be it
  // continuous or not (Dvoretzky, Kiefer and Wolfowitz, with Massart's constant of 1990).
  double band_half_width(double alpha) const;
  Band band(double x, double alpha) const;

 private:
  std::vector<double> sorted_;
};

}  // namespace randassay
