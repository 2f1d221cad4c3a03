// Correlations between all pairs of streams, as tiles of a Gram matrix.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <tuple>

#include <randassay/buffer.hpp>

#include "stats/numerics/tails.hpp"
#include "stats/streams/loops.hpp"
#include "stats/streams/streams.hpp"
#include "support/threads.hpp"

namespace randassay::stats::streams {
namespace {

using std::size_t;

// A draw's score is its top 7 bits, as an odd number from -127 to 127.
constexpr double kVariance = (128.0 * 128 - 1) / 3;
constexpr size_t kMostDraws = 1024;
// The streams of a tile are compared with each other and with so many before it, which keeps the
// time linear in their number.
constexpr size_t kTile = 256;
constexpr size_t kReach = 4096;

// The streams' scores, a panel at a time. Zeros fill the last panel and the last pair of draws.
class Scores {
 public:
  explicit Scores(const Draws& draws)
      : length_(std::min(draws.length, kMostDraws)),
        squares_(draws.streams),
        panels_((draws.streams + kPanel - 1) / kPanel * pairs(), Memory::host) {
    for (size_t first = 0; first < draws.streams; first += kPanel) {
      DrawPairs* own = panels_.data() + first / kPanel * pairs();
      std::fill_n(own, pairs(), DrawPairs{});
      for (size_t stream = first; stream < std::min(draws.streams, first + kPanel); ++stream) {
        int squares = 0;
        for (size_t draw = 0; draw < length_; ++draw) {
          const int score = 2 * static_cast<int>(draws.fraction(stream, draw) >> 57) - 127;
          own[draw / 2].of[stream - first][draw % 2] = static_cast<std::int16_t>(score);
          squares += score * score;
        }
        squares_[stream] = squares;
      }
    }
  }

  size_t streams() const { return squares_.size(); }
  size_t length() const { return length_; }
  size_t pairs() const { return (length_ + 1) / 2; }
  const DrawPairs* panel(size_t first) const { return panels_.data() + first / kPanel * pairs(); }
  double squares(size_t stream) const { return squares_[stream]; }

 private:
  size_t length_;
  std::vector<int> squares_;
  Buffer<DrawPairs> panels_;
};

struct Pair {
  double square = 0;  // Of the deviate.
  size_t first = 0;
  size_t second = 1;
  double products = 0;

  bool operator<(const Pair& other) const {
    return std::tie(square, other.first, other.second) < std::tie(other.square, first, second);
  }
};

// Raises `strongest` by the pairs whose second stream lies in the panel from `start`.
void search_panel(const Scores& scores, size_t start, Pair& strongest) {
  const size_t end = std::min(start + kPanel, scores.streams());
  double least_squares = HUGE_VAL;
  for (size_t second = start; second < end; ++second)
    least_squares = std::min(least_squares, scores.squares(second));
  const size_t tile = start / kTile * kTile;
  PanelSums sums;
  for (size_t earlier = tile - std::min(tile, kReach); earlier <= start; earlier += kPanel) {
    const double largest =
        multiply_panels(scores.panel(earlier), scores.panel(start), scores.pairs(), sums);
    if (largest * largest / (kVariance * least_squares) < strongest.square) continue;
    for (size_t second = start; second < end; ++second) {
      for (size_t first = earlier; first < std::min(second, earlier + kPanel); ++first) {
        const double sum = sums[second - start][first - earlier];
        const double square = sum * sum / (kVariance * scores.squares(second));
        strongest = std::max(strongest, Pair{square, first, second, sum});
      }
    }
  }
}

}  // namespace

Check check_correlations(const Draws& draws, unsigned workers) {
  const Scores scores(draws);
  std::vector<Pair> found(workers);
  std::atomic<size_t> next = 0;
  run_workers(workers, [&](unsigned worker) {
    Pair strongest;
    for (size_t start = 0; (start = next.fetch_add(kPanel)) < draws.streams;)
      search_panel(scores, start, strongest);
    found[worker] = strongest;
  });
  const Pair pair = *std::max_element(found.begin(), found.end());
  const double correlation =
      pair.products / std::sqrt(scores.squares(pair.first) * scores.squares(pair.second));
  const double pairs = draws.streams * std::min<double>((draws.streams - 1) / 2.0, kReach + kTile);
  return {"correlations", correlation, log_smallest_of(-pair.square / 2, 2 * pairs),
          fmt::format("streams {} and {} have a correlation of {:.3f} over {} draws", pair.first,
                      pair.second, correlation, scores.length())};
}

}  // namespace randassay::stats::streams
