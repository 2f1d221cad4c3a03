#include "stats/ranks/score_tests.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include "stats/numerics/tails.hpp"

namespace randassay::stats {
namespace {

// Values of neighbouring ranks, which get one score.
struct Group {
  double pooled;
  double a;
  double lower_z;
  double upper_z;
  double score = 0;
};

std::vector<Group> groups_of(const RankTable& table) {
  constexpr double kWidth = 0.1;  // It costs under 1% of the power.
  const auto total = static_cast<double>(table.total());
  std::vector<Group> groups;
  RankTable::Row before{};
  double lower_z = -HUGE_VAL;
  for (const RankTable::Row& row : table.rows()) {
    const double upper_z = normal_quantile(static_cast<double>(row.pooled()) / total);
    if (groups.empty() || upper_z - groups.back().lower_z > kWidth)
      groups.push_back({0, 0, lower_z, 0});
    groups.back().pooled += static_cast<double>(row.pooled() - before.pooled());
    groups.back().a += static_cast<double>(row.a - before.a);
    groups.back().upper_z = lower_z = upper_z;
    before = row;
  }
  return groups;
}

// The integral from z upward of the normal density times the Hermite polynomial of that degree.
double hermite_integral(int degree, double z) {
  if (std::isinf(z)) return 0;
  const std::array lower_degree = {1.0, z, z * z - 1, z * (z * z - 3)};
  return lower_degree[degree - 1] * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
}

// Let every value join the first sample by its own coin, and tilt the coins' log odds by
// slope * score + shift. `exponent` is Chernoff's, and is convex in the two.
struct Tilt {
  double exponent = 0;
  double by_slope = 0;
  double by_shift = 0;
  double by_slope_slope = 0;
  double by_slope_shift = 0;
  double by_shift_shift = 0;  // Also the variance of the first sample's size.

  Tilt(const std::vector<Group>& groups, double share, double slope, double shift) {
    for (const Group& group : groups) {
      const double tilt = slope * group.score + shift;
      // Seen from the side that the tilt makes rarer, so that nothing overflows.
      const double rare_share = tilt > 0 ? 1 - share : share;
      const double rare_count = tilt > 0 ? group.pooled - group.a : group.a;
      const double change = rare_share * std::expm1(-std::abs(tilt));
      const double rare = (rare_share + change) / (1 + change);
      exponent += group.pooled * std::log1p(change) + rare_count * std::abs(tilt);
      const double excess = (tilt > 0 ? -1 : 1) * (group.pooled * rare - rare_count);
      const double variance = group.pooled * rare * (1 - rare);
      by_slope += excess * group.score;
      by_shift += excess;
      by_slope_slope += variance * group.score * group.score;
      by_slope_shift += variance * group.score;
      by_shift_shift += variance;
    }
  }

  double determinant() const {
    return by_slope_slope * by_shift_shift - by_slope_shift * by_slope_shift;
  }
};

// Newton's method with halved steps. Any tilt gives a valid bound, so it may stop anywhere.
Tilt best_tilt(const std::vector<Group>& groups, double share) {
  double slope = 0;
  double shift = 0;
  Tilt best(groups, share, slope, shift);
  double length = 1;
  for (int attempt = 0; attempt < 100 && best.determinant() > 0; ++attempt) {
    const double step = length / best.determinant();
    const double next_slope =
        slope - step * (best.by_shift_shift * best.by_slope - best.by_slope_shift * best.by_shift);
    const double next_shift =
        shift - step * (best.by_slope_slope * best.by_shift - best.by_slope_shift * best.by_slope);
    const Tilt next(groups, share, next_slope, next_shift);
    const double gain = best.exponent - next.exponent;
    length = gain > 0 ? std::min(1.0, 2 * length) : length / 2;
    if (gain > 0) {
      best = next;
      slope = next_slope;
      shift = next_shift;
    }
    if (std::abs(gain) < 1e-4) break;
  }
  return best;
}

TestResult score_test(const std::vector<Group>& groups, double n, double total) {
  const double share = n / total;
  const Tilt null(groups, share, 0, 0);
  if (!(null.by_slope_slope > 1e-20 * null.by_shift_shift)) return {};  // All scores are 0.
  // A permutation is the coins, given that the first sample gets exactly n values. Under the tilt
  // that has probability 0.4689 / sd at most (Baillon, Cominetti and Vaisman, 2016).
  const Tilt tilt = best_tilt(groups, share);
  const double log_tilted_mass = std::min(0.0, std::log(0.4689 / std::sqrt(tilt.by_shift_shift)));
  const double log_tail = tilt.exponent + log_tilted_mass - log_binomial_mass(n, total, share);
  return {-null.by_slope / std::sqrt(null.by_slope_slope * total / (total - 1)),
          log_smallest_of(log_tail, 2)};
}

}  // namespace

std::array<TestResult, 4> score_tests(const RankTable& table) {
  const auto total = static_cast<double>(table.total());
  std::vector<Group> groups = groups_of(table);
  std::array<TestResult, 4> results;
  for (int degree = 1; degree <= 4; ++degree) {
    for (Group& group : groups) {
      group.score =
          (hermite_integral(degree, group.lower_z) - hermite_integral(degree, group.upper_z)) *
          total / group.pooled;
    }
    results[degree - 1] = score_test(groups, static_cast<double>(table.size_a()), total);
  }
  return results;
}

}  // namespace randassay::stats
