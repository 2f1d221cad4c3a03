// Linear structure over GF(2).
//
// Linear complexity: the length of the shortest shift register that makes a sequence (Massey,
// "Shift-register synthesis and BCH decoding", 1969), whose exact distribution is in Rueppel,
// "Linear complexity and random sequences", 1985.
// Rank: of square matrices of bits (Marsaglia and Tsay, "Matrices and the structure of random
// number sequences", 1985).
//
// Each sample gives a defect. The number of samples that reach each defect is exactly binomial, and
// both of its tails are judged.
//
// A Team shares the work: one thread on the CPU, a thread block on the GPU. It has first(), size()
// and sync().
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <randassay/portability.hpp>

#include "stats/bits/martingales.hpp"
#include "stats/bits/steps.hpp"

namespace randassay::stats::bits {

struct Alone {
  static constexpr std::size_t first() { return 0; }
  static constexpr std::size_t size() { return 1; }
  static void sync() {}
};

// A sample holds `lanes` sequences of `length` bits, interleaved bit by bit.
struct Complexity {
  std::size_t length;
  std::size_t lanes;

  std::size_t counters() const { return length + 1; }
  std::size_t least_bytes() const { return length * lanes / 8; }
  RANDASSAY_HOST_DEVICE std::size_t parts() const { return lanes; }
  RANDASSAY_HOST_DEVICE std::size_t scratch_words() const { return 3 * (length / 64 + 2); }

  // Berlekamp and Massey's algorithm, on the products of the sequence with the two connection
  // polynomials. Each discrepancy is then one bit, and each correction one shifted exclusive or.
  // Returns the complexity.
  template <class Team>
  RANDASSAY_HOST_DEVICE std::size_t measure(Team team, const std::uint8_t* view, std::size_t lane,
                                            std::uint64_t* scratch) const {
    const std::size_t words = length / 64;
    std::uint64_t* current = scratch + 1;  // A shift reads one word beyond each end.
    std::uint64_t* previous = current + words + 2;
    std::uint64_t* next = previous + words + 2;
    for (std::size_t w = team.first(); w < words; w += team.size()) {
      std::uint64_t word = 0;
      for (std::size_t b = 0; b < 64; ++b) {
        const std::size_t at = (w * 64 + b) * lanes + lane;
        word |= std::uint64_t{view[at / 8] >> (at % 8) & 1U} << b;
      }
      current[w] = previous[w] = word;
    }
    team.sync();

    std::size_t complexity = 0;
    std::size_t age = 1;  // Of the previous polynomial.
    for (std::size_t n = 0; n < length; ++n, ++age) {
      if ((current[n / 64] >> (n % 64) & 1) == 0) continue;
      correct(team, current, previous - age / 64, age % 64, next, n / 64, words);
      team.sync();
      std::uint64_t* unused = current;
      if (2 * complexity <= n) {
        complexity = n + 1 - complexity;
        unused = previous;
        previous = current;
        age = 0;
      }
      current = next;
      next = unused;
    }
    return complexity;
  }

  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const;

 private:
  template <class Team>
  RANDASSAY_HOST_DEVICE static void correct(Team team, const std::uint64_t* current,
                                            const std::uint64_t* previous, unsigned shift,
                                            std::uint64_t* __restrict next, std::size_t from,
                                            std::size_t to) {
    for (std::size_t w = from + team.first(); w < to; w += team.size()) {
      next[w] = current[w] ^ previous[w] << shift ^ (previous - 1)[w] >> 1 >> (63 - shift);
    }
  }
};

// A sample holds `matrices` matrices of `size` rows.
struct Rank {
  std::size_t size;
  std::size_t matrices;

  std::size_t counters() const { return size + 1; }
  std::size_t least_bytes() const { return matrices * size * size / 8; }
  RANDASSAY_HOST_DEVICE std::size_t parts() const { return matrices; }
  RANDASSAY_HOST_DEVICE std::size_t scratch_words() const { return size * size / 64; }

  // Gaussian elimination. The same word of all rows lies together, so that a vector or a wave
  // updates many rows at once. Returns the rank.
  template <class Team>
  RANDASSAY_HOST_DEVICE std::size_t measure(Team team, const std::uint8_t* view, std::size_t matrix,
                                            std::uint64_t* scratch) const {
    const std::size_t rows = size;
    const std::size_t words = rows / 64;
    for (std::size_t i = team.first(); i < rows * words; i += team.size()) {
      scratch[i] = load<std::uint64_t>(view, (matrix * rows + i % rows) * words + i / rows);
    }
    std::size_t rank = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      team.sync();
      std::size_t lead = 0;
      while (lead < words && scratch[lead * rows + row] == 0) ++lead;
      if (lead == words) continue;
      ++rank;
      const std::uint64_t* leading = scratch + lead * rows;
      const std::uint64_t pivot = leading[row] & (0 - leading[row]);
      // The leading word goes last, since it tells which rows to update.
      for (std::size_t w = words; w-- > lead;) {
        std::uint64_t* column = scratch + w * rows;
        const std::uint64_t added = column[row];
        for (std::size_t r = row + 1 + team.first(); r < rows; r += team.size()) {
          column[r] ^= (leading[r] & pivot) != 0 ? added : 0;
        }
      }
    }
    return rank;
  }

  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const;
};

}  // namespace randassay::stats::bits
