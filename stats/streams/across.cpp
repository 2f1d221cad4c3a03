// Draw j of all streams, taken together.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "stats/bits/martingales.hpp"
#include "stats/numerics/tails.hpp"
#include "stats/streams/loops.hpp"
#include "stats/streams/streams.hpp"
#include "support/threads.hpp"

namespace randassay::stats::streams {
namespace {

// Draws beyond these are left to the battery on interleaved streams.
constexpr std::size_t kEarlyDraws = 256;

// For one draw: both tails of each bit, alone and at each lag.
double comparisons(const Draws& draws) {
  return 2.0 * draws.word_bits() * (1 + std::bit_width(draws.streams - 1));
}

// The most lopsided bit of one draw, alone or against another stream's. `zeros` are one for each
// stream.
bits::TestOutcome strongest_in_draw(const Draws& draws, std::size_t draw,
                                    const std::uint64_t* words, const std::uint64_t* zeros) {
  bits::TestOutcome strongest;
  for (std::size_t lag = 0; lag < draws.streams; lag = std::max<std::size_t>(1, 2 * lag)) {
    const auto counts = count_set_bits(words + lag, lag == 0 ? zeros : words, draws.streams - lag);
    const auto n = static_cast<double>(draws.streams - lag);
    const auto* worst =
        std::ranges::max_element(counts.data(), counts.data() + draws.word_bits(), {},
                                 [n](double count) { return std::abs(2 * count - n); });
    const auto bit = worst - counts.data();
    const auto ones = static_cast<double>(*worst);
    const double log_p = log_binomial_at_least(std::max(ones, n - ones), n, 0.5) +
                         std::log(comparisons(draws) * (draw + 1) * (draw + 2));
    if (lag != 0 && log_p >= strongest.log_p) continue;
    strongest = {log_p, (2 * ones - n) / std::sqrt(n),
                 lag == 0 ? fmt::format("bit {} of draw {} is set in {:.1f}% of {:.0f} streams",
                                        bit, draw, 100 * ones / n, n)
                          : fmt::format("bit {} of draw {} differs in {:.1f}% of {:.0f} pairs of "
                                        "streams {} apart",
                                        bit, draw, 100 * ones / n, n, lag)};
  }
  return strongest;
}

// What interleave() does with the streams [first, end).
template <std::size_t kBytes>
void interleave_words(const Draws& draws, std::size_t group, std::size_t length, std::size_t first,
                      std::size_t end, std::uint8_t* out) {
  for (std::size_t s = first; s < end;) {
    const std::size_t start = s / group * group;
    const std::size_t members = std::min(group, draws.streams - start);
    const std::size_t stop = std::min(end, start + members);
    const std::size_t stride = draws.length * kBytes;
    const std::uint8_t* from = draws.of(0);
    for (std::size_t draw = 0; draw < length; ++draw) {
      std::uint8_t* row = out + (start * length + draw * members - start) * kBytes;
      for (std::size_t k = s; k < stop; ++k)
        std::memcpy(row + k * kBytes, from + k * stride + draw * kBytes, kBytes);
    }
    s = stop;
  }
}

}  // namespace

Check check_bits_across(const Draws& draws, unsigned workers) {
  // A few draws are gathered at once, since they share a cache line.
  constexpr std::size_t kAtOnce = 4;
  std::vector<bits::TestOutcome> found(std::min(draws.length, kEarlyDraws));
  const std::vector<std::uint64_t> zeros(draws.streams);
  run_workers(workers, [&](unsigned worker) {
    std::vector<std::uint64_t> words;
    for (std::size_t first = worker * kAtOnce; first < found.size(); first += workers * kAtOnce) {
      const std::size_t count = std::min(kAtOnce, found.size() - first);
      words.resize(count * draws.streams);
      for (std::size_t s = 0; s < draws.streams; ++s) {
        for (std::size_t k = 0; k < count; ++k)
          words[k * draws.streams + s] = draws.word(s, first + k);
      }
      for (std::size_t k = 0; k < count; ++k) {
        found[first + k] =
            strongest_in_draw(draws, first + k, &words[k * draws.streams], zeros.data());
      }
    }
  });
  const bits::TestOutcome& strongest =
      *std::ranges::min_element(found, {}, &bits::TestOutcome::log_p);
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

void interleave(const Draws& draws, std::size_t group, std::size_t length, unsigned workers,
                std::uint8_t* out) {
  // So many streams fill a cache line with each draw. More would push each other out of the cache.
  const std::size_t at_once = 64 / draws.word_bytes;
  const std::array by_width = {interleave_words<1>, interleave_words<2>, interleave_words<4>,
                               interleave_words<8>};
  const auto copy = by_width[std::countr_zero(draws.word_bytes)];
  const std::size_t parts = (draws.streams + at_once - 1) / at_once;
  run_workers(workers, [&](unsigned worker) {
    for (std::size_t i = parts * worker / workers; i < parts * (worker + 1) / workers; ++i)
      copy(draws, group, length, i * at_once, std::min(draws.streams, (i + 1) * at_once), out);
  });
}

}  // namespace randassay::stats::streams
