// What the checks of order correlate: a value's normal score, and two measures of its magnitude.
// All are small integers, so their sums are exact in any order.
#pragma once

#include <cstdint>

#include <randassay/portability.hpp>

namespace randassay::stats {

// A score is the normal deviate of a value's bin, in units that put 4 at the largest.
inline constexpr int kLargestScore = 127;
inline constexpr double kScorePerDeviate = kLargestScore / 4.0;

enum SeriesKind : int {
  kScore,
  kSquare,  // Best for magnitudes that depend on each other in the tails.
  kSize,    // Best for those that do in the bulk.
  kSeriesCount
};

inline constexpr int kSquareShift = 7;
inline constexpr int kLargestSize = 56;

RANDASSAY_HOST_DEVICE constexpr int series_value(int series, int score) {
  if (series == kScore) return score;
  if (series == kSquare) return static_cast<std::uint16_t>(score * score) >> kSquareShift;
  const int size = score < 0 ? -score : score;
  return size < kLargestSize ? size : kLargestSize;
}

struct Lag {
  int series;
  int distance;
  bool from_even = false;  // Only the pairs that start at an even index, as Box-Muller makes them.
};

// Scores at 0 ... 32 and 64, 128 ... 8192; squares at 0 ... 4; sizes at 0 ... 2. Lag 0 gives a
// series' variance. Then each series at 1, from even places.
inline constexpr int kLagCount = 52;
inline constexpr int kFirstEvenLag = kLagCount - kSeriesCount;

RANDASSAY_HOST_DEVICE constexpr Lag lag_at(int i) {
  if (i <= 32) return {kScore, i};
  if (i <= 40) return {kScore, 32 << (i - 32)};
  if (i >= kFirstEvenLag) return {i - kFirstEvenLag, 1, true};
  return i <= 45 ? Lag{kSquare, i - 41} : Lag{kSize, i - 46};
}

// Values 2i and 2i + 1 are counted in a square table, by score.
inline constexpr int kPairClasses = 32;

RANDASSAY_HOST_DEVICE constexpr int pair_class(int score) { return (score + 128) >> 3; }

RANDASSAY_HOST_DEVICE constexpr int pair_counter(int first, int second) {
  return pair_class(first) * kPairClasses + pair_class(second);
}

}  // namespace randassay::stats
