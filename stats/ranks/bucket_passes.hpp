// The passes over two samples that the search for their largest gap makes, on the host or on the
// device.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <randassay/hypothesis.hpp>

#include "stats/ranks/bucket_map.hpp"

namespace randassay::stats {

// Gaps between two EDFs as whole numbers, in units of 1 / lcm(n, m).
struct GapScale {
  std::int64_t step_a;
  std::int64_t step_b;
  Alternative alternative;

  // The signed gap that so many values of each sample make.
  RANDASSAY_HOST_DEVICE std::int64_t gap(std::uint64_t a, std::uint64_t b) const {
    return static_cast<std::int64_t>(a) * step_a - static_cast<std::int64_t>(b) * step_b;
  }

  // What a signed gap counts for.
  RANDASSAY_HOST_DEVICE std::int64_t size(std::int64_t signed_gap) const {
    if (alternative == Alternative::two_sided) return signed_gap < 0 ? -signed_gap : signed_gap;
    return alternative == Alternative::greater ? signed_gap : -signed_gap;
  }

  // The largest size within a bucket of so many values, in whatever order they come.
  RANDASSAY_HOST_DEVICE std::int64_t bound(std::int64_t before, std::uint64_t a,
                                           std::uint64_t b) const {
    const std::int64_t a_first = size(before + gap(a, 0));
    const std::int64_t b_first = size(before + gap(0, b));
    return a_first > b_first ? a_first : b_first;
  }
};

// One bucket's place among the values of both samples.
struct BucketCounts {
  std::int32_t bucket;
  std::uint64_t a_before;
  std::uint64_t b_before;
  std::uint64_t a;
  std::uint64_t b;
};

// Each sample's values in each bucket, and last its NaNs.
using Counts = std::array<std::vector<std::uint64_t>, 2>;

// A set of buckets, one bit each.
struct BucketSet {
  explicit BucketSet(std::int32_t buckets) : bits(buckets / 32 + 1) {}
  void insert(std::int32_t bucket) { bits[bucket / 32] |= 1U << (bucket % 32); }
  bool contains(std::int32_t bucket) const { return (bits[bucket / 32] >> (bucket % 32) & 1) != 0; }

  template <class F>
  void for_each(F f) const {
    for (std::size_t chunk = 0; chunk < bits.size(); ++chunk) {
      for (std::uint32_t left = bits[chunk]; left != 0; left &= left - 1) {
        f(static_cast<std::int32_t>(32 * chunk + std::countr_zero(left)));
      }
    }
  }

  std::vector<std::uint32_t> bits;
};

// The index of the k-th of `picks` values that are spread over `size`. They are jittered, so that
// data with a period cannot hide from them.
RANDASSAY_HOST_DEVICE inline std::uint64_t pick_index(std::uint64_t k, std::uint64_t picks,
                                                      std::uint64_t size) {
  const std::uint64_t stride = size / picks;
  return k * stride + (k * 0x9E3779B97F4A7C15 >> 24) % stride;
}

// Samples are numbered 0 and 1.
template <class Number>
class BucketPasses {
 public:
  static constexpr std::size_t kMostPicks = 8192;

  virtual ~BucketPasses() = default;

  virtual std::int32_t most_buckets() const = 0;
  // Writes the keys at pick_index(0 ... picks - 1).
  virtual void pick(int sample, std::size_t picks, Key<Number>* keys) = 0;
  // Sets the map for the passes below.
  virtual void use(const BucketMap<Number>& map) = 0;
  virtual void count() = 0;
  // What count() found. It may be taken once.
  virtual Counts take_counts() = 0;
  // In order, a few buckets that include all in which the gap is largest. Unset if these passes
  // have no better way to find them than through take_counts().
  virtual std::optional<std::vector<BucketCounts>> shortlist(const GapScale& /*scale*/) {
    return std::nullopt;
  }
  // Writes, in any order, the keys of the `size` values that lie in these buckets.
  virtual void gather(int sample, const BucketSet& buckets, Key<Number>* keys,
                      std::size_t size) = 0;
};

// Picks from each sample in proportion to its size, so that the map favours neither.
template <class Number>
std::vector<Key<Number>> sorted_pilot(BucketPasses<Number>& passes, std::size_t n, std::size_t m) {
  const std::size_t stride = std::max<std::size_t>(std::sqrt(static_cast<double>(n + m)) / 2,
                                                   (n + m) / BucketPasses<Number>::kMostPicks + 1);
  std::vector<Key<Number>> pilot(n / stride + m / stride);
  passes.pick(0, n / stride, pilot.data());
  passes.pick(1, m / stride, pilot.data() + n / stride);
  sort_keys(pilot.data(), pilot.size());
  return pilot;
}

template <class Number>
Buffer<Key<Number>> gather_sorted(BucketPasses<Number>& passes, int sample,
                                  const BucketSet& buckets, std::size_t size) {
  Buffer<Key<Number>> keys(size, Memory::host);
  if (size > 0) passes.gather(sample, buckets, keys.data(), size);
  sort_keys(keys.data(), size);
  return keys;
}

// Fits a map to samples of those sizes, and counts them with it. The map points into `pivots`.
template <class Number>
BucketMap<Number> count_into_buckets(BucketPasses<Number>& passes, std::size_t n, std::size_t m,
                                     std::vector<Number>& pivots) {
  // The largest gap is near sqrt(n) values, and a bucket must hold a small part of that.
  const double wanted_buckets = 24 * std::sqrt(static_cast<double>(n + m));
  const BucketMap<Number> map = fit_bucket_map<Number>(
      sorted_pilot(passes, n, m),
      static_cast<std::int32_t>(std::min<double>(wanted_buckets, passes.most_buckets())), pivots);
  passes.use(map);
  passes.count();
  return map;
}

template <class Number>
std::unique_ptr<BucketPasses<Number>> host_passes(View a, View b, unsigned threads);
// Enlarges `scratch` if need be.
template <class Number>
std::unique_ptr<BucketPasses<Number>> device_passes(View a, View b, Buffer<std::byte>& scratch);

}  // namespace randassay::stats
