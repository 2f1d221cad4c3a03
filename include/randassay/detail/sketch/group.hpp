// What the sketch does with each group of values, on the host and the device.
//
// Nearly every group takes only the fast path: its bins, its extremes, and a test for anything
// rare. The rare ones then take the slow path.
#pragma once

#include <cmath>
#include <cstdint>

#include <randassay/detail/sketch/schedule.hpp>
#include <randassay/detail/sketch/tally.hpp>

namespace randassay::stats {

using std::floor;

template <class T>
struct Rules {
  BinMap<Work<T>> map;
  Work<T> usual_low;  // The first value beyond these has its index noted.
  Work<T> usual_high;
  Work<T> common;  // A value so likely that a run of it means nothing, or NaN.
  bool whole;      // Whether to look for values that are not whole numbers.
  std::uint32_t anchor_threshold;
};

template <class T>
struct alignas(16) Group {
  T values[kGroup];
};

// The places in a group whose next eight bytes lie within it.
template <class T>
inline constexpr int kAnchorPlaces = kGroup + 1 - 8 / sizeof(T);

template <class T>
RANDASSAY_HOST_DEVICE inline std::uint64_t eight_bytes(const T* values) {
  std::uint64_t bytes = 0;
  RANDASSAY_UNROLL
  for (unsigned i = 0; i < 8 / sizeof(T); ++i) {
    bytes |= std::uint64_t{bits_of(values[i])} << 8 * sizeof(T) * i;
  }
  return bytes;
}

template <class T>
RANDASSAY_HOST_DEVICE inline bool is_stuck(const T* group) {
  for (int i = 1; i < kGroup; ++i) {
    if (bits_of(group[i]) != bits_of(group[0])) return false;
  }
  return true;
}

template <class T>
RANDASSAY_HOST_DEVICE inline int trailing_zeros(T value) {
  return bits_of(value) == 0
             ? 64
             : __builtin_popcountll(~Count{bits_of(value)} & (Count{bits_of(value)} - 1));
}

// Notes the extremes of up to a group of values, and all that is wrong with them.
template <class T>
RANDASSAY_HOST_DEVICE void inspect(const Rules<T>& rules, const T* values, int count,
                                   std::uint64_t index, Tally& tally) {
  double smallest = INFINITY;
  double largest = -INFINITY;
  for (int i = 0; i < count; ++i) {
    const Work<T> x = widen(values[i]);
    if (x * 0 != 0) {
      const int kind = x > 0 ? kPlusInfinity : (x < 0 ? kMinusInfinity : kNan);
      add_to(tally.sums.non_finite[kind], 1);
      raise_to(tally.peaks.first_non_finite[kind], ~(index + i));
      continue;
    }
    smallest = at_most<double>(x, smallest);
    largest = at_least<double>(x, largest);
    if (rules.whole && x != floor(x)) {
      add_to(tally.sums.fractions, 1);
      raise_to(tally.peaks.first_fraction, ~(index + i));
    }
    if (x < rules.usual_low) raise_to(tally.peaks.first_unusual[kLow], ~(index + i));
    if (x > rules.usual_high) raise_to(tally.peaks.first_unusual[kHigh], ~(index + i));
  }
  note_extremes(tally, smallest, largest);
  if (count == kGroup && smallest == largest && smallest != rules.common && is_stuck(values)) {
    const int bin = rules.map(widen(values[0]));
    add_to(tally.sums.stuck[bin], 1);
    raise_to(tally.peaks.first_stuck[bin], ~index);
  }
}

// Keeps the anchors of a whole group. `available` counts the values from its start to the end of
// its window, of which up to two groups are read.
template <class T>
RANDASSAY_HOST_DEVICE void keep_anchors(const Rules<T>& rules, const T* group, int available,
                                        std::uint64_t index, const AnchorList& anchors) {
  constexpr int kPerWord = 8 / sizeof(T);
  if (is_stuck(group)) return;
  for (int i = 0; i < kAnchorPlaces<T> && i + 4 * kPerWord <= available; ++i) {
    if (anchor_hash(eight_bytes(group + i)) >= rules.anchor_threshold) continue;
    Anchor anchor{index + i, {}};
    for (int word = 0; word < 4; ++word)
      anchor.bytes[word] = eight_bytes(group + i + word * kPerWord);
    anchors.append(anchor);
  }
}

// One thread's fast path. cpu_sketch.cpp has the same in vectors.
template <class T>
class Scanner {
 public:
  struct Needs {
    bool inspection;
    bool anchors;
  };

  // Calls count(i, bin) for each value of the group.
  template <class Counter>
  RANDASSAY_HOST_DEVICE Needs scan_fast(const Rules<T>& rules, const T* group, Counter count) {
    Work<T> low = INFINITY;
    Work<T> high = -INFINITY;
    Work<T> poison = 0;  // Stays 0 while the values are finite.
    bool anchored = false;
    RANDASSAY_UNROLL
    for (int i = 0; i < kGroup; ++i) {
      const Work<T> x = widen(group[i]);
      count(i, rules.map(x));
      low = at_most(x, low);
      high = at_least(x, high);
      poison += x * 0;
      zeros_ += x == 0 ? 1 : 0;
      if (i < kAnchorPlaces<T>)
        anchored |= anchor_hash(eight_bytes(group + i)) < rules.anchor_threshold;
    }
    if (rules.whole) {
      RANDASSAY_UNROLL
      for (int i = 0; i < kGroup; ++i) poison += widen(group[i]) == floor(widen(group[i])) ? 0 : 1;
    }
    const bool usual = poison == 0 && low >= rules.usual_low && high <= rules.usual_high;
    if (usual) {
      smallest_ = at_most(low, smallest_);
      largest_ = at_least(high, largest_);
    }
    return {!usual || (low == high && low != rules.common), anchored};
  }

  RANDASSAY_HOST_DEVICE void flush(Tally& tally) const {
    if (zeros_ != 0) add_to(tally.sums.zeros, zeros_);
    note_extremes(tally, smallest_, largest_);
  }

 private:
  Work<T> smallest_ = INFINITY;
  Work<T> largest_ = -INFINITY;
  std::uint32_t zeros_ = 0;
};

}  // namespace randassay::stats
