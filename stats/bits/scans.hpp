// Tests that look for rare words, and so cost little more than reading their sample.
//
// scan() is given a sample and its place in the stream. A Team (linear.hpp) shares the work, and
// calls add(counter, amount).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <randassay/portability.hpp>

#include "stats/bits/martingales.hpp"
#include "stats/bits/steps.hpp"

namespace randassay::stats::bits {

struct Scan {};

// Stretches in which one word, of 1 to 16 bytes, repeats: memory that nobody wrote, or a generator
// that stalled. It counts the aligned chunks of 32 bytes whose halves are equal, and every stretch
// of 64 bytes holds one.
//
// Null: each chunk is so with chance 2^-128, which makes even one in 1 PiB a failure.
struct Constants : Scan {
  static constexpr std::size_t kChunk = 32;
  // The sums are of the numbers of the constant chunks, modulo 2^64. They tell where those lie.
  enum Counter : std::uint8_t { kChunks, kConstant, kZero, kSum, kSumOfSquares, kCounters };

  static constexpr std::size_t counters() { return kCounters; }
  static constexpr std::size_t least_bytes() { return kChunk; }

  template <class Team, class Add>
  RANDASSAY_HOST_DEVICE static void scan(Team team, const std::uint8_t* view, std::size_t bytes,
                                         std::uint64_t start, Add add) {
    if (team.first() == 0) add(kChunks, bytes / kChunk);
    for (std::size_t i = team.first(); i < bytes / kChunk; i += team.size()) {
      const auto word = [&](std::size_t k) { return load<std::uint64_t>(view, 4 * i + k); };
      if (word(0) != word(2) || word(1) != word(3)) continue;
      const std::uint64_t number = start / kChunk + i;
      add(kConstant, 1);
      add(kZero, (word(0) | word(1)) == 0 ? 1 : 0);
      add(kSum, number);
      add(kSumOfSquares, number * number);
    }
  }

  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const;
};

TestOutcome judge_followers(std::span<const std::uint64_t> tally);

// A lag at which a tiny word foretells another, as when x[n] = ±a x[n - lag] + carry with a
// multiplier below 2^15. A sample's first word that starts with 16 zeros is found, and at each lag
// after it the top bit is counted. Counter 0 has the samples that held such a word.
//
// Null: the search is a stopping time, so the count at each lag is exactly binomial.
template <class Word>
struct Followers : Scan {
  static constexpr std::size_t kLags = 1 << 15;
  static constexpr std::size_t kSearch = 3 * kLags;

  static constexpr std::size_t counters() { return kLags + 1; }
  static constexpr std::size_t least_bytes() { return (kSearch + kLags) * sizeof(Word); }

  template <class Team, class Add>
  RANDASSAY_HOST_DEVICE static void scan(Team team, const std::uint8_t* view, std::size_t /*bytes*/,
                                         std::uint64_t /*start*/, Add add) {
    const std::size_t tiny = first_tiny<Word, 16>(view, kSearch);
    if (tiny == kSearch) return;
    if (team.first() == 0) add(0, 1);
    for (std::size_t lag = 1 + team.first(); lag <= kLags; lag += team.size())
      add(lag, load<Word>(view, tiny + lag) >> (8 * sizeof(Word) - 1));
  }

  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t /*samples*/) const {
    return judge_followers(tally);
  }
};

}  // namespace randassay::stats::bits
