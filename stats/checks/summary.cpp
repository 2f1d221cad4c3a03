#include "stats/checks/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <randassay/moments.hpp>

namespace randassay::stats {

std::optional<Fact> summarize(const Evidence& evidence) {
  const BinnedLaw& bins = evidence.bins();
  const std::optional<double> low = evidence.sketch().extreme(kLow);
  const std::optional<double> high = evidence.sketch().extreme(kHigh);
  if (!low || !high) return std::nullopt;
  const std::string range =
      fmt::format("from {} to {}", evidence.value_text(*low), evidence.value_text(*high));
  Moments moments;
  for (int bin = 1; bin + 1 < bins.size(); ++bin) {
    if (evidence.count(bin, bin + 1) == 0) continue;
    const double first = bins.format().value(bins.first(bin));
    const double last = bins.format().value(bins.last(bin));
    // The outermost bins run on for ever, and have no middle.
    const bool outermost = bin == 1 || bin + 2 == bins.size();
    if (outermost && evidence.compare(bin, bin + 1).divergence() > 20) return Fact{"values", range};
    moments.add(std::midpoint(std::max(first, *low), std::min(last, *high)),
                evidence.count(bin, bin + 1));
  }
  const double sd = std::sqrt(moments.variance());
  const double mean = moments.mean() + static_cast<double>(bins.origin());
  if (!std::isfinite(sd)) return Fact{"values", range};
  const double digits = sd > 0 && mean != 0 ? std::log10(std::abs(mean) / sd) + 5 : 6;
  return Fact{"values", fmt::format("{}, mean {:.{}g}, sd {:.5g}", range, mean,
                                    static_cast<int>(std::clamp(digits, 1.0, 17.0)), sd)};
}

}  // namespace randassay::stats
