// The two-sample Cramér-von Mises (Anderson, 1962) and Anderson-Darling (Pettitt, 1976) tests.
//
// Both sum the squared gap between the EDFs over the pooled ranks. Across a run of ties the gap
// moves in a straight line, which is its mean over all ways to break them. That can only lower the
// statistic's mean, whereas the usual midranks make a few distinct values fail far too often.
#include <cmath>
#include <numbers>

#include <randassay/hypothesis.hpp>

#include "stats/ranks/largest_gap.hpp"
#include "stats/ranks/merge_walk.hpp"
#include "stats/ranks/quadratic_null.hpp"
#include "stats/values/promoted.hpp"

namespace randassay {
namespace {

// The sum over ranks k below n + m of weight(k) * (n m (F_a - F_b))^2.
template <class Weight>
double sum_squared_gaps(View a, View b, Weight weight) {
  const auto n = static_cast<double>(a.size());
  const auto m = static_cast<double>(b.size());
  return stats::visit_promoted(stats::promoted_type(a, b), [&]<class Number>(Number /*zero*/) {
    using Key = stats::Key<Number>;
    const auto keys_a = stats::sorted_keys<Number>(a, stats::kFirstSample);
    const auto keys_b = stats::sorted_keys<Number>(b, stats::kSecondSample);
    double sum = 0;
    double last_gap = 0;
    std::int64_t last_rank = 0;
    const auto add_run = [&](Key /*key*/, std::int64_t i, std::int64_t j) {
      const double gap = static_cast<double>(i) * m - static_cast<double>(j) * n;
      const std::int64_t ties = i + j - last_rank;
      for (std::int64_t k = 1; k < ties; ++k) {
        const double bridged =
            last_gap + (gap - last_gap) * static_cast<double>(k) / static_cast<double>(ties);
        sum += bridged * bridged * weight(static_cast<double>(last_rank + k));
      }
      if (gap != 0) sum += gap * gap * weight(static_cast<double>(i + j));
      last_gap = gap;
      last_rank = i + j;
    };
    stats::walk_distinct<Key>({keys_a.data(), a.size()}, {keys_b.data(), b.size()}, add_run);
    return sum;
  });
}

// Equation 4 of Scholz and Stephens (J. Am. Stat. Assoc. 82, 1987), for two samples.
double anderson_darling_variance(std::size_t size_a, std::size_t size_b) {
  const auto total = static_cast<double>(size_a + size_b);
  if (total < 4) return total == 3 ? 0.125 : 0;  // From the three and the two orderings.
  // Their double sum g equals the sum of 1 / i^2 below N, less 2 h / N.
  double h = 0;
  double squares = 0;
  if (total > 1000) {
    h = std::log(total) + std::numbers::egamma - (0.5 + 1 / (12 * total)) / total;
    squares = std::numbers::pi * std::numbers::pi / 6 - 1 / (total - 0.5);
  } else {
    for (int i = 1; i < total; ++i) {
      h += 1.0 / i;
      squares += 1.0 / (i * i);
    }
  }
  const double g = squares - 2 * h / total;
  const double inverses = 1 / static_cast<double>(size_a) + 1 / static_cast<double>(size_b);
  const double cubic = 4 * g - 6 + (10 - 6 * g) * inverses;
  const double quadratic =
      4 * (2 * g - 4) + 16 * h + (2 * g - 14 * h - 4) * inverses - 8 * h + 4 * g - 6;
  const double linear =
      4 * (6 * h + 2 * g - 2) + 2 * (4 * h - 4 * g + 6) + (2 * h - 6) * inverses + 4 * h;
  const double constant = 4 * (2 * h + 6) - 8 * h;
  return (((cubic * total + quadratic) * total + linear) * total + constant) /
         ((total - 1) * (total - 2) * (total - 3));
}

}  // namespace

TestResult anderson_darling_test(View a, View b) {
  const auto n = static_cast<double>(a.size());
  const auto m = static_cast<double>(b.size());
  const double statistic =
      sum_squared_gaps(a, b, [total = n + m](double rank) { return 1 / (rank * (total - rank)); }) /
      (n * m);
  return {statistic,
          stats::log_anderson_darling(statistic, anderson_darling_variance(a.size(), b.size()))};
}

TestResult cramer_von_mises_test(View a, View b) {
  const auto n = static_cast<double>(a.size());
  const auto m = static_cast<double>(b.size());
  const double total = n + m;
  const double statistic =
      sum_squared_gaps(a, b, [](double /*rank*/) { return 1.0; }) / (n * m * total * total);
  const double variance = (total + 1) * (4 * n * m * total - 3 * (n * n + m * m) - 2 * n * m) /
                          (180 * total * total * n * m);
  return {statistic, stats::log_cramer_von_mises(statistic, (1 + 1 / total) / 6, variance)};
}

}  // namespace randassay
