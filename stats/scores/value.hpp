// Scores one number at a time, on the host or in a kernel.
#pragma once

#include <cfloat>

#include "stats/scores/precision.hpp"

// A loop whose body is large, and is there to be compiled once.
#if defined(__CUDACC__) || defined(__HIP__)
#define RANDASSAY_NO_UNROLL _Pragma("unroll 1")
#else
#define RANDASSAY_NO_UNROLL _Pragma("GCC unroll 1")
#endif

namespace randassay::stats {

// The codes of three signed tails, in order even where a formula's last digits are not.
RANDASSAY_HOST_DEVICE inline Score score_of_tails(float least, float own, float most) {
  const ScoreCode code = code_of_tail(own);
  const ScoreCode low = code_of_tail(least);
  const ScoreCode high = code_of_tail(most);
  return {low < code ? low : code, code, high > code ? high : code};
}

namespace scalar {

#include "stats/scores/value-inl.hpp"

// Gives the sink the score of the block's ith value. False if it is impossible, and so has none.
RANDASSAY_HOST_DEVICE inline bool record(const Outcome& outcome, const Draws& draws, std::size_t i,
                                         const Banding& banding, const Sink& sink) {
  if (outcome.not_finite || outcome.outside) {
    sink.violate(outcome.not_finite ? kNotFinite : kOutsideSupport, i);
    sink.pad(i);
    return false;
  }
  const Score score =
      score_of_tails(static_cast<float>(outcome.least), static_cast<float>(outcome.own),
                     static_cast<float>(outcome.most));
  sink.put(i, score);
  banding.count(draws, i, score, sink);
  return true;
}

}  // namespace scalar
}  // namespace randassay::stats
