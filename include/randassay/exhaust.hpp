// Pushes every word through a transform, and states exactly what comes out.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include <randassay/options.hpp>
#include <randassay/report.hpp>
#include <randassay/transform.hpp>

namespace randassay {

// A value, and the words that give it.
struct Preimage {
  double value = 0;
  std::uint64_t words = 0;
  std::uint32_t first_word = 0;
};

struct Census {
  std::uint64_t words = 0;
  // These three are about finite values. The two zeros count as one.
  std::uint64_t distinct = 0;
  Preimage lowest;
  Preimage highest;

  Preimage negative_infinity{-std::numeric_limits<double>::infinity()};
  Preimage positive_infinity{std::numeric_limits<double>::infinity()};
  Preimage nan{std::numeric_limits<double>::quiet_NaN()};

  // The largest distance between the CDF of the outputs and the ideal one, where that is known.
  std::optional<double> cdf_error;
  double cdf_error_at = 0;
};

// The figures for a transform of one word, and for one slice of a transform of two. They judge
// nothing, and so refuse the options that would. Options::stop makes them throw Interrupted.
Census take_census(const Transform& transform, const Options& options = {});
Census take_census(const Transform& transform, const Slice& slice, const Options& options = {});

// The figures as checks. They fail on a value that is not finite or is out of bounds, and on an
// error in the CDF that neither rounding nor Options::tolerance explains.
Report exhaust(const Transform& transform, const Options& options = {});

}  // namespace randassay
