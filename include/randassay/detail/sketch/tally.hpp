// The counters of a sketch, laid out the same on the host and the device. All start at zero, and
// merge by a sum or a maximum, so no result depends on who counted what.
#pragma once

#include <cstdint>

#include <randassay/detail/sketch/bin_map.hpp>
#include <randassay/detail/sketch/series.hpp>

#ifdef __HIP_DEVICE_COMPILE__
#include <hip/hip_runtime.h>
#endif

namespace randassay::stats {

using Count = unsigned long long;  // The type that GPU atomics take.

enum NonFinite : int { kNan, kMinusInfinity, kPlusInfinity, kNonFiniteKinds };
enum End : int { kLow, kHigh };

// Signed sums are kept modulo 2^64.
struct Sums {
  Count bins[kMaxBins];
  Count stuck[kMaxBins];  // Groups whose values are all the same.
  Count zeros;
  Count fractions;  // Under a discrete law.
  Count non_finite[kNonFiniteKinds];
  Count products[kLagCount];  // Of the two members of each pair at that lag.
  Count members[kLagCount];   // The sum of both members.
  Count pairs[kPairClasses * kPairClasses];
  Count trailing_zeros[65];
};

// An index is kept as its complement, so that the first is the largest, and 0 is none.
struct Peaks {
  Count first_stuck[kMaxBins];
  Count first_non_finite[kNonFiniteKinds];
  Count first_fraction;
  Count first_unusual[2];
  Count extreme[2];  // The order_key of the largest finite value, and of minus the smallest.
};

struct Tally {
  Sums sums;
  Peaks peaks;
};

// Integers that are ordered as the doubles are.
RANDASSAY_HOST_DEVICE inline Count order_key(double x) {
  const auto bits = bit_cast<Count>(x + 0.0);
  return bits >> 63 != 0 ? ~bits : bits | Count{1} << 63;
}

inline double from_order_key(Count key) {
  return bit_cast<double>(key >> 63 != 0 ? key ^ Count{1} << 63 : ~key);
}

// A GPU's threads share one tally; each CPU thread has its own.
RANDASSAY_HOST_DEVICE inline void add_to(Count& counter, Count amount) {
#ifdef RANDASSAY_DEVICE_PASS
  atomicAdd(&counter, amount);
#else
  counter += amount;
#endif
}

RANDASSAY_HOST_DEVICE inline void raise_to(Count& peak, Count candidate) {
  if (candidate <= peak) return;
#ifdef RANDASSAY_DEVICE_PASS
  atomicMax(&peak, candidate);
#else
  peak = candidate;
#endif
}

RANDASSAY_HOST_DEVICE inline void note_extremes(Tally& tally, double smallest, double largest) {
  if (smallest > largest) return;
  raise_to(tally.peaks.extreme[kLow], order_key(-smallest));
  raise_to(tally.peaks.extreme[kHigh], order_key(largest));
}

// The 32 bytes that start at an anchor.
struct Anchor {
  std::uint64_t index;
  std::uint64_t bytes[4];
};

inline constexpr std::uint64_t kMaxAnchors = 1 << 19;

// Where a CPU thread, or all of a GPU's, collect the anchors of one scan. `size` goes on counting
// when the list is full.
struct AnchorList {
  Anchor* slots;
  Count* size;
  std::uint64_t capacity;

  RANDASSAY_HOST_DEVICE void append(const Anchor& anchor) const {
#ifdef RANDASSAY_DEVICE_PASS
    const Count slot = atomicAdd(size, Count{1});
#else
    const Count slot = (*size)++;
#endif
    if (slot < capacity) slots[slot] = anchor;
  }
};

// The totals of one watched window's scores and squares.
struct WindowSums {
  std::int32_t series[2];
};

}  // namespace randassay::stats
