// The CPU's sums over near lags and over pairs, in a watched window.
#pragma once

#include <cstdint>
#include <span>

#include <randassay/detail/sketch/tally.hpp>

namespace randassay::stats {

// Adds a window's scores to Sums::products, members and pairs, and returns its totals.
WindowSums add_near_lags(std::span<const std::int8_t> scores, Sums& sums);

}  // namespace randassay::stats
