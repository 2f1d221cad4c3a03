#include "stats/checks/null.hpp"

#include <algorithm>
#include <cmath>

namespace randassay::stats {
namespace {

// A grid may empty a tail, but makes it at most this many times as likely: the end point of a
// 23-bit uniform on (-1, 1) has four times the probability of what lies beyond it.
constexpr double kTailFactor = 4;

// No approximation reaches a tail this far out, so a tolerance never excuses a wild value.
constexpr double kBeyondTolerance = 1e-30;

}  // namespace

Probability Probability::operator+(const Probability& other) const {
  return {std::min(1.0, least + other.least), std::min(1.0, ideal + other.ideal),
          std::min(1.0, most + other.most)};
}

Limits limits_of(const BinnedLaw& bins, const Allowance& allowance) {
  const Format& format = bins.format();
  const double a = bins.law().quantile(0);
  const double b = bins.law().upper_quantile(0);
  const double width = format.round(format.round(b) - format.round(a));
  // In a frame where `end` is the upper end and `start` the lower.
  const auto limit = [&](double start, double end, bool open) {
    if (std::isinf(format.round(end))) return format.round(end);
    const double printed = allowance.rounding_at(end);
    if (open && printed == 0) return format.value(format.nearest(end) - 1);
    if (bins.law().discrete()) return format.round(end) + printed;
    // An end that the type lacks is rounded, and start + width may round past it.
    const double rounded_out = -format.value(format.at_or_below(-end));
    const double reached = format.round(format.round(start) + width);
    return printed + (std::isfinite(reached) && !allowance.strict ? std::max(rounded_out, reached)
                                                                  : rounded_out);
  };
  const Bounds bounds = allowance.bounds;
  return {0 - limit(-b, -a, bounds == Bounds::open || bounds == Bounds::open_closed),
          limit(a, b, bounds == Bounds::open || bounds == Bounds::closed_open)};
}

Null::Null(const BinnedLaw& bins, const Allowance& allowance)
    : bins_(bins),
      allowance_(allowance),
      roundoff_(bins.format().roundoff()),
      grid_(allowance.strict ? 0 : 2 * (bins.law().discrete() ? 0x1p-24 : roundoff_.work)),
      edges_(bins.size() + 1),
      densities_(bins.size()),
      widths_(bins.size() + 1) {
  for (int bin = 1; bin + 1 < bins.size(); ++bin) {
    densities_[bin] = bins.mass(bin, bin + 1) / (bins.position(bin + 1) - bins.position(bin));
  }
  edges_.front() = {bins.ideal(0), 0, 0};
  edges_.back() = {bins.ideal(bins.size()), 0, 0};
  for (int i = 1; i < bins.size(); ++i) {
    const auto [before, after] = bins.around(bins.first(i));
    const double reach = displacement(before, after) + (after - before) / 2;
    widths_[i] = 2 * reach + (after - before);
    // Over a small part of a bin the CDF is a line, which saves evaluating it twice more.
    const bool inner = !bins.law().discrete() && i > 2 && i < bins.size() - 2;
    if (reach <= 0) {
      edges_[i] = with_grid(bins.ideal(i), 0, 0);
    } else if (inner && 16 * reach < std::min(bins.position(i) - bins.position(i - 1),
                                              bins.position(i + 1) - bins.position(i))) {
      const double slack = reach * std::max(densities_[i - 1], densities_[i]);
      edges_[i] = with_grid(bins.ideal(i), slack, slack);
    } else {
      edges_[i] = edge_below(bins.first(i));
    }
  }
}

// How far outside two neighbouring values an ideal draw may lie, and still come out on the other
// side of the edge between them. For correctly rounded draws that is minus half their spacing.
double Null::displacement(double before, double after) const {
  const double spacing = after - before;
  const double x = std::abs(before) > std::abs(after) ? before : after;
  const double printed = allowance_.rounding_at(x);
  // Whole numbers are exact until the type must round them, and then ties go either way.
  if (bins_.law().discrete()) return spacing <= 1 && printed <= 0.5 ? -spacing / 2 : printed;
  // No double lies half way between two others.
  if (allowance_.strict)
    return bins_.format().type() == Type::f64 ? printed : printed - spacing / 2;
  return spacing + bins_.law().arithmetic_error(x, roundoff_) + roundoff_.underflow + printed;
}

Edge Null::edge_below(std::int64_t ordinal) const {
  const auto [before, after] = bins_.around(ordinal);
  const double moved = displacement(before, after);
  const Split ideal = bins_.split_below(ordinal);
  return with_grid(ideal, std::max(0.0, mass_between(bins_.split(before - moved), ideal)),
                   std::max(0.0, mass_between(ideal, bins_.split(after + moved))));
}

Edge Null::with_grid(const Split& ideal, double fall, double rise) const {
  const auto gain = [&](double tail) {
    return std::min(grid_, (kTailFactor - 1) * tail) +
           (tail > kBeyondTolerance ? allowance_.tolerance : 0);
  };
  return {ideal, std::min(fall + gain(ideal.above + fall), ideal.below),
          std::min(rise + gain(ideal.below + rise), ideal.above)};
}

Probability Null::below(std::int64_t ordinal) const {
  return stats::between(edges_.front(), edge_below(ordinal));
}

Probability Null::from(std::int64_t ordinal) const {
  return stats::between(edge_below(ordinal), edges_.back());
}

Probability Null::at(std::int64_t ordinal) const {
  return stats::between(edge_below(ordinal), edge_below(ordinal + 1));
}

double Null::likeliest_value(int bin) const {
  const double whole = between(bin, bin + 1).most;
  // The outermost bins run on for ever, so their mean density says nothing.
  if (bin < 2 || bin >= bins_.size() - 2) return whole;
  // Nor does it for a table of weights, or where a bin has few values.
  if (!bins_.law().smooth()) return whole;
  const double widest = std::max(widths_[bin], widths_[bin + 1]);
  const double few = bins_.law().discrete() ? 64 : 1;
  if (bins_.position(bin + 1) - bins_.position(bin) <= few * widest) return whole;
  // The density within a bin is taken to stay below twice the mean of it or a neighbour.
  const double densest = 2 * std::max({densities_[bin - 1], densities_[bin], densities_[bin + 1]});
  double most = densest * widest + 2 * grid_;
  for (const BinnedLaw::Atom& atom : bins_.atoms()) {
    if (atom.bin == bin) most = std::max(most, at(atom.ordinal).most);
  }
  return std::min(whole, most);
}

double Null::largest_allowance() const {
  double most = 0;
  for (const Edge& edge : edges_) most = std::max({most, edge.fall, edge.rise});
  return most;
}

double Null::collision() const {
  double sum = 0;
  for (int bin = 0; bin < bins_.size(); ++bin) {
    sum += bins_.mass(bin, bin + 1) * likeliest_value(bin);
  }
  return std::min(1.0, sum);
}

}  // namespace randassay::stats
