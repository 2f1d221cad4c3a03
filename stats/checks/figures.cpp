#include "stats/checks/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include <randassay/moments.hpp>

namespace randassay::stats {
namespace {

// So many values, which lie within `reach` of `centre`.
struct Lump {
  double centre;
  double reach;
  double count;
  bool is_even;  // Whether they can be taken to be spread over that range.
};

// How a value at z standard deviations moves each moment, per standard deviation that it moves.
std::array<double, 4> influences(double z, const Moments& moments) {
  const double skew = std::abs(moments.skewness());
  const double kurtosis = moments.excess_kurtosis() + 3;
  return {1, z, 3 * (z * z + 1 + skew * z), 4 * (z * z * z + skew + kurtosis * z)};
}

Figures with_errors(const Moments& moments, const std::array<double, 4>& errors) {
  const double sd = std::sqrt(moments.variance());
  Figures figures = {{{moments.mean(), errors[kMean]}, {sd, errors[kDeviation]}}};
  if (!(errors[kDeviation] < sd / 20)) return figures;
  figures[kSkewness] = {moments.skewness(), errors[kSkewness] / sd};
  figures[kKurtosis] = {moments.excess_kurtosis(), errors[kKurtosis] / sd};
  return figures;
}

// Errors within even lumps mostly cancel. A sixteenth of the worst case is kept for a lattice that
// is finer than the bins.
Figures figures_of(const std::vector<Lump>& lumps) {
  Moments::PowerSums sums;
  for (const Lump& lump : lumps) {
    sums.count += lump.count;
    sums.origin += lump.count * lump.centre;
  }
  if (sums.count == 0) return {};
  sums.origin /= sums.count;
  for (const Lump& lump : lumps) {
    const double d = lump.centre - sums.origin;
    sums.first += lump.count * d;
    sums.second += lump.count * d * d;
    sums.third += lump.count * d * d * d;
    sums.fourth += lump.count * d * d * d * d;
  }
  Moments moments;
  moments.add(sums);
  const double sd = std::sqrt(moments.variance());
  if (!std::isfinite(sd)) return {};
  if (sd == 0) return {{{sums.origin, lumps[0].reach}, {0, lumps[0].reach}}};

  std::array<double, 4> errors{};
  std::array<double, 4> variances{};
  for (const Lump& lump : lumps) {
    const auto pulls = influences((std::abs(lump.centre - sums.origin) + lump.reach) / sd, moments);
    for (int k = 0; k < 4; ++k) {
      const double each = pulls[k] * lump.reach / sums.count;
      errors[k] += lump.count * each * (lump.is_even ? 1.0 / 16 + lump.reach / sd : 1);
      variances[k] += lump.is_even ? lump.count * each * each / 3 : 0;
    }
  }
  for (int k = 0; k < 4; ++k) errors[k] += 4 * std::sqrt(variances[k]);
  return with_errors(moments, errors);
}

// Four standard errors, and room for ten values as far out as the extremes that the sample missed.
Figures figures_of_sample(const std::vector<double>& sample, double low, double high) {
  const Moments moments(sample);
  const double sd = std::sqrt(moments.variance());
  const double far = std::max(high - moments.mean(), moments.mean() - low) / sd;
  std::array<double, 4> errors{};
  for (const double x : sample) {
    const double z = std::abs(x - moments.mean()) / sd;
    const auto pulls = influences(z, moments);
    for (int k = 0; k < 4; ++k) errors[k] += std::pow(pulls[k] * z / (k + 1), 2);
  }
  for (int k = 0; k < 4; ++k)
    errors[k] = sd * (4 * std::sqrt(errors[k]) + 10 * std::pow(far, k + 1)) / moments.count();
  return with_errors(moments, errors);
}

bool is_outermost(const BinnedLaw& bins, int bin) { return bin == 1 || bin + 2 == bins.size(); }

}  // namespace

std::string Figure::text() const {
  const double size = std::max(std::abs(value), error);
  if (size == 0) return "0";
  const int first = static_cast<int>(std::floor(std::log10(size)));
  const int last = static_cast<int>(std::ceil(std::log10(std::max(2 * error, size * 1e-15))));
  const double unit = std::pow(10.0, last);
  const double rounded = std::round(value / unit) * unit + 0.0;
  // Whole digits cannot be left out, so the error is given with them.
  if (last > 0 && first < 7) return fmt::format("{:.0f} ± {:.0f}", value, std::ceil(error + 0.5));
  if (last <= 0 && (last >= -9 || first >= -3)) return fmt::format("{:.{}f}", rounded, -last);
  return rounded == 0 ? "0" : fmt::format("{:.{}e}", rounded, std::max(0, first - last));
}

Figures seen_figures(const Evidence& evidence) {
  const BinnedLaw& bins = evidence.bins();
  const std::optional<double> low = evidence.sketch().extreme(kLow);
  const std::optional<double> high = evidence.sketch().extreme(kHigh);
  if (!low || !high) return {};
  const double fraction = evidence.sketch().sums().fractions != 0 ? 1 : 0;
  std::vector<Lump> lumps;
  for (int bin = 1; bin + 1 < bins.size(); ++bin) {
    const double count = evidence.count(bin, bin + 1);
    if (count == 0) continue;
    double first = std::max(bins.format().value(bins.first(bin)), *low);
    double last = std::clamp(bins.format().value(bins.last(bin)) + fraction, first, *high);
    if (count == 1 && (first == *low || last == *high)) first = last = last == *high ? last : first;
    const bool is_even = !is_outermost(bins, bin) && fraction == 0 &&
                         count <= 10 + evidence.count(bin - 1, bin + 2) / 2;
    lumps.push_back({std::midpoint(first, last), last / 2 - first / 2, count, is_even});
  }
  Figures figures = figures_of(lumps);
  if (unresolved_share(evidence) > 0.01) {
    const std::vector<double> sample = sample_of(evidence);
    const Figures sampled = sample.size() < 30 ? Figures{} : figures_of_sample(sample, *low, *high);
    for (int k = 0; k < 4; ++k)
      figures[k] = sampled[k].error < figures[k].error ? sampled[k] : figures[k];
  }
  figures[kMean].value += static_cast<double>(bins.origin());
  return figures;
}

Figures due_figures(const BinnedLaw& bins) {
  // Where the last of the tails move a moment, those beyond the bins may move it without bound.
  const auto within = [&](double tail) {
    std::vector<Lump> lumps;
    for (int bin = 1; bin + 1 < bins.size(); ++bin) {
      if (std::min(bins.ideal(bin + 1).below, bins.ideal(bin).above) < tail) continue;
      const double first = std::max(bins.format().value(bins.first(bin)), bins.law().quantile(0));
      const double last =
          std::min(bins.format().value(bins.last(bin)), bins.law().upper_quantile(0));
      lumps.push_back({std::midpoint(first, last), std::abs(last / 2 - first / 2),
                       0x1p70 * bins.mass(bin, bin + 1), true});
    }
    return figures_of(lumps);
  };
  if (bins.mass(1, bins.size() - 1) < 1 - 1e-13) return {};
  Figures figures = within(1e-14);
  const Figures inner = within(1e-11);
  for (int k = 0; k < 4; ++k) {
    const double moved = std::abs(figures[k].value - inner[k].value);
    const double scale = k <= kDeviation ? figures[kDeviation].value : 1;
    figures[k].error += moved;
    if (!(moved < 1e-3 * scale) || (k > kMean && !figures[k - 1].is_known())) figures[k] = {};
  }
  if (!figures[kDeviation].is_known()) return {};
  figures[kMean].value += static_cast<double>(bins.origin());
  return figures;
}

std::vector<double> sample_of(const Evidence& evidence) {
  const auto anchors = evidence.sketch().kept_anchors();
  if (!anchors) return {};
  return visit_floating(evidence.bins().format().type(), [&]<class T>(T) {
    constexpr std::size_t kHashed = 8 / sizeof(T);
    const std::uint64_t step = anchors->size() * 3 * kHashed / 32768 + 1;
    std::vector<std::pair<double, std::uint64_t>> found;
    for (const Anchor& anchor : *anchors) {
      // A product alone would take two places a fixed distance apart always or never together.
      const std::uint64_t hash = anchor.index * 0x9E3779B97F4A7C15U;
      if (((hash ^ hash >> 32) * 0xD6E8FEB86659FD93U >> 32) % step != 0) continue;
      std::array<T, 4 * kHashed> values;
      std::memcpy(values.data(), anchor.bytes, sizeof values);
      for (std::size_t i = kHashed; i < values.size(); ++i) {
        const auto x = static_cast<double>(values[i]);
        if (std::isfinite(x)) found.emplace_back(x, anchor.index + i);
      }
    }
    std::ranges::sort(found);
    std::vector<double> sample;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (i == 0 || found[i] != found[i - 1]) sample.push_back(found[i].first);
    }
    return sample;
  });
}

double unresolved_share(const Evidence& evidence) {
  const BinnedLaw& bins = evidence.bins();
  double count = 0;
  for (int bin = 1; bin + 1 < bins.size(); ++bin) {
    const double here = evidence.count(bin, bin + 1);
    const bool is_full = is_outermost(bins, bin) || 20 * here > evidence.n();
    if (is_full && here > 4 * evidence.n() * bins.mass(bin, bin + 1) + 1 && bins.values_in(bin) > 1)
      count += here;
  }
  return count / std::max(1.0, evidence.n());
}

}  // namespace randassay::stats
