// Lattice structure, whatever the modulus. Consecutive values of a congruential or a
// multiply-with-carry generator lie on few hyperplanes (Marsaglia, "Random numbers fall mainly in
// the planes", 1968), so some small integer combination of them is constant modulo 1. Basis
// reduction (Lenstra, Lenstra and Lovász, 1982) finds it from the output alone, for moduli up to
// about 2^150.
//
// Null: the combination is chosen on the first values and tried on fresh ones. However it was
// chosen, each trial is near the first with chance 1/16, so the tail is exactly binomial.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include <randassay/portability.hpp>

#include "stats/bits/martingales.hpp"
#include "stats/bits/steps.hpp"

namespace randassay::stats::bits {

// Rows of whole numbers. Every product is fused by hand, so that all processors round alike.
template <int N>
struct Basis {
  using Row = double[N];
  Row rows[N];
  Row orthogonal[N];
  double squares[N];

  // Leaves a short vector in the first row.
  RANDASSAY_HOST_DEVICE void reduce() {
    constexpr int kMostSteps = 50000;  // Ten times the usual; rounding must not make it endless.
    for (int k = 0, step = 0; k < N && step < kMostSteps; ++step) {
      double along_last = 0;
      if (shorten(k, along_last)) continue;
      if (k == 0 || squares[k] >= std::fma(-along_last, along_last, 0.8) * squares[k - 1]) {
        ++k;
        continue;
      }
      for (int i = 0; i < N; ++i) {
        const double kept = rows[k][i];
        rows[k][i] = rows[k - 1][i];
        rows[k - 1][i] = kept;
      }
      --k;
    }
  }

 private:
  RANDASSAY_HOST_DEVICE static double dot(const Row& a, const Row& b) {
    double sum = 0;
    for (int i = 0; i < N; ++i) sum = std::fma(a[i], b[i], sum);
    return sum;
  }

  RANDASSAY_HOST_DEVICE static void subtract(Row& from, double times, const Row& row) {
    for (int i = 0; i < N; ++i) from[i] = std::fma(-times, row[i], from[i]);
  }

  // Takes multiples of earlier rows from row k, and orthogonalises it. True if so much cancelled
  // that it must be done again.
  RANDASSAY_HOST_DEVICE bool shorten(int k, double& along_last) {
    bool cancelled = false;
    Row rest;
    for (int i = 0; i < N; ++i) rest[i] = rows[k][i];
    for (int j = k - 1; j >= 0; --j) {
      const double along = dot(rest, orthogonal[j]) / squares[j];
      const double whole = std::rint(along);
      if (whole != 0) {
        subtract(rows[k], whole, rows[j]);
        subtract(rest, whole, rows[j]);
        cancelled = cancelled || std::abs(whole) > 1024;
      }
      subtract(rest, along - whole, orthogonal[j]);
      if (j == k - 1) along_last = along - whole;
    }
    for (int i = 0; i < N; ++i) orthogonal[k][i] = rest[i];
    squares[k] = dot(rest, rest);
    return cancelled;
  }
};

// A value is the top half of every other 64-bit word: skipping words keeps a lattice.
struct Lattice {
  static constexpr int kTerms = 12;
  static constexpr int kEquations = 10;
  static constexpr int kTrials = 63;
  using Problem = Basis<kTerms + kEquations>;

  static constexpr std::size_t counters() { return kTrials + 1; }
  static constexpr std::size_t least_bytes() { return 16384; }
  RANDASSAY_HOST_DEVICE static std::size_t parts() { return 1; }
  RANDASSAY_HOST_DEVICE static std::size_t scratch_words() { return sizeof(Problem) / 8; }

  // The team's first member works alone, and returns the number of trials that agree.
  template <class Team>
  RANDASSAY_HOST_DEVICE std::size_t measure(Team team, const std::uint8_t* view,
                                            std::size_t /*part*/, void* scratch) const {
    if (team.first() != 0) return 0;
    const auto value = [view](int i) { return load<std::uint32_t>(view, 4 * i + 1); };
    // A vector of this lattice is some coefficients, and their combination of differences modulo
    // 2^32.
    auto& basis = *static_cast<Problem*>(scratch);
    for (int k = 0; k < kTerms + kEquations; ++k) {
      for (int i = 0; i < kTerms + kEquations; ++i) basis.rows[k][i] = 0;
      basis.rows[k][k] = k < kTerms ? 1 : 0x1p32;
      for (int j = 0; j < kEquations && k < kTerms; ++j) {
        basis.rows[k][kTerms + j] = static_cast<std::int32_t>(value(k + j + 1) - value(k + j));
      }
    }
    basis.reduce();

    std::int32_t coefficients[kTerms];
    bool any = false;
    for (int k = 0; k < kTerms; ++k) {
      if (!(std::abs(basis.rows[0][k]) < 0x1p27)) return 0;  // The top bits might not be uniform.
      coefficients[k] = static_cast<std::int32_t>(basis.rows[0][k]);
      any = any || coefficients[k] != 0;
    }
    const auto combination = [&](int trial) {
      std::uint32_t sum = 0;
      for (int k = 0; k < kTerms; ++k) sum += coefficients[k] * value((trial + 2) * kTerms + k);
      return sum;
    };
    std::size_t agreeing = 0;
    for (int trial = 1; trial <= kTrials && any; ++trial) {
      if (combination(trial) - combination(0) + (1U << 27) < 1U << 28) ++agreeing;
    }
    return agreeing;
  }

  TestOutcome judge(std::span<const std::uint64_t> tally, std::uint64_t samples) const;
};

}  // namespace randassay::stats::bits
