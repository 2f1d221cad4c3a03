// Draw j of all streams, taken together.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "stats/bits/martingales.hpp"
#include "stats/numerics/tails.hpp"
#include "stats/streams/streams.hpp"

namespace randassay::stats::streams {
namespace {

// Draws beyond these are left to the battery on interleaved streams.
constexpr std::size_t kEarlyDraws = 256;

// For one draw: both tails of each bit, alone and at each lag.
double comparisons(const Draws& draws) {
  return 2.0 * draws.word_bits() * (1 + std::bit_width(draws.streams - 1));
}

class BitCounts {
 public:
  void add(std::uint64_t word) {
    for (unsigned b = 0; b < 8; ++b) lanes_[b] += word >> b & 0x0101010101010101;
    if (++words_ % 255 == 0) flush();
  }

  double words() const { return words_; }

  // The bit whose count is farthest from half the words, and that count.
  std::pair<unsigned, double> most_lopsided(unsigned bits) {
    flush();
    const auto* worst = std::max_element(
        ones_.begin(), ones_.begin() + bits,
        [&](double a, double b) { return std::abs(2 * a - words_) < std::abs(2 * b - words_); });
    return {worst - ones_.begin(), *worst};
  }

 private:
  void flush() {
    for (unsigned bit = 0; bit < 64; ++bit) ones_[bit] += lanes_[bit % 8] >> (bit / 8 * 8) & 0xFF;
    lanes_ = {};
  }

  std::array<std::uint64_t, 8> lanes_{};  // Eight counters of one byte in each.
  std::array<double, 64> ones_{};
  std::size_t words_ = 0;
};

}  // namespace

Check check_bits_across(const Draws& draws) {
  bits::TestOutcome strongest;
  std::vector<std::uint64_t> words(draws.streams);
  for (std::size_t draw = 0; draw < std::min(draws.length, kEarlyDraws); ++draw) {
    for (std::size_t s = 0; s < draws.streams; ++s) words[s] = draws.word(s, draw);
    for (std::size_t lag = 0; lag < draws.streams; lag = std::max<std::size_t>(1, 2 * lag)) {
      BitCounts counts;
      for (std::size_t s = lag; s < draws.streams; ++s) {
        counts.add(lag == 0 ? words[s] : words[s] ^ words[s - lag]);
      }
      const auto [bit, ones] = counts.most_lopsided(draws.word_bits());
      const double n = counts.words();
      const double log_p = log_binomial_at_least(std::max(ones, n - ones), n, 0.5) +
                           std::log(comparisons(draws) * (draw + 1) * (draw + 2));
      if (!strongest.detail.empty() && log_p >= strongest.log_p) continue;
      strongest = {log_p, (2 * ones - n) / std::sqrt(n),
                   lag == 0 ? fmt::format("bit {} of draw {} is set in {:.1f}% of {:.0f} streams",
                                          bit, draw, 100 * ones / n, n)
                            : fmt::format("bit {} of draw {} differs in {:.1f}% of {:.0f} pairs of "
                                          "streams {} apart",
                                          bit, draw, 100 * ones / n, n, lag)};
    }
  }
  return {"bits across streams", strongest.statistic, std::min(0.0, strongest.log_p),
          strongest.detail};
}

std::vector<PowerClaim> power(const Draws& draws, double alpha) {
  constexpr double kMargin = 2.33;  // For a chance of 99%.
  const double deviate = normal_deviate(std::log(alpha / comparisons(draws) / 2)) + kMargin;
  const double percent = std::ceil(50 + 50 * deviate / std::sqrt(draws.streams));
  std::vector<PowerClaim> lines = {
      {"shared blocks", "two streams that share a run of", 64, "words"}};
  if (percent < 100) {
    lines.push_back({"bits across streams", "a bit of the first draw that is set in", percent, "%",
                     "of streams"});
  }
  return lines;
}

std::vector<std::uint8_t> interleave(const Draws& draws, std::size_t group, std::size_t length) {
  std::vector<std::uint8_t> out(draws.streams * length * draws.word_bytes);
  for (std::size_t s = 0; s < draws.streams; ++s) {
    const std::size_t first = s / group * group;
    const std::size_t members = std::min(group, draws.streams - first);
    for (std::size_t draw = 0; draw < length; ++draw) {
      std::copy_n(draws.of(s) + draw * draws.word_bytes, draws.word_bytes,
                  &out[(first * length + draw * members + s - first) * draws.word_bytes]);
    }
  }
  return out;
}

}  // namespace randassay::stats::streams
