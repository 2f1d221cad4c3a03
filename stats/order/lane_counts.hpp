// For many periods at once: how many of the head's values lie in each tail, lane by lane.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "stats/order/head.hpp"

namespace randassay::stats {

inline constexpr unsigned kLongestPeriod = 1024;

// Gets the sums by lane of scores that are -1 in the lower tail, 1 in the upper and 0 between.
// Their number is the period, and lane 0 has the head's first value.
using LaneHandler = std::function<void(std::span<const ScoreSums> lanes)>;

// Calls `handle` once for each period from `shortest` to `longest`, on up to `workers` threads.
// It counts the first `size` values, which are all or a multiple of 8.
void count_lanes(const Head& head, std::size_t size, unsigned shortest, unsigned longest,
                 unsigned workers, const LaneHandler& handle);

}  // namespace randassay::stats
