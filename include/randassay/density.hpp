// A user's own density, for a function that takes many points at once or has features to point out.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <randassay/distribution.hpp>

namespace randassay {

// Writes the density at each of `count` points to `out`. It need not be normalised.
using DensityAt = std::function<void(const double* x, std::size_t count, double* out)>;

// The density is integrated at once, in some dozens of calls. Later it is asked only about points
// beyond all the mass that was found, by one thread at a time.
//
// `landmarks` are points between lo and hi that need a close look: a singularity, or a peak that is
// narrower than 1/10,000 of its distance from 0, lo and hi.
Distribution FromPdf(std::string name, DensityAt density, double lo = -HUGE_VAL,
                     double hi = HUGE_VAL, const std::vector<double>& landmarks = {});

Distribution FromPdf(std::string name, std::function<double(double)> density, double lo, double hi,
                     const std::vector<double>& landmarks);

}  // namespace randassay
