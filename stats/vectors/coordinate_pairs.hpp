// Tests each pair among a draw's first 128 coordinates for a correlation of their normal scores,
// and of the squares of those.
//
// A score is reduced to its class in bands.hpp, and that to a small integer, so the sums of
// products are exact. Under the null their terms are independent with a known law, whose generating
// function gives Chernoff's bound, under Bonferroni's. A score whose range spans classes may be in
// any.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include <randassay/report.hpp>

#include "stats/scores/sink.hpp"

namespace randassay::stats {

class CoordinatePairs {
 public:
  static constexpr std::size_t kMostCoordinates = 128;

  // It takes the plan's own counters from `first_counter` on.
  CoordinatePairs(std::size_t draw_size, unsigned first_counter);
  unsigned end_of_counters() const { return draws_at() + 1; }

  // For the scores of up to 65,536 whole draws.
  void count(std::span<const Score> scores, const Sink& sink) const;

  // A score's CDF may be off by `grid`.
  Check check(std::span<const Count> counters, double grid,
              const std::function<std::string(std::size_t)>& name_of_score) const;
  std::optional<PowerClaim> claim(std::span<const Count> counters, double grid,
                                  const std::string& noun, const Report& report) const;

 private:
  // For each feature and each pair i > j: the sum, and then twice what the allowance may add to it.
  unsigned sum_at(int feature, std::size_t i, std::size_t j) const {
    return first_counter_ + 2 * (feature * pairs() + i * (i - 1) / 2 + j);
  }
  unsigned draws_at() const { return first_counter_ + 4 * pairs(); }
  unsigned pairs() const { return coordinates_ * (coordinates_ - 1) / 2; }

  std::size_t draw_size_;
  std::size_t coordinates_;
  unsigned first_counter_;
};

}  // namespace randassay::stats
