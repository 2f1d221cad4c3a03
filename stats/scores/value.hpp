// Scores one number at a time, on the host or in a kernel.
#pragma once

#include <cfloat>

#include "stats/scores/precision.hpp"
#include "stats/scores/sink.hpp"

namespace randassay::stats {

// The codes of three signed tails, in order even where a formula's last digits are not.
RANDASSAY_HOST_DEVICE inline Score score_of_tails(float least, float own, float most) {
  const ScoreCode code = code_of_tail(own);
  const ScoreCode low = code_of_tail(least);
  const ScoreCode high = code_of_tail(most);
  return {low < code ? low : code, code, high > code ? high : code};
}

// Tells the sink why the block's ith value has no score. Else it lies outside its support.
RANDASSAY_HOST_DEVICE inline void record_fault(bool refused, bool not_finite, std::size_t i,
                                               const Sink& sink) {
  if (refused) return sink.refuse(i);
  sink.violate(not_finite ? kNotFinite : kOutsideSupport, i);
  sink.pad(i);
}

// Counts an exact zero under a continuous law, by how many times its chance can be doubled
// within 1. A uniform's grid may add to that chance.
RANDASSAY_HOST_DEVICE inline void record_zero(double chance, const Precision& precision,
                                              const Sink& sink) {
  const double most =
      chance + (precision.strict ? 0 : 4 * precision.roundoff.work) + 2 * precision.tolerance;
  const int doublings =
      most < 1 ? 1022 - static_cast<int>(bit_cast<std::uint64_t>(most) >> 52 & 0x7FF) : 0;
  sink.count(doublings < kZeroCounters ? doublings : kZeroCounters - 1);
}

namespace scalar {

#include "stats/scores/value-inl.hpp"

// Gives the sink the score of the block's ith value. False if it has none.
RANDASSAY_HOST_DEVICE inline bool record(const Outcome& outcome, std::size_t i, const Sink& sink,
                                         Score& score) {
  if (outcome.refused || outcome.not_finite || outcome.outside) {
    record_fault(outcome.refused, outcome.not_finite, i, sink);
    return false;
  }
  score = score_of_tails(static_cast<float>(outcome.least), static_cast<float>(outcome.own),
                         static_cast<float>(outcome.most));
  sink.put(i, score);
  return true;
}

}  // namespace scalar
}  // namespace randassay::stats
