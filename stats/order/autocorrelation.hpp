// The sums of products of a sequence with itself, at every lag.
#pragma once

#include <span>

#include <randassay/buffer.hpp>

namespace randassay::stats {

// Element d is the sum of x[i] x[i + d], with an error of about 1e-6 of element 0. The
// buffer is longer than x.
Buffer<float> autocorrelation(std::span<const float> x, unsigned workers = 1);

}  // namespace randassay::stats
