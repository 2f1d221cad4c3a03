// The sums of scores over a part of the run, and the most unusual of many such parts.
// A score is a value's normal deviate as a small integer (detail/sketch/series.hpp).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <randassay/portability.hpp>

namespace randassay::stats {

using Scores = std::span<const std::int8_t>;

// The CPU counts so many scores at a time at most, so that their sums fit 32 bits.
inline constexpr std::size_t kScoreBlock = 1 << 16;

struct ScoreSums {
  std::int64_t level = 0;   // Of the scores.
  std::int64_t square = 0;  // Of their squares.

  RANDASSAY_HOST_DEVICE ScoreSums operator+(const ScoreSums& other) const {
    return {level + other.level, square + other.square};
  }
  RANDASSAY_HOST_DEVICE ScoreSums operator-(const ScoreSums& other) const {
    return {level - other.level, square - other.square};
  }
  RANDASSAY_HOST_DEVICE ScoreSums& operator+=(const ScoreSums& other) {
    return *this = *this + other;
  }
};

// Sums over pairs of scores (x, y), of which x comes first in the run.
struct PairSums {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t xx = 0;
  std::int64_t xy = 0;

  PairSums& operator+=(const PairSums& other) {
    return *this = {x + other.x, y + other.y, xx + other.xx, xy + other.xy};
  }
};

// The ways in which a part can differ from the rest. Wider and narrower are about the law's median,
// and bunched is about the part's own mean.
enum Oddity : int { kHigher, kLower, kWider, kNarrower, kBunched, kOddities };

// The part that is most odd in one way. Of equal ones the first is kept, so the order in which
// parts are offered does not matter.
struct Extreme {
  static constexpr std::int64_t kNone = INT64_MIN;

  // The sum that shows the oddity, negated where less is odder.
  std::int64_t key = kNone;
  std::uint64_t place = 0;
  std::int64_t level = 0;  // Set for kBunched alone.

  RANDASSAY_HOST_DEVICE bool is_beaten_by(const Extreme& other) const {
    return other.key > key || (other.key == key && other.place < place);
  }
  RANDASSAY_HOST_DEVICE void offer(const Extreme& other) {
    if (is_beaten_by(other)) *this = other;
  }
};

// The oddest among parts of one size.
struct Extremes {
  Extreme of[kOddities];

  // For all oddities but kBunched.
  RANDASSAY_HOST_DEVICE void offer(const ScoreSums& sums, std::uint64_t place) {
    of[kHigher].offer({sums.level, place});
    of[kLower].offer({-sums.level, place});
    of[kWider].offer({sums.square, place});
    of[kNarrower].offer({-sums.square, place});
  }

  // For all oddities.
  RANDASSAY_HOST_DEVICE void offer(const ScoreSums& sums, std::uint64_t place, std::uint64_t size) {
    offer(sums, place);
    const auto level = static_cast<double>(sums.level);
    const auto explained = static_cast<std::int64_t>(level * level / static_cast<double>(size));
    of[kBunched].offer({explained - sums.square, place, sums.level});
  }

  void merge(const Extremes& other, std::uint64_t shift = 0) {
    for (int oddity = 0; oddity < kOddities; ++oddity) {
      const Extreme& theirs = other.of[oddity];
      of[oddity].offer({theirs.key, theirs.place + shift, theirs.level});
    }
  }
};

}  // namespace randassay::stats
