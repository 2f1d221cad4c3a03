#include "stats/checks/failure_plot.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "stats/checks/figures.hpp"
#include "stats/numerics/tails.hpp"
#include "stats/scores/score_law.hpp"

namespace randassay::stats {
namespace {

// The band's half width in standard errors, which holds all of 50 points 99 times in 100.
constexpr double kBand = 3.7;
// A plot shows a failure clearly if a point lies so many standard errors out.
constexpr double kClear = 5;

// A count at one place of the plot. `stretch` makes up for a range that is narrower than the rest.
struct Bar {
  double x;
  Discrepancy found;
  double stretch = 1;
};

double farthest_out(const std::vector<Bar>& bars) {
  double most = 0;
  for (const Bar& bar : bars) most = std::max(most, std::abs(bar.found.standard_errors()));
  return most;
}

class Plotter {
 public:
  explicit Plotter(const Evidence& evidence)
      : evidence_(evidence),
        bins_(evidence.bins()),
        of_scores_(score_law_of(bins_) != nullptr),
        half_step_(bins_.law().discrete() ? 0.5 : 0),
        low_(*evidence.sketch().extreme(kLow) - half_step_),
        high_(*evidence.sketch().extreme(kHigh) + half_step_) {}

  // The whole law, in as many ranges as leave the failure clear.
  std::optional<Plot> bulk() const {
    const std::vector<double> sample =
        unresolved_share(evidence_) > 0.01 ? sample_of(evidence_) : std::vector<double>();
    const auto [from, to] = central_range(sample);
    if (sample.size() >= 100) return counts(bars_of_sample(sample, from, to));
    std::vector<Bar> best;
    for (const int ranges : {48, 24, 12, 6}) {
      std::vector<Bar> some = bars(from, to, ranges);
      if (farthest_out(some) > farthest_out(best)) best = std::move(some);
      if (farthest_out(best) >= kClear) break;
    }
    double peak = 0;
    double gap = 0;
    for (const auto& [x, found, stretch] : best) {
      peak = std::max(peak, stretch * found.trials * found.chance.ideal);
      gap = std::max(gap, stretch * std::abs(found.seen - found.trials * found.chance.ideal));
    }
    return gap > peak / 8 ? counts(best) : differences(best);
  }

  // The neighbourhood of a narrow range of values.
  std::optional<Plot> around(double low, double high) const {
    const int first = edge_near(low);
    const int last = std::max(first + 1, edge_near(high));
    const int margin = 10 * (last - first);
    std::vector<int> edges;
    for (int edge = first - margin; edge <= last + margin; edge += last - first) {
      if (edge > 1 && edge + 1 < bins_.size()) edges.push_back(edge);
    }
    return counts(bars_between(edges));
  }

  // The tail that stands out more.
  std::optional<Plot> tail() const {
    const std::vector<Bar> lower = tail_bars(false);
    const std::vector<Bar> upper = tail_bars(true);
    const bool is_upper = farthest_out(upper) > farthest_out(lower);
    std::optional<Plot> plot = counts(is_upper ? upper : lower);
    if (!plot) return plot;
    plot->title = is_upper ? "The upper tail, seen and due" : "The lower tail, seen and due";
    plot->caption = "Each point counts all the values from there outward.";
    plot->y.label = is_upper ? "values above" : "values below";
    return plot;
  }

 private:
  int edge_near(double x) const {
    const auto edges = std::views::iota(1, bins_.size() - 1);
    const int above =
        1 + static_cast<int>(std::ranges::partition_point(
                                 edges, [&](int edge) { return bins_.position(edge) < x; }) -
                             edges.begin());
    const bool is_nearer = above > 2 && x - bins_.position(above - 1) < bins_.position(above) - x;
    return is_nearer && above + 1 < bins_.size() ? above - 1 : above;
  }

  double shown(double x) const {
    if (!of_scores_) return static_cast<double>(bins_.origin() + x);
    const Split at = split_of_score(x);
    return x < 0 ? normal_quantile(at.below) : -normal_quantile(at.above);
  }

