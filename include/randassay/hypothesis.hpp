// The classical tests, one function each. docs/compare.md says how good each p-value is.
//
// Samples may be of any element type and layout, on the host or the device, in any order, and are
// left unchanged. An empty sample throws InputError, and so does a NaN, with its index.
#pragma once

#include <cmath>
#include <cstdint>

#include <randassay/distribution.hpp>
#include <randassay/moments.hpp>
#include <randassay/view.hpp>

namespace randassay {

struct TestResult {
  double statistic = 0;
  double log_p = 0;  // The natural logarithm, which outlasts p_value() in far tails.

  double p_value() const { return std::exp(log_p); }
  double log10_p() const { return log_p / std::log(10.0); }
};

// Which gaps count. `greater` is where the first sample's EDF lies above the other function, which
// means that its values are smaller.
enum class Alternative : std::uint8_t { two_sided, greater, less };

struct KsResult : TestResult {
  double location = 0;  // The least value at which the gap is largest.
  int sign = 1;         // 1 if the first sample's EDF is the higher there, else -1.
};

// Kolmogorov-Smirnov. Two samples on the device are compared there. 0 threads means all cores.
KsResult ks_test(View a, View b, Alternative alternative = Alternative::two_sided,
                 unsigned threads = 0);
// The same, for many calls on the device: it keeps its 12 MiB of working memory in `scratch`, which
// may start empty, and must stay with one GPU.
KsResult ks_test(View a, View b, Buffer<std::byte>& scratch,
                 Alternative alternative = Alternative::two_sided);
KsResult ks_test(View sample, const Distribution& distribution,
                 Alternative alternative = Alternative::two_sided);

TestResult anderson_darling_test(View a, View b);
TestResult anderson_darling_test(View sample, const Distribution& distribution);

TestResult cramer_von_mises_test(View a, View b);
TestResult cramer_von_mises_test(View sample, const Distribution& distribution);

struct ChiSquareResult : TestResult {
  std::uint64_t degrees = 0;
};

// Pearson's test of counts against expected ones, which are scaled to the same total and so may be
// probabilities. Neighbouring cells are pooled until each expects `least_expected`.
ChiSquareResult chi_square_test(View counts, View expected, double least_expected = 5);
// Whether two rows of counts over the same cells have one distribution.
ChiSquareResult chi_square_homogeneity_test(View a, View b, double least_expected = 5);

// Two-sided tests that a sample has a distribution's mean, or its variance. Their p-values are
// upper bounds that hold at any size and skew. The statistics are the mean's error in standard
// errors, and the mean square about the distribution's mean over its variance.
TestResult mean_test(View sample, const Distribution& distribution);
TestResult variance_test(View sample, const Distribution& distribution);

// The textbook z test and chi-square test, two-sided, which are exact for normal values alone.
TestResult normal_mean_test(const Moments& moments, double mean, double sd);
TestResult normal_variance_test(const Moments& moments, double variance);

}  // namespace randassay
