// Gaps between equal 16-bit values: Kendall and Babington Smith's gap test (1938), for all values
// at once.
//
// Null: every value seen so far comes next with chance 2^-16, however long it has waited. As in
// survival analysis, the gaps that ended at each length are set against the waits that reached it,
// so waits cut off by the end of a block count for just what they show. Every dyadic range of
// lengths is judged, and their spread at each scale (martingales.hpp). This holds at any sample
// size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <randassay/portability.hpp>

#include "stats/bits/martingales.hpp"

namespace randassay::stats::bits {

struct Gaps {
  static constexpr std::size_t kValues = 1 << 16;
  // A block holds fewer values than this.
  static constexpr std::uint32_t kLongest = 1 << 22;
  // Lengths are binned as floats with a 7-bit fraction: exactly up to 256.
  static constexpr unsigned kBinsPerOctave = 128;
  static constexpr std::size_t kBins = 22 * kBinsPerOctave;
  // A tally has three rows of bins: gaps, waits cut off, and how far both reached into their bin.
  static constexpr std::size_t kCutOff = kBins;
  static constexpr std::size_t kReach = 2 * kBins;

  static constexpr std::size_t counters() { return 3 * kBins; }
  static constexpr std::size_t least_bytes() { return 2048; }

  RANDASSAY_HOST_DEVICE static unsigned bin_of(std::uint32_t length) {
    const auto real = static_cast<float>(static_cast<std::int32_t>(length));
    return (bit_cast<std::uint32_t>(real) >> 16) - 127 * kBinsPerOctave;
  }

  // The least length in this bin or a later one.
  RANDASSAY_HOST_DEVICE static std::uint32_t start_of(std::size_t bin) {
    const auto scaled = std::uint32_t{kBinsPerOctave + static_cast<unsigned>(bin % kBinsPerOctave)}
                        << (bin / kBinsPerOctave);
    return (scaled + kBinsPerOctave - 1) / kBinsPerOctave;
  }

  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const;
};

}  // namespace randassay::stats::bits
