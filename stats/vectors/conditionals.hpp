// Scores many numbers in SIMD vectors, each under a law of its own. They are a draw's coordinates,
// each standardised given the earlier ones, and so known only to lie within a range.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "stats/scores/precision.hpp"
#include "stats/scores/score.hpp"

namespace randassay::stats {

enum class ConditionalLaw : std::uint8_t {
  normal,
  student,   // With a degrees of freedom.
  gamma,     // Of shape a.
  odds,      // X / (1 - X), where X is a beta(a,b).
  binomial,  // Of a trials with the chance b. Its x is exact.
};

// A number as it was found, and the range in which that of the ideal draw lies.
struct Bracket {
  double low;
  double x;
  double high;
};

struct Conditional {
  std::size_t place;  // Of its score.
  Bracket value;
  double a = 0;
  double b = 0;
  // All up to `floor` counts as one outcome, and so does all from `ceiling` on. Within those, and
  // within a count, the score is placed by `spread`.
  double spread = 0.5;
  double floor = -1e300;
  double ceiling = 1e300;
};

// Collects conditionals of one law, and scores them whenever it is full.
class Conditionals {
 public:
  static constexpr std::size_t kMost = 128;

  struct Columns {
    alignas(64) double points[3][kMost];  // Low, x and high.
    alignas(64) double a[kMost];
    alignas(64) double b[kMost];
    alignas(64) double spread[kMost];
    alignas(64) double floor[kMost];
    alignas(64) double ceiling[kMost];
    std::size_t places[kMost];
  };

  Conditionals(ConditionalLaw law, Score* scores) : law_(law), scores_(scores) {}

  void add(const Conditional& one) {
    const std::size_t i = count_++;
    columns_.places[i] = one.place;
    columns_.points[0][i] = one.value.low;
    columns_.points[1][i] = one.value.x;
    columns_.points[2][i] = one.value.high;
    columns_.a[i] = one.a;
    columns_.b[i] = one.b;
    columns_.spread[i] = one.spread;
    columns_.floor[i] = one.floor;
    columns_.ceiling[i] = one.ceiling;
    if (count_ == kMost) finish();
  }
  // Scores those that wait.
  void finish();

 private:
  ConditionalLaw law_;
  Score* scores_;
  std::size_t count_ = 0;
  Columns columns_;
};

// A stored number as a real one: a point drawn evenly among those that round to it, and how far the
// number before its last rounding may lie from that point. An infinity stands where its type
// overflows.
struct Unrounded {
  double x;
  double error;
};

// Value i is spread by the hash of `hash_start` + i.
void unround(std::span<const double> values, std::uint64_t hash_start, const Precision& precision,
             Unrounded* out);

// A quotient of numbers that are each within a range. The denominator's is not below 0.
inline Bracket operator/(const Bracket& top, const Bracket& bottom) {
  const double most = 1 / std::max(bottom.low, 1e-300);
  const double least = 1 / std::max(bottom.high, 1e-300);
  return {std::min(top.low * least, top.low * most), top.x / std::max(bottom.x, 1e-300),
          std::max(top.high * least, top.high * most)};
}

inline Bracket operator*(const Bracket& value, double positive) {
  return {value.low * positive, value.x * positive, value.high * positive};
}

inline Bracket within(double x, double error) { return {x - error, x, x + error}; }

}  // namespace randassay::stats
