// Dependence of any shape between values 2i and 2i + 1.
//
// Pairs are counted in a table by score, and every dyadic rectangle of it is compared with its
// margins. Given those, its count is hypergeometric whatever the law, and Chernoff's bound for the
// binomial holds for that too (Hoeffding, J. Amer. Statist. Assoc. 58, 1963, theorem 4).
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stats/checks/checks.hpp"
#include "stats/checks/order/unevenness.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {
namespace {

struct Band {
  int from;
  int to;
};

class Table {
 public:
  explicit Table(const Sums& sums) {
    for (int row = 0; row < kPairClasses; ++row) {
      for (int column = 0; column < kPairClasses; ++column) {
        below_[row + 1][column + 1] = sums.pairs[row * kPairClasses + column] +
                                      below_[row][column + 1] + below_[row + 1][column] -
                                      below_[row][column];
      }
    }
  }

  double count(Band rows, Band columns) const {
    return below_[rows.to][columns.to] - below_[rows.from][columns.to] -
           below_[rows.to][columns.from] + below_[rows.from][columns.from];
  }

 private:
  Count below_[kPairClasses + 1][kPairClasses + 1] = {};
};

std::string band_text(const Evidence& evidence, Band band) {
  const auto edge = [&](int first_class) {
    for (const BinnedLaw::Class& one : evidence.bins().classes()) {
      if (pair_class(one.score) >= first_class) return one.edge;
    }
    return evidence.bins().size();
  };
  return evidence.range_text(edge(band.from), edge(band.to));
}

Check check_pairs(const Evidence& evidence) {
  const Table table(evidence.sketch().sums());
  constexpr Band kAll{0, kPairClasses};
  const double n = table.count(kAll, kAll);
  std::vector<Band> bands;
  for (int width = kPairClasses / 2; width > 0; width /= 2) {
    for (int from = 0; from < kPairClasses; from += width) bands.push_back({from, from + width});
  }
  Discrepancy worst;
  double divergence = -1;
  double rectangles = 0;
  std::pair<Band, Band> place{};
  for (const Band rows : bands) {
    const double first = table.count(rows, kAll);
    for (const Band columns : bands) {
      const double second = table.count(kAll, columns);
      if (first == 0 || second == 0 || first == n || second == n) continue;
      ++rectangles;
      // The smaller margin is the sample, and the larger the marked part of the population.
      const double p = std::max(first, second) / n;
      const Discrepancy found{table.count(rows, columns), std::min(first, second), {p, p, p}};
      if (!found.may_exceed(divergence) || found.divergence() <= divergence) continue;
      divergence = found.divergence();
      worst = found;
      place = {rows, columns};
    }
  }
  if (rectangles == 0) return unjudged("pairs", "the values do not vary enough");
  return worst.check(
      "pairs", log_smallest_of(Unevenness(evidence).of_pairs(n).apply(-divergence), 2 * rectangles),
      fmt::format("the share of neighbours where {} for the first and {} for the second",
                  band_text(evidence, place.first), band_text(evidence, place.second)),
      {.lag = 1});
}

}  // namespace

CheckDefinition pairs_check() { return {check_pairs, kIndependence}; }

}  // namespace randassay::stats
