#include "stats/checks/order/folded.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>

#include "stats/order/autocorrelation.hpp"

namespace randassay::stats {

using std::size_t, std::uint64_t;

Folded::Folded(const Folds& folds, int fold, uint64_t n, const Marginal& seen, unsigned workers)
    : cells_(folds.cells(fold)),
      modulus_(kFoldModuli[fold]),
      layers_(std::floor(static_cast<double>(n) / static_cast<double>(modulus_))),
      longer_(n % modulus_),
      seen_(seen),
      usual_sum_(std::llround(layers_ * seen.mean)) {
  std::int64_t total = usual_sum_ * std::ssize(cells_);
  for (size_t cell = 0; cell < cells_.size(); ++cell) total += offset_of(cell);
  seen_.mean = static_cast<double>(total) / static_cast<double>(n);
  seen_.reach += std::abs(seen_.mean - seen.mean);

  std::vector<float> centred(cells_.size());
  for (const auto& [from, to] : {std::pair<size_t, size_t>(0, longer_), {longer_, cells_.size()}}) {
    const double due = values_in(from) * seen_.mean - static_cast<double>(usual_sum_);
    for (size_t cell = from; cell < to; ++cell)
      centred[cell] = static_cast<float>(offset_of(cell)) - static_cast<float>(due);
  }
  products_ = autocorrelation(centred, workers);
  if (!wraps()) return;
  float* sums = products_.data();
  for (size_t distance = 1, last = farthest(); distance <= last; ++distance)
    sums[distance] += sums[modulus_ - distance];
  // Values that share a cell show in its square, each pair twice.
  sums[0] = static_cast<float>((sums[0] - static_cast<double>(n) * seen_.variance) / 2);
}

double Folded::pairs(uint64_t distance) const {
  const auto both_longer = [&](uint64_t apart) {
    return static_cast<double>(longer_ - std::min(longer_, apart));
  };
  if (!wraps()) return both_longer(distance);
  return layers_ * (layers_ * static_cast<double>(modulus_) + 2 * static_cast<double>(longer_)) +
         both_longer(distance) + both_longer(modulus_ - distance);
}

double Folded::errors(uint64_t distance) const {
  return products(distance) / (seen_.variance * std::sqrt(pairs(distance)));
}

ProductScale Folded::scale(uint64_t distance, const Marginal& marginal) const {
  return {marginal, pairs(distance), layers_ + 1};
}

uint64_t Folded::oddest(int sign) const {
  // The rank is the exponent of Bernstein's bound. A later distance must beat it by more than the
  // transform's rounding, which differs between processors.
  constexpr double kMargin = 1.001;
  const double step = scale(1, seen_).step / 3;
  const double unit = seen_.variance * seen_.variance;
  // Where cells are lags, each step loses a pair. In a fold, no distance has fewer than the last.
  const double fewest = pairs(farthest());
  const double per_step = wraps() ? 0 : 1;
  uint64_t best = 1;
  double to_beat = 0;
  const uint64_t last = farthest();
  const auto may_beat = [&](double sum, uint64_t distance) {
    const double least_pairs = fewest + per_step * static_cast<double>(last - distance);
    return sum * std::abs(sum) > to_beat * (unit * least_pairs + step * std::abs(sum));
  };
  // Nearly every block of distances is ruled out by its extreme.
  constexpr uint64_t kBlock = 128;
  for (uint64_t first = 1; first <= last; first += kBlock) {
    const uint64_t end = std::min(first + kBlock, last + 1);
    const Eigen::Map<const Eigen::ArrayXf> block(products_.data() + first,
                                                 static_cast<Eigen::Index>(end - first));
    if (!may_beat(sign > 0 ? block.maxCoeff() : -block.minCoeff(), end - 1)) continue;
    for (uint64_t distance = first; distance < end; ++distance) {
      const double sum = sign * products(distance);
      if (!may_beat(sum, distance)) continue;
      const double rank = sum * sum / (unit * pairs(distance) + step * sum);
      if (rank <= to_beat) continue;
      best = distance;
      to_beat = kMargin * rank;
    }
  }
  return best;
}

double Folded::log_p(uint64_t distance, const Marginal& marginal) const {
  const auto centred = [&](size_t cell) {
    return static_cast<double>(usual_sum_ + offset_of(cell)) - values_in(cell) * marginal.mean;
  };
  // Terms are classed by the size of their x, in half octaves.
  constexpr int kClasses = 48;
  const double smallest = scale(distance, marginal).step / marginal.reach / 16;
  std::array<Terms, kClasses> terms{};
  double sum = 0;
  // Steps of one distance visit every cell, since the modulus is prime. The step back to cell 0 is
  // left out, so that each y comes after its x.
  for (size_t cell = 0; cell < cells_.size(); ++cell) {
    size_t next = cell + distance;
    if (next >= cells_.size() && (!wraps() || (next -= modulus_) == 0)) continue;
    const double x = centred(cell);
    sum += x * centred(next);
    const double ratio = x / smallest;
    Terms& some = terms[std::clamp(std::ilogb(ratio * ratio + 1), 0, kClasses - 1)];
    some = {std::max(some.largest, std::abs(x)), some.squares + x * x * values_in(next)};
  }
  return log_p_of_products(sum, terms, marginal, scale(distance, marginal));
}

}  // namespace randassay::stats
