// The correlations of one fold (stats/order/folds.hpp), at every distance between its cells.
#pragma once

#include <cstdint>
#include <vector>

#include <randassay/buffer.hpp>

#include "stats/checks/order/products.hpp"

namespace randassay::stats {

class Folded {
 public:
  // `seen` is the law of the run's scores, and `n` the number that were folded.
  Folded(const Folds& folds, int fold, std::uint64_t n, const Marginal& seen, unsigned workers);

  // Whether values share cells. If not, a distance between cells is a lag.
  bool wraps() const { return layers_ > 0; }
  std::uint64_t modulus() const { return modulus_; }
  // The distances to try are 1 ... farthest().
  std::uint64_t farthest() const { return wraps() ? modulus_ / 2 : longer_ - 1; }
  // The distance between the cells of values that lie `lag` apart.
  std::uint64_t distance_of(std::uint64_t lag) const {
    return wraps() ? std::min(lag % modulus_, modulus_ - lag % modulus_) : lag;
  }

  // The sum of products of centred scores whose cells lie so far apart, and that in standard
  // errors.
  double products(std::uint64_t distance) const { return products_.data()[distance]; }
  double errors(std::uint64_t distance) const;
  double pairs(std::uint64_t distance) const;
  ProductScale scale(std::uint64_t distance, const Marginal& marginal) const;

  // The distance whose products look least like chance, among those of that sign.
  std::uint64_t oddest(int sign) const;
  // Its p-value under that law, from exact sums.
  double log_p(std::uint64_t distance, const Marginal& marginal) const;

  // The run's law, with the mean of the folded scores.
  const Marginal& seen() const { return seen_; }

 private:
  double values_in(std::size_t cell) const { return layers_ + (cell < longer_ ? 1 : 0); }
  // A cell's sum, less usual_sum_. That is far within 2^31, so the sum modulo 2^32 gives it.
  std::int32_t offset_of(std::size_t cell) const {
    return static_cast<std::int32_t>(cells_[cell] - static_cast<std::uint32_t>(usual_sum_));
  }

  const std::vector<std::uint32_t>& cells_;
  std::uint64_t modulus_;
  // Each cell has `layers_` values, and the first `longer_` cells have one more.
  double layers_;
  std::uint64_t longer_;
  Marginal seen_;
  std::int64_t usual_sum_;
  Buffer<float> products_;  // By distance.
};

}  // namespace randassay::stats
