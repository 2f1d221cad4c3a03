// Frequencies of overlapping patterns: Good's serial test (1953). On views of Hamming weights it is
// Blackman and Vigna's test of Hamming-weight dependence (ACM TOMACS 32, 2022).
//
// Null: each symbol is uniform, whatever came before it. One table of counts is judged for
// - parities: an exclusive or of a pattern's bits that includes one of the newest symbol is a fair
//   coin, independent of the earlier ones. The Walsh transform counts them all. Tails are binomial.
// - spread: counts too uneven or too even, at each length of pattern (martingales.hpp).
// - one counter that is too full or too empty.
// All hold at any sample size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <randassay/portability.hpp>

#include "stats/bits/martingales.hpp"
#include "stats/bits/steps.hpp"

namespace randassay::stats::bits {

// The tally has a row of patterns for each position. A pattern's oldest bit is its lowest.
TestOutcome judge_patterns(std::span<const std::uint64_t> tally, unsigned symbol_bits,
                           std::size_t positions);

// Patterns of Bits bits, one starting at each symbol, apart for each position modulo Positions.
template <unsigned SymbolBits, unsigned Bits, unsigned Positions = 1>
struct Patterns {
  static constexpr std::size_t kCounters = std::size_t{Positions} << Bits;
  static constexpr unsigned kPerWord = 32 / SymbolBits;

  static constexpr std::size_t counters() { return kCounters; }
  static constexpr std::size_t least_bytes() { return (std::size_t{1} << Bits) * SymbolBits / 16; }

  // Calls count(counter) for the patterns that start in 32-bit word i, which is not the last.
  template <class Count>
  RANDASSAY_HOST_DEVICE static void visit(const std::uint8_t* view, std::size_t i, Count count) {
    const std::uint64_t window =
        load<std::uint32_t>(view, i) | std::uint64_t{load<std::uint32_t>(view, i + 1)} << 32;
    const std::size_t position = i * kPerWord % Positions;
    RANDASSAY_UNROLL
    for (unsigned k = 0; k < kPerWord; ++k) {
      const std::size_t pattern = window >> (k * SymbolBits) & ((1U << Bits) - 1);
      count((Positions > 1 ? (position + k) << Bits : 0) + pattern);
    }
  }

  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t /*samples*/) const {
    return judge_patterns(tally, SymbolBits, Positions);
  }
};

using Bytes = Patterns<8, 8, 32>;
using BytePairs = Patterns<8, 16>;
// These do not overlap. A generator that has used a share f of its states, and gives each value
// equally often in its period, has a chi-square that is too low by that share.
using Halfwords = Patterns<16, 16>;
using QuartileRuns = Patterns<2, 14>;
using BitRuns = Patterns<1, 13>;

}  // namespace randassay::stats::bits
