// A law's quantiles rounded to floats, for a law that otherwise searches its CDF for each.
//
// A table of polynomials guesses the float. Two values of the CDF then prove that the quantile
// rounds to it, and failing that the law is asked. So the table decides the speed and no value.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include <randassay/law.hpp>

namespace randassay::generators::flawed {

class FloatQuantiles {
 public:
  // Whether a table would make `count` quantiles faster: whether they are many, and the law's are
  // those of Law's own search.
  static bool pays(const Law& law, std::uint64_t count) {
    if (law.discrete() || count < 16 * 2 * kPieces * kNodes) return false;
    for (double p = 0.4; p > 1e-4; p /= 3) {
      // NOLINTNEXTLINE(bugprone-parent-virtual-call)
      if (law.quantile(p) != law.Law::quantile(p)) return false;
      if (law.upper_quantile(p) != law.Law::upper_quantile(p)) return false;
    }
    return true;
  }

  // The law must outlive it.
  explicit FloatQuantiles(const Law& law) : law_(law) {
    for (int k = 0; k < kNodes; ++k)  // Chebyshev's nodes, between 0 and 1.
      nodes_[k] = (1 - std::cos(std::numbers::pi * (k + 0.5) / kNodes)) / 2;
    for (const bool upper : {false, true}) {
      for (std::uint64_t piece = 0; piece < kPieces; ++piece)
        polynomials_.push_back(fit(upper, piece));
    }
  }

  // The quantile at u, which lies strictly between 0 and 1.
  float operator()(double u) const {
    const bool upper = u >= 0.5;
    const double p = upper ? 1 - u : u;
    const auto bits = std::bit_cast<std::uint64_t>(p);
    if (const std::uint64_t piece = (bits >> kPieceShift) - kFirstPiece; piece < kPieces) {
      const double within = static_cast<double>(bits % kPieceWidth) / kPieceWidth;
      const Polynomial& terms = polynomials_[(upper ? kPieces : 0) + piece];
      double sum = 0;
      for (int k = kNodes; k-- > 0;) sum = sum * (within - nodes_[k]) + terms[k];
      if (const auto guess = static_cast<float>(sum); rounds_to(upper, p, guess)) return guess;
    }
    return static_cast<float>(exact(upper, p));
  }

 private:
  // Each tail has 16 pieces in each octave of probability from 2^-17 to 1/2.
  static constexpr int kPieceShift = 52 - 4;
  static constexpr std::uint64_t kPieceWidth = std::uint64_t{1} << kPieceShift;
  static constexpr std::uint64_t kFirstPiece = std::bit_cast<std::uint64_t>(0x1p-17) >> kPieceShift;
  static constexpr std::uint64_t kPieces = 16 * 16;
  static constexpr int kNodes = 6;
  using Polynomial = std::array<double, kNodes>;  // In Newton's form.

  double exact(bool upper, double p) const {
    return upper ? law_.upper_quantile(p) : law_.quantile(p);
  }

  Polynomial fit(bool upper, std::uint64_t piece) const {
    const auto start = [](std::uint64_t number) {
      return std::bit_cast<double>((kFirstPiece + number) << kPieceShift);
    };
    Polynomial terms{};
    for (int k = 0; k < kNodes; ++k)
      terms[k] = exact(upper, std::lerp(start(piece), start(piece + 1), nodes_[k]));
    for (int order = 1; order < kNodes; ++order) {
      for (int k = kNodes - 1; k >= order; --k)
        terms[k] = (terms[k] - terms[k - 1]) / (nodes_[k] - nodes_[k - order]);
    }
    return terms;
  }

  // The ends that it tries lie a little inside the guess's interval, so that the CDF's own rounding
  // cannot mislead it.
  bool rounds_to(bool upper, double p, float guess) const {
    constexpr double kReach = 0.499;
    const double low = guess + kReach * (double{std::nextafter(guess, -INFINITY)} - guess);
    const double high = guess + kReach * (double{std::nextafter(guess, INFINITY)} - guess);
    if (!std::isfinite(high - low)) return false;
    return upper ? law_.survival(low) > p && law_.survival(high) < p
                 : law_.cdf(low) < p && law_.cdf(high) > p;
  }

  const Law& law_;
  Polynomial nodes_{};
  std::vector<Polynomial> polynomials_;
};

}  // namespace randassay::generators::flawed
