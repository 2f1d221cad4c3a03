#include "report/scale.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace randassay::reporting {
namespace {

// 1, 2 or 5 times a power of ten.
double round_up(double step) {
  const double power = std::pow(10.0, std::floor(std::log10(step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= step) return factor * power;
  }
  return 10 * power;
}

// 1e-07 becomes 1e-7, and 1e+06 becomes 1e6.
std::string label_of(double value, int digits) {
  std::string label = fmt::format("{:.{}g}", value + 0.0, digits);
  const std::size_t e = label.find('e');
  if (e == std::string::npos) return label;
  return fmt::format("{}e{}", label.substr(0, e), std::stoi(label.substr(e + 1)));
}

}  // namespace

void Scale::include(double value) {
  if (!holds(value)) return;
  low_ = std::min(low_, measure(value));
  high_ = std::max(high_, measure(value));
}

void Scale::settle(double margin) {
  if (low_ > high_) low_ = high_ = 0;
  const double span = high_ - low_;
  const double room = span > 1e-300 ? margin * span : std::max(0.25, std::abs(low_) / 8);
  low_ -= room;
  high_ += room;
}

double Scale::position(double value) const {
  if (!holds(value)) return value > 0 ? 1 : 0;
  return std::clamp((measure(value) - low_) / (high_ - low_), 0.0, 1.0);
}

std::vector<Tick> Scale::ticks(int most) const {
  constexpr double kLargest = std::numeric_limits<double>::max() / 4;
  double low = 4 * std::max(low_, -kLargest);
  double high = 4 * std::min(high_, kLargest);
  const bool by_decades = log_ && std::floor(high) > std::ceil(low);
  if (log_ && !by_decades) {
    low = std::pow(10.0, low);
    high = std::pow(10.0, high);
  }
  const double step = round_up(std::max(high / most - low / most, by_decades ? 1 : 1e-300));
  const double reach = std::max(std::abs(low), std::abs(high)) / step;
  if (!std::isfinite(reach)) return {};
  const int digits = std::clamp(static_cast<int>(std::log10(reach + 1)) + 2, 7, 17);
  std::vector<Tick> ticks;
  for (int i = 0; i <= most; ++i) {
    const double at = (std::ceil(low / step) + i) * step;
    const double value = by_decades ? std::pow(10.0, at) : at;
    if (at <= high && holds(value)) ticks.push_back({position(value), label_of(value, digits)});
  }
  return ticks;
}

Figure::Figure(const Plot& plot) : x(plot.x.log), y(plot.y.log) {
  const auto holds = [&](Point point) { return x.holds(point.x) && y.holds(point.y); };
  for (const Series& each : plot.series) {
    for (const Point point : each.points) {
      if (!holds(point)) continue;
      x.include(point.x);
      y.include(point.y);
    }
  }
  for (const Range& range : plot.band) {
    x.include(range.x);
    y.include(range.low);
    y.include(range.high);
  }
  x.settle(0.02);
  y.settle(0.05);
  for (const Range& range : plot.band) {
    if (!x.holds(range.x) || std::isnan(range.low) || std::isnan(range.high)) continue;
    band.push_back({x.position(range.x), y.position(range.low), y.position(range.high)});
  }
  std::ranges::stable_sort(band, {}, &Range::x);
  for (const Series& each : plot.series) {
    std::vector<Mark>& marks = series.emplace_back();
    for (const Point point : each.points) {
      if (!holds(point)) continue;
      Mark mark{x.position(point.x), y.position(point.y), false};
      const std::optional<Range> range = band_at(mark.x);
      mark.outside = range && each.style != Series::Style::reference &&
                     (mark.y < range->low || mark.y > range->high);
      marks.push_back(mark);
    }
  }
}

std::optional<Range> Figure::band_at(double position) const {
  const auto right = std::ranges::lower_bound(band, position, {}, &Range::x);
  if (right != band.end() && right->x == position) return *right;
  if (right == band.end() || right == band.begin()) return std::nullopt;
  const Range& left = right[-1];
  const double share = (position - left.x) / (right->x - left.x);
  return Range{position, std::lerp(left.low, right->low, share),
               std::lerp(left.high, right->high, share)};
}

}  // namespace randassay::reporting
