// A level or a spread that changes along the run.
//
// Every run of sections, and the most extreme single window, is compared with the rest. The
// difference is a sum of independent bounded terms whose mean is 0 whatever the law, so Bernstein's
// bound holds at any n. Its variance is the law's, or the one seen if that is larger.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <randassay/detail/wording.hpp>

#include "stats/checks/checks.hpp"
#include "stats/checks/order/unevenness.hpp"
#include "stats/checks/series_moments.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {
namespace {

Check check_drift(const Evidence& evidence) {
  const Course& course = evidence.sketch().course();
  const auto sections = static_cast<double>(course.sections.size());
  if (sections < 2) return unjudged("drift", "it needs more than 16,384 values");

  const Unevenness unevenness(evidence);
  Section worst;
  SeriesKind worst_series = kScore;
  double worst_errors = 0;
  double log_p = INFINITY;
  for (const SeriesKind series : {kScore, kSquare}) {
    const SeriesMoments moments = series_moments(evidence, series);
    if (moments.variance == 0) continue;
    const auto consider = [&](const Section& part, double log_comparisons) {
      const double size = part.watched * (1 - part.watched / moments.watched);
      const double excess = part.sums[series] - part.watched * moments.mean;
      if (size <= 0) return;
      const double variance = size * std::max(moments.variance, moments.ideal_variance);
      const double here = unevenness.of_values(part.watched)
                              .apply(log_bernstein(std::abs(excess), variance, moments.reach)) +
                          log_comparisons;
      if (here >= log_p) return;
      log_p = here;
      worst = part;
      worst_series = series;
      worst_errors = excess / std::sqrt(size * moments.variance);
    };
    for (const Section& window : course.outliers[series]) {
      consider(window, std::log(moments.watched / kWindow));
    }
    const double log_runs = std::log(sections * (sections + 1) / 2);
    for (auto first = course.sections.begin(); first != course.sections.end(); ++first) {
      Section run;
      for (auto last = first; last != course.sections.end(); ++last) {
        run.merge(*last);
        consider(run, log_runs);
      }
    }
  }
  if (worst.watched == 0) return unjudged("drift", "the values do not vary enough");
  const char* level = worst_errors > 0 ? "higher" : "lower";
  const char* spread = worst_errors > 0 ? "more spread out" : "less spread out";
  // Two series, two kinds of part, two directions.
  return measured(
      {"drift", worst_errors, log_smallest_of(log_p, 8),
       fmt::format("the values from index {} to {} are {} than the rest ({:.1f} standard errors)",
                   detail::with_commas(worst.first), detail::with_commas(worst.end - 1),
                   worst_series == kScore ? level : spread, std::abs(worst_errors))},
      {worst_series == kScore ? "level, in standard errors" : "spread, in standard errors",
       worst_errors, 0},
      {.first = worst.first, .last = worst.end - 1});
}

}  // namespace

CheckDefinition drift_check() { return {check_drift, kIndependence}; }

}  // namespace randassay::stats
