#include "commands/exhaust/slab.hpp"

#include <cmath>

namespace randassay::exhaustive {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Both CDFs are monotone and the outputs' is a staircase, so the largest gap is at a step: just
// below it or on it.
void measure_gaps(std::span<const Run> finite, const Ideal& ideal, Slab& slab) {
  Gap above;
  Gap below;
  auto words = static_cast<std::int64_t>(slab.found.negative_infinity.words);
  if (words != 0) above = {static_cast<double>(words) * ideal.word_probability, -kInfinity};
  for (const Run& run : finite) {
    const double value = value_of(run.key);
    const double on = ideal.cdf(value);
    const double before = ideal.has_jumps ? ideal.cdf(std::nextafter(value, -kInfinity)) : on;
    below.widen(before - static_cast<double>(words) * ideal.word_probability, value);
    words += static_cast<std::int64_t>(run.words);
    above.widen(static_cast<double>(words) * ideal.word_probability - on, value);
  }
  slab.above = above;
  slab.below = below;
}

}  // namespace

Slab summarise(std::span<const Run> counts, const Ideal& ideal) {
  Slab slab;
  for (const Run& run : counts) slab.words += run.words;

  Census& found = slab.found;
  for (Preimage* top : {&found.nan, &found.positive_infinity}) {
    if (counts.empty() || counts.back().key != key_of(top->value)) continue;
    top->words = counts.back().words;
    counts = counts.first(counts.size() - 1);
  }
  if (!counts.empty() && counts.front().key == key_of(-kInfinity)) {
    found.negative_infinity.words = counts.front().words;
    counts = counts.subspan(1);
  }
  found.distinct = counts.size();
  if (!counts.empty()) {
    found.lowest = {value_of(counts.front().key), counts.front().words};
    found.highest = {value_of(counts.back().key), counts.back().words};
  }
  if (ideal.cdf) measure_gaps(counts, ideal, slab);
  return slab;
}

void Slab::append(const Slab& next, const Ideal& ideal) {
  const double share = static_cast<double>(words) * ideal.word_probability;
  above.widen(next.above.size + share, next.above.at);
  below.widen(next.below.size - share, next.below.at);
  words += next.words;

  if (found.distinct == 0) found.lowest = next.found.lowest;
  if (next.found.distinct != 0) found.highest = next.found.highest;
  found.distinct += next.found.distinct;
  found.negative_infinity.words += next.found.negative_infinity.words;
  found.positive_infinity.words += next.found.positive_infinity.words;
  found.nan.words += next.found.nan.words;
}

Census Slab::finish(const Ideal& ideal) const {
  Census census = found;
  census.words = words;
  if (!ideal.cdf) return census;
  Gap largest = above;
  largest.widen(below.size, below.at);
  // The ideal CDF goes on to 1; the outputs' stops short by the words that give no finite value.
  const auto missing = static_cast<double>(found.positive_infinity.words + found.nan.words);
  largest.widen(missing * ideal.word_probability, kInfinity);
  census.cdf_error = largest.size;
  census.cdf_error_at = largest.at;
  return census;
}

}  // namespace randassay::exhaustive
