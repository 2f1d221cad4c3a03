// The Hamming distance between 64-bit words a power of two apart. In a good hash of a counter, a
// flipped input bit flips each output bit independently. In a weak one they flip together, and the
// distance varies too much or too little even though each bit alone is fair: it fails the bit
// independence criterion.
//
// Null: the distances are independent and binomial. The sum of their squared deviations has
// Chernoff's bound on either side, and their histogram a martingale bound (martingales.hpp).
#pragma once

#include "stats/bits/patterns.hpp"

namespace randassay::stats::bits {

// On a view of Distance. Four histograms take turns, so that no increment waits for the last.
struct Distances : Patterns<8, 8, 4> {
  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const;
};

}  // namespace randassay::stats::bits
