// mean_test() and variance_test(), for moments that are already known.
#pragma once

#include <randassay/hypothesis.hpp>

namespace randassay::stats {

// The moments of a sample that is not empty and holds no NaN.
Moments checked_moments(View sample);

TestResult test_mean(const Moments& moments, Type type, const Distribution& distribution);
TestResult test_variance(const Moments& moments, Type type, const Distribution& distribution);

}  // namespace randassay::stats
