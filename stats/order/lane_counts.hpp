// For many periods at once: how many of the head's values have each mark, lane by lane.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "stats/order/head.hpp"

namespace randassay::stats {

inline constexpr unsigned kLongestPeriod = 1024;

// By TailMark, and then by lane. Lane 0 has the head's first value.
using LaneCounts = std::array<std::span<const std::int32_t>, kTailMarks>;
using LaneHandler = std::function<void(const LaneCounts& lanes)>;

// These call `handle` once for each period, on up to `workers` threads. They count the first `size`
// values, which are all or a multiple of 8.
void count_lanes(const Head& head, std::size_t size, const std::vector<unsigned>& periods,
                 unsigned workers, const LaneHandler& handle);
// The periods from 2 to `longest`.
void count_lanes_up_to(const Head& head, std::size_t size, unsigned longest, unsigned workers,
                       const LaneHandler& handle);

// A GPU counts the lanes of the periods above half the longest, from which all others follow.
struct CountedLanes {
  static constexpr unsigned kPeriods = kLongestPeriod / 2;
  static constexpr unsigned kShortest = kLongestPeriod - kPeriods + 1;
  static constexpr std::size_t kSize = std::size_t{kPeriods} * kTailMarks * kLongestPeriod;

  RANDASSAY_HOST_DEVICE static std::size_t start_of(unsigned period, int mark) {
    return std::size_t{(period - kShortest) * kTailMarks + mark} * kLongestPeriod;
  }

  // As count_lanes_up_to() does for the longest period.
  void hand_over(unsigned workers, const LaneHandler& handle) const;

  std::span<const std::uint16_t> counts;
};

}  // namespace randassay::stats