  // The outermost edges lie at the ends of the type, and stand for the ends of the values.
  double place_of(int edge) const {
    if (edge <= 1) return std::min(low_, bins_.position(2) - 2 * half_step_);
    if (edge + 1 < bins_.size()) return bins_.position(edge);
    return std::max(high_, bins_.position(bins_.size() - 2) + 2 * half_step_);
  }

  // It holds all but a thousandth of the values and of the law at each end, unless tails are long.
  std::pair<double, double> central_range(const std::vector<double>& sample) const {
    const auto seen = [&](double p) {
      if (sample.size() >= 100) return sample[static_cast<std::size_t>(p * (sample.size() - 1))];
      const int bin = evidence_.bin_of_rank(p * evidence_.n());
      return p < 0.5 ? place_of(bin) : place_of(bin + 1);
    };
    const auto reach = [&](double p) {
      return std::pair(std::min(seen(p), place_of(bins_.edge_with_tail(p, false))),
                       std::max(seen(1 - p), place_of(bins_.edge_with_tail(p, true))));
    };
    const auto [near_low, near_high] = reach(0.1);
    const auto [low, high] = reach(0.001);
    const double most = 2 * (near_high - near_low) + 20 * half_step_;
    return {std::max(low, near_low - most), std::min(high, near_high + most)};
  }

  std::vector<Bar> bars(double from, double to, int ranges) const {
    const double width = std::max((to - from) / ranges, 2 * half_step_);
    std::vector<int> edges = {from < bins_.position(2) ? 1 : edge_near(from)};
    for (int i = 1; i <= ranges && from + (i - 0.5) * width < to; ++i) {
      const int edge = edge_near(from + i * width);
      if (edge > edges.back()) edges.push_back(edge);
    }
    return bars_between(edges);
  }

  std::vector<Bar> bars_between(const std::vector<int>& edges) const {
    std::vector<Bar> all;
    for (std::size_t i = 1; i < edges.size(); ++i) {
      const double from = place_of(edges[i - 1]);
      const double to = place_of(edges[i]);
      const double usual = (place_of(edges.back()) - place_of(edges[0])) / (edges.size() - 1);
      all.push_back({shown(std::midpoint(from, to)), evidence_.compare(edges[i - 1], edges[i]),
                     to > from && !of_scores_ ? std::min(4.0, usual / (to - from)) : 1});
    }
    return all;
  }

  std::vector<Bar> bars_of_sample(const std::vector<double>& sample, double from, double to) const {
    constexpr int kRanges = 48;
    const double each = evidence_.n() / static_cast<double>(sample.size());
    std::vector<Bar> all;
    for (int i = -1; i <= kRanges; ++i) {
      const double start = std::lerp(from, to, static_cast<double>(i) / kRanges);
      const double end = std::lerp(from, to, (i + 1.0) / kRanges);
      const auto count =
          std::ranges::upper_bound(sample, end) - std::ranges::upper_bound(sample, start);
      const double p = mass_between(bins_.split(start), bins_.split(end));
      all.push_back({shown(std::midpoint(start, end)), {each * count, evidence_.n(), {p, p, p}}});
    }
    return all;
  }

  // From a few times the worst discrepancy outward, to the last value seen or due.
  std::vector<Bar> tail_bars(bool upper) const {
    const auto beyond = [&](int edge) {
      return upper ? evidence_.compare(edge, bins_.size() - 1) : evidence_.compare(1, edge);
    };
    Discrepancy worst{0, evidence_.n(), {}};
    for (double p = 1.0 / 64; p * evidence_.n() > 1; p /= 2) {
      const Discrepancy here =
          beyond(std::clamp(bins_.edge_with_tail(p, upper), 1, bins_.size() - 1));
      if (here.divergence() > std::max(8.0, worst.divergence())) worst = here;
    }
    const double due = evidence_.n() * worst.chance.ideal;
    const double count = std::max({30.0, 2 * due, 3 * std::abs(worst.seen - due)});
    const auto at_tail = [&](double p) {
      return place_of(bins_.edge_with_tail(std::min(0.5, p), upper));
    };
    const double extreme = upper ? high_ : low_;
    const double inner = at_tail(count / evidence_.n());
    const double outer = at_tail(0.5 / evidence_.n());
    std::vector<Bar> all;
    int last = 0;
    for (int i = 0; i <= 32; ++i) {
      const int edge =
          std::clamp(edge_near(std::lerp(inner, outer, i / 32.0)), 2, bins_.size() - 2);
      if (std::exchange(last, edge) != edge) all.push_back({shown(place_of(edge)), beyond(edge)});
    }
    const double x = *evidence_.sketch().extreme(upper ? kHigh : kLow);
    const std::int64_t at = bins_.format().nearest(x);
    if (upper ? extreme > outer : extreme < outer) {
      const Probability chance = upper ? evidence_.null().from(at) : evidence_.null().below(at + 1);
      all.push_back({shown(x), {1, evidence_.n(), chance}});
    }
    std::ranges::sort(all, {}, &Bar::x);
    return all;
  }

