// The pass behind Moments: sums of powers about a given origin.
#pragma once

#include <cstdint>
#include <type_traits>

#include <randassay/moments.hpp>
#include <randassay/portability.hpp>

namespace randassay::stats {

// x - origin. A 64-bit integer goes in two halves, since a double cannot hold its low digits.
template <class T>
RANDASSAY_HOST_DEVICE double deviation(T x, double origin) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return (static_cast<double>(x >> 32) * 0x1p32 - origin) + static_cast<double>(x & 0xFFFFFFFF);
  } else {
    return static_cast<double>(x) - origin;
  }
}

RANDASSAY_HOST_DEVICE inline void add_deviation(Moments::PowerSums& sums, double d) {
  const double square = d * d;
  sums.first += d;
  sums.second += square;
  sums.third += square * d;
  sums.fourth += square * square;
}

Moments::PowerSums host_power_sums(View values, double origin);
Moments::PowerSums device_power_sums(View values, double origin);

}  // namespace randassay::stats
