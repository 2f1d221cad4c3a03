// Dead low bits: too many values whose last k bits are all zero, as when a double was a float.
//
// Such values are a known share of each bin's, and none can be likelier than the null allows.
// That bounds their probability, and their count has a binomial tail.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <randassay/detail/wording.hpp>

#include "stats/checks/cdf_grid.hpp"
#include "stats/checks/checks.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {
namespace {

double chance_of_zeros(const Null& null, const std::vector<double>& likeliest, int bits) {
  const BinnedLaw& bins = null.bins();
  double sum = 0;
  for (int bin = 0; bin < bins.size(); ++bin) {
    const std::int64_t multiples = (bins.last(bin) >> bits) - ((bins.first(bin) - 1) >> bits);
    sum += std::min(null.between(bin, bin + 1).most, multiples * likeliest[bin]);
  }
  return std::min(1.0, sum);
}

Check check_low_bits(const Evidence& evidence) {
  const auto& counts = evidence.sketch().sums().trailing_zeros;
  const double n = std::accumulate(std::begin(counts), std::end(counts), 0.0);
  const int fraction = evidence.bins().format().fraction_bits();
  std::vector<double> likeliest;
  Check check{"low_bits", 0, 0,
              fmt::format("no low bits are dead in {} sampled values", detail::with_commas(n))};
  for (int bits = 1; bits <= fraction; ++bits) {
    const double seen = std::accumulate(counts + bits, std::end(counts), 0.0);
    // The bound is at least twice the ideal share, so most counts need no sum over the bins.
    if (seen <= std::ldexp(2 * n, -bits) + 3) continue;
    for (int bin = likeliest.size(); bin < evidence.bins().size(); ++bin) {
      likeliest.push_back(evidence.null().likeliest_value(bin));
    }
    const double chance = chance_of_zeros(evidence.null(), likeliest, bits);
    const double log_p = log_smallest_of(log_binomial_at_least(seen, n, chance), fraction);
    if (log_p >= check.log_p) continue;
    check = {
        "low_bits", static_cast<double>(bits), log_p,
        fmt::format("resolution is lost: the low {} bits are zero in {:.3g}% of {} sampled values, "
                    "and a sound sampler gives up to {:.2g}%",
                    bits, 100 * seen / n, detail::with_commas(n), 100 * chance)};
    check.effect = {fmt::format("share of values whose low {} bits are zero", bits), seen / n,
                    chance};
  }
  check.detail += resolution_advice(evidence, check.log_p);
  return check;
}

Plot plot_low_bits(const Evidence& evidence, const Check& check) {
  Plot plot{"Low bits that are zero",
            "Each further bit should halve the share.",
            {"low bits", false, true},
            {"share of values in which all are zero", true},
            {{"seen", {}, Series::Style::dots}},
            {},
            {check.name}};
  const auto& counts = evidence.sketch().sums().trailing_zeros;
  const double n = std::accumulate(std::begin(counts), std::end(counts), 0.0);
  std::vector<double> likeliest(evidence.bins().size());
  for (int bin = 0; bin < evidence.bins().size(); ++bin)
    likeliest[bin] = evidence.null().likeliest_value(bin);
  const int last = std::min<int>(check.statistic + 6, evidence.bins().format().fraction_bits());
  for (int bits = last; bits > 0; bits -= 1 + last / 24) {
    const double most = n * chance_of_zeros(evidence.null(), likeliest, bits);
    const auto x = static_cast<double>(bits);
    plot.series[0].points.push_back({x, std::accumulate(counts + bits, std::end(counts), 0.0) / n});
    plot.band.insert(plot.band.begin(),
                     {x, 0, std::min(1.0, (most + 4 * std::sqrt(most) + 3) / n)});
  }
  return plot;
}

}  // namespace

CheckDefinition low_bits_check() {
  return {check_low_bits, kIndependence | kAllowance | kContinuous | kMake | kBinDensity | kValues,
          nullptr, plot_low_bits};
}

}  // namespace randassay::stats