  std::optional<Plot> counts(const std::vector<Bar>& bars) const {
    if (farthest_out(bars) < kBand) return std::nullopt;
    Plot plot{"Values seen and due",
              "Each point counts the values in one range.",
              {of_scores_ ? "normal score" : "value", false, half_step_ != 0},
              {"values"},
              {{"seen", {}, Series::Style::dots}, {"due", {}, Series::Style::reference}},
              {},
              {}};
    for (const auto& [x, found, stretch] : bars) {
      const auto limit = [&, n = found.trials](double p, double errors) {
        return std::max(0.0, n * p + errors * std::sqrt(n * p * (1 - p)));
      };
      const double due = found.trials * found.chance.ideal;
      // A small count has a longer upper tail than a normal's.
      const double skew = std::min(kBand * kBand / 6, 1e3 * due);
      plot.series[0].points.push_back({x, stretch * found.seen});
      plot.series[1].points.push_back({x, stretch * due});
      plot.band.push_back({x, stretch * limit(found.chance.least, -kBand),
                           stretch * (limit(found.chance.most, kBand) + skew)});
    }
    return plot;
  }

  std::optional<Plot> differences(const std::vector<Bar>& bars) const {
    std::optional<Plot> plot = counts(bars);
    if (!plot) return plot;
    plot->title = "Values seen, less those due";
    plot->y.label = "surplus of values";
    for (std::size_t i = 0; i < bars.size(); ++i) {
      const double due = std::exchange(plot->series[1].points[i].y, 0);
      plot->series[0].points[i].y -= due;
      plot->band[i].low -= due;
      plot->band[i].high -= due;
    }
    return plot;
  }

  const Evidence& evidence_;
  const BinnedLaw& bins_;
  bool of_scores_;
  double half_step_;  // Between two whole numbers.
  double low_;        // The values lie between these.
  double high_;
};

}  // namespace

std::optional<Plot> plot_failure(const Evidence& evidence, const Check& strongest) {
  if (!evidence.sketch().extreme(kLow) || evidence.bins().size() < 5) return std::nullopt;
  const Plotter plotter(evidence);
  const Place& place = strongest.place;
  const double few = evidence.n() / 50;
  bool is_in_tail = strongest.name == "bounds"
                        ? static_cast<double>(strongest.violations) < few
                        : strongest.name == "extremes" && strongest.effect->due < few;
  std::optional<Plot> plot;
  if (strongest.name != "extremes" && strongest.name != "bounds" && strongest.effect &&
      (place.low || strongest.name == "tails")) {
    const double most = std::max(strongest.effect->seen, strongest.effect->due);
    const bool is_narrow = strongest.name != "ks" && most < few;
    const bool is_within = place.low && std::isfinite(*place.low) && std::isfinite(*place.high);
    const auto origin = static_cast<double>(evidence.bins().origin());
    if (is_narrow && is_within && !place.parameter)
      plot = plotter.around(*place.low - origin, *place.high - origin);
    is_in_tail = is_narrow;
  }
  if (!plot && is_in_tail) plot = plotter.tail();
  if (!plot) plot = plotter.bulk();
  return plot ? plot : plotter.tail();
}

}  // namespace randassay::stats
