// A monotone map from values to ordered buckets, fitted so that the buckets fill about evenly. A
// poor fit costs time and never exactness.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <randassay/portability.hpp>

#include "stats/values/promoted.hpp"

namespace randassay::stats {

RANDASSAY_HOST_DEVICE constexpr bool is_pivot_bucket(std::int32_t bucket) {
  return bucket % 3 == 1;
}

// A value's distance y from the centre is squashed to about y / (|y| + spread), which keeps tails
// as heavy as Cauchy's spread out, and then cut into equal intervals. Every operation is monotone
// after rounding, and none can be fused with another, so every pass puts a value in the same place.
//
// With ties, each interval has a pivot (its commonest value) and three buckets: below, at and above
// it. The middle bucket holds one value, and never needs to be sorted. The last bucket is for NaNs.
template <class Number>
struct BucketMap {
  using Real = std::conditional_t<std::is_same_v<Number, float>, float, double>;

  bool by_key = false;  // Measures distance in keys, which for floats is logarithmic.
  Real centre = 0;
  Real spread = 1;
  Real offset = 1;
  Real scale = 1;
  std::int32_t intervals = 1;
  const Number* pivots = nullptr;

  RANDASSAY_HOST_DEVICE std::int32_t buckets() const { return pivots ? 3 * intervals : intervals; }
  RANDASSAY_HOST_DEVICE bool holds_one_value(std::int32_t bucket) const {
    return pivots && is_pivot_bucket(bucket);
  }

  RANDASSAY_HOST_DEVICE Real coordinate(Number x) const {
    return by_key ? static_cast<Real>(key_of(x)) : static_cast<Real>(x);
  }

  // About spread / z, and its own inverse. A float's bits are nearly its logarithm, so their
  // difference serves for the division that would take half of a GPU's time.
  RANDASSAY_HOST_DEVICE Real spread_over(Real z) const {
    using Bits = std::make_unsigned_t<Key<Real>>;
    const Bits most = bit_cast<Bits>(spread) + bit_cast<Bits>(Real{1});
    const auto bits = bit_cast<Bits>(z);
    return bit_cast<Real>(most - (bits < most ? bits : most));
  }

  RANDASSAY_HOST_DEVICE Real squash(Real at) const {
    const Real y = at - centre;
    return std::copysign(1 - spread_over(std::fabs(y) + spread), y);
  }

  // From 0 to just under `intervals`, also for a NaN.
  RANDASSAY_HOST_DEVICE Real position(Number x) const {
    const Real unbounded = (squash(coordinate(x)) + offset) * scale;
    const Real last = static_cast<Real>(intervals) - static_cast<Real>(0.5);
    const Real positive = unbounded > 0 ? unbounded : 0;
    return positive < last ? positive : last;
  }

  RANDASSAY_HOST_DEVICE std::int32_t bucket(Number x) const {
    auto index = static_cast<std::int32_t>(position(x));
    if (pivots) index = 3 * index + (x >= pivots[index] ? 1 : 0) + (x > pivots[index] ? 1 : 0);
    return std::isnan(static_cast<Real>(x)) ? buckets() : index;
  }

  // Where a bucket ends: exact at a pivot, and otherwise good enough to print.
  double upper_edge(std::int32_t bucket) const;
};

// Fits a map of at most `buckets` buckets to a sorted sample of keys. It points into `pivots`.
template <class Number>
BucketMap<Number> fit_bucket_map(const std::vector<Key<Number>>& pilot, std::int32_t buckets,
                                 std::vector<Number>& pivots);

}  // namespace randassay::stats
