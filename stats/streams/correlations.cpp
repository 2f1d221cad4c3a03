// Correlations between all pairs of streams, as tiles of a Gram matrix.
#include <fmt/core.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <tuple>

#include "stats/numerics/tails.hpp"
#include "stats/streams/streams.hpp"
#include "support/threads.hpp"

namespace randassay::stats::streams {
namespace {

// The top 7 bits, as an odd number from -127 to 127. Sums of 1,024 products are exact in a float,
// so the order in which they are added cannot matter.
constexpr Eigen::Index kMostDraws = 1024;
constexpr double kVariance = (128.0 * 128 - 1) / 3;
constexpr Eigen::Index kTile = 256;
// Later streams are compared with so many before them, which keeps the time linear in their number.
constexpr Eigen::Index kReach = 4096;

struct Pair {
  double square = 0;  // Of the deviate.
  Eigen::Index first = 0;
  Eigen::Index second = 1;

  bool operator<(const Pair& other) const {
    return std::tie(square, other.first, other.second) < std::tie(other.square, first, second);
  }
};

Pair strongest_with_earlier(const Eigen::MatrixXf& scores, Eigen::Index start) {
  const Eigen::Index width = std::min(kTile, scores.cols() - start);
  const Eigen::Index from = std::max<Eigen::Index>(0, start - kReach);
  const Eigen::MatrixXf sums =
      scores.middleCols(from, start + width - from).transpose() * scores.middleCols(start, width);
  Pair strongest;
  for (Eigen::Index column = 0; column < width; ++column) {
    const Eigen::Index second = start + column;
    if (second == 0) continue;
    Eigen::Index row = 0;
    const double sum = sums.col(column).head(second - from).cwiseAbs().maxCoeff(&row);
    const double square = sum * sum / (kVariance * scores.col(second).squaredNorm());
    strongest = std::max(strongest, Pair{square, from + row, second});
  }
  return strongest;
}

}  // namespace

Check check_correlations(const Draws& draws, unsigned workers) {
  Eigen::MatrixXf scores(std::min<Eigen::Index>(draws.length, kMostDraws), draws.streams);
  for (Eigen::Index s = 0; s < scores.cols(); ++s) {
    for (Eigen::Index draw = 0; draw < scores.rows(); ++draw) {
      scores(draw, s) = 2 * static_cast<int>(draws.fraction(s, draw) >> 57) - 127;
    }
  }
  std::vector<Pair> found(workers);
  run_workers(workers, [&](unsigned worker) {
    for (Eigen::Index start = worker * kTile; start < scores.cols(); start += workers * kTile) {
      found[worker] = std::max(found[worker], strongest_with_earlier(scores, start));
    }
  });
  const Pair pair = *std::max_element(found.begin(), found.end());
  const auto first = scores.col(pair.first);
  const auto second = scores.col(pair.second);
  const double correlation =
      first.dot(second) / std::sqrt(double{first.squaredNorm()} * second.squaredNorm());
  const double pairs = draws.streams * std::min<double>((draws.streams - 1) / 2.0, kReach + kTile);
  return {"correlations", correlation, log_smallest_of(-pair.square / 2, 2 * pairs),
          fmt::format("streams {} and {} have a correlation of {:.3f} over {} draws", pair.first,
                      pair.second, correlation, scores.rows())};
}

}  // namespace randassay::stats::streams
