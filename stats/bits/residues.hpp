// Runs of eight words modulo 3. Since 3 divides 2^2k - 1, a rotation keeps a word's residue up to
// sign, and so generators of additions and rotations can leave a linear relation among residues
// (Kelsey, Schneier and Wagner, "Mod n cryptanalysis", 1999).
//
// Null: unless it is all ones, a word is uniform modulo 3, whatever came before it. So each linear
// combination that includes the newest word has exactly binomial counts. The table's spread is
// judged too (martingales.hpp).
#pragma once

#include "stats/bits/patterns.hpp"

namespace randassay::stats::bits {

// On a view of Residue, packed in two bits.
struct ResidueRuns : Patterns<2, 16> {
  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const;
};

}  // namespace randassay::stats::bits
