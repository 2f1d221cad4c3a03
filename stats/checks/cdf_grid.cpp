#include "stats/checks/cdf_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "stats/numerics/tails.hpp"

namespace randassay::stats {
namespace {

constexpr std::size_t kMostPoints = 4096;
constexpr int kSectors = 32;  // Of a turn. An arc is a quarter of them.
constexpr double kChanceOfArc = 0.6;
constexpr int kMostBits = 63;

// A value's place in the CDF.
struct Point {
  bool upper;
  double tail;
  // The probability between it and the next value that the type and the text can hold.
  double step;
  std::uint64_t index;
};

// From the first anchors, sorted by half and by tail.
std::vector<Point> points_of(const Evidence& evidence, std::span<const Anchor> all) {
  std::vector<Anchor> anchors(std::min(all.size(), kMostPoints));
  std::ranges::partial_sort_copy(all, anchors, {}, &Anchor::index, &Anchor::index);
  const BinnedLaw& bins = evidence.bins();
  const Format& format = bins.format();
  std::vector<Point> points;
  for (const Anchor& anchor : anchors) {
    const double x = visit_floating(format.type(), [&]<class T>(T value) {
      std::memcpy(&value, anchor.bytes, sizeof value);
      return static_cast<double>(value);
    });
    if (!std::isfinite(x)) continue;
    const Split at = bins.split(x);
    const double tail = std::min(at.below, at.above);
    const double next =
        x + std::max(format.spacing(std::abs(x)), 2 * evidence.null().allowance().rounding_at(x));
    const double step = mass_between(at, bins.split(next));
    // Where the step is 0, the CDF's own rounding would pose as a grid. A sampler's uniform may be
    // rounded to the type as well.
    if (step > 0 && tail > 0)
      points.push_back(
          {at.above < at.below, tail, std::max(step, format.spacing(tail)), anchor.index});
  }
  std::ranges::sort(points, {}, [](const Point& one) { return std::pair(one.upper, one.tail); });
  return points;
}

struct Phases {
  std::array<int, kSectors> counts{};

  int total() const { return std::reduce(counts.begin(), counts.end()); }
  int fullest_arc() const {
    int most = 0;
    for (int first = 0; first < kSectors; ++first) {
      int sum = 0;
      for (int i = 0; i < kSectors / 4; ++i) sum += counts[(first + i) % kSectors];
      most = std::max(most, sum);
    }
    return most;
  }
};

// For each half of the law, of the points whose step is at most `finest` of the grid's. Only the
// first value in each cell of the grid counts, or a narrow tail would seem to have one phase.
std::array<Phases, 2> phases_of(const std::vector<Point>& points, double grid, double finest) {
  std::array<Phases, 2> halves;
  const Point* chosen = nullptr;
  double cell = 0;
  const auto count_chosen = [&] {
    if (chosen == nullptr) return;
    const auto sector = static_cast<int>((chosen->tail * grid - cell) * kSectors);
    ++halves[chosen->upper ? 1 : 0].counts[chosen->upper ? kSectors - 1 - sector : sector];
  };
  for (const Point& point : points) {
    if (point.step * grid > finest) continue;
    const double own_cell = std::floor(point.tail * grid);
    if (chosen == nullptr || own_cell != cell || point.upper != chosen->upper) {
      count_chosen();
      chosen = &point;
      cell = own_cell;
    } else if (point.index < chosen->index) {
      chosen = &point;
    }
  }
  count_chosen();
  return halves;
}

GridFit fit_of(int bits, const Phases& phases) {
  const int total = phases.total();
  if (total == 0) return {bits, 0, 0};
  return {bits, log_binomial_at_least(phases.fullest_arc(), total, kChanceOfArc),
          total * std::log(kChanceOfArc)};
}

GridFit fit_of(int bits, std::array<Phases, 2> halves, const BinnedLaw& bins) {
  if (bits <= bins.format().fraction_bits()) {
    std::ranges::transform(halves[0].counts, halves[1].counts, halves[0].counts.begin(),
                           std::plus{});
    return fit_of(bits, halves[0]);
  }
  // However many bits a uniform came from, the type puts it on such a grid near 1. So both halves
  // must fit, but for one that ends at a value where the type can show no more.
  GridFit both{bits, -HUGE_VAL, -HUGE_VAL};
  for (const bool upper : {false, true}) {
    const double end = upper ? bins.law().upper_quantile(0) : bins.law().quantile(0);
    const Phases& half = halves[upper ? 1 : 0];
    if (half.total() == 0 && std::isfinite(end) && end != 0) continue;
    const GridFit fit = fit_of(bits, half);
    both = {bits, std::max(both.log_p, fit.log_p), std::max(both.least_log_p, fit.least_log_p)};
  }
  return std::isinf(both.log_p) ? GridFit{bits, 0, 0} : both;
}

}  // namespace

std::vector<GridFit> fit_grids(const Evidence& evidence) {
  const auto anchors = evidence.sketch().kept_anchors();
  if (!anchors) return {};
  const std::vector<Point> points = points_of(evidence, *anchors);
  std::vector<GridFit> fits;
  for (int bits = 1; bits <= kMostBits; ++bits) {
    GridFit best{bits, 0, 0};
    const double power = std::ldexp(1, bits);
    for (const double grid : {power, power - 1}) {
      // The finer points are fewer, and their phases bear a sampler's rounding errors better.
      for (const double finest : {1.0 / 4, 1.0 / 32}) {
        const GridFit fit = fit_of(bits, phases_of(points, grid, finest), evidence.bins());
        best = {bits, std::min(best.log_p, fit.log_p), std::min(best.least_log_p, fit.least_log_p)};
      }
    }
    fits.push_back({bits, log_smallest_of(best.log_p, 4 * kSectors),
                    log_smallest_of(best.least_log_p, 4 * kSectors)});
  }
  return fits;
}

std::optional<int> bits_of_grid(const std::vector<GridFit>& fits) {
  const auto found =
      std::ranges::find_if(fits, [](const GridFit& fit) { return fit.log_p < kLogCertain; });
  return found == fits.end() ? std::nullopt : std::optional(found->bits);
}

std::string resolution_advice(const Evidence& evidence, double log_p, std::optional<int> estimate) {
  if (log_p > std::log(1e-6) || evidence.bins().law().discrete() ||
      evidence.null().allowance().resolution || evidence.null().make() != nullptr) {
    return "";
  }
  const std::optional<int> measured = bits_of_grid(fit_grids(evidence));
  if (!measured && !estimate) return "; if few bits are intended, say how many with --resolution";
  return fmt::format("; if draws of {0} bits are intended, say so with --resolution {0}",
                     measured ? *measured : *estimate);
}

}  // namespace randassay::stats
