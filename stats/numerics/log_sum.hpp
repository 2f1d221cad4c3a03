// A sum of terms that are given by their logarithms, and may lie far outside the range of doubles.
#pragma once

#include <cmath>

#include "stats/numerics/tails.hpp"

namespace randassay::stats {

class LogSum {
 public:
  // Adds factor * exp(log_term).
  void add(double log_term, double factor = 1) {
    if (log_term == kLogImpossible || factor == 0) return;
    if (log_term > log_scale_) {
      sum_ = sum_ * std::exp(log_scale_ - log_term) + factor;
      log_scale_ = log_term;
    } else {
      sum_ += factor * std::exp(log_term - log_scale_);
    }
  }

  double log() const { return log_scale_ + std::log(sum_); }

 private:
  double log_scale_ = kLogImpossible;
  double sum_ = 0;
};

}  // namespace randassay::stats
