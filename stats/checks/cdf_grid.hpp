// Finds the grid of the uniform behind a sampler that inverts the CDF.
//
// If x = F^-1(u) and u lies on a grid of N points, then N F(x) has one fractional part, its phase.
// A grid of twice as many points gives two phases that are half a turn apart, and finer ones more.
// So under the null an arc of a quarter turn holds half of the phases at most. The test allows 0.6,
// for rounding, and takes an exact binomial tail. It tries N = 2^b, and N = 2^b - 1 as in
// rand() / RAND_MAX, on the values of the anchors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stats/checks/evidence.hpp"

namespace randassay::stats {

// Evidence of a grid at this p-value is reported as a measurement.
inline constexpr double kLogCertain = -25;

struct GridFit {
  int bits;
  // Both allow for the grids and arcs tried at these bits. The second is what a perfect fit gives.
  double log_p;
  double least_log_p;
};

// For each number of bits from 1 to 63. Empty if the sketch has no anchors.
std::vector<GridFit> fit_grids(const Evidence& evidence);

// The fewest bits of a grid that certainly fits.
std::optional<int> bits_of_grid(const std::vector<GridFit>& fits);

// What a check adds to its detail if it finds that resolution is lost: the option that accepts
// that. `estimate` is its own, of the bits.
std::string resolution_advice(const Evidence& evidence, double log_p,
                              std::optional<int> estimate = {});

}  // namespace randassay::stats
