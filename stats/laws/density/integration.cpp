#include "stats/laws/density/integration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>

#include "stats/values/format.hpp"

namespace randassay::stats::density {
namespace {

// Distances from an anchor. Between the inner two, an octave has kCellsAnOctave.
constexpr double kNearest = 0x1p-1000;
constexpr double kNearestSearched = 0x1p-32;
constexpr double kFarthestSearched = 0x1p40;
constexpr double kFarthest = 0x1p1000;
constexpr double kCellsAnOctave = 64;
// Beyond this distance or its reciprocal, a 0 may come from a term that left the doubles.
constexpr double kExtreme = 0x1p64;

// Shares of the whole mass.
constexpr double kMostError = 1e-8;
constexpr double kNoise = 1e-13;
constexpr double kNegligible = 1e-30;
constexpr double kNeverRefined = 1e-100;

constexpr double kTailError = 1e-11;
constexpr std::size_t kMostCells = 150'000;

double spacing_at(double x) { return Format(Type::f64).spacing(std::abs(x)); }
bool is_finite(double x) { return std::isfinite(x); }

// A point to name in a refusal. Of many, the plainest is that nearest to 1 in size.
struct Witness {
  void consider(double other_x, double other_value) {
    const auto oddity = [](double at) { return std::abs(std::log(std::abs(at))); };
    if (!x || oddity(other_x) < oddity(*x)) *this = {other_x, other_value};
  }
  [[noreturn]] void refuse() const {
    const char* advice =
        value > 0 ? "; it overflows, or has a singularity at no end or landmark" : "";
    throw ArgumentError(fmt::format("the density is {} at x = {:.9g}{}",
                                    std::isnan(value) ? "NaN" : fmt::format("{:.6g}", value), *x,
                                    advice));
  }

  std::optional<double> x = {};
  double value = 0;
};

Witness not_finite_among(std::span<const Cell> cells) {
  Witness found;
  for (const Cell& cell : cells) {
    for (int j = 0; j < Cell::kNodes; ++j) {
      if (!is_finite(cell.values[j])) found.consider(cell.node(j), cell.values[j]);
    }
  }
  return found;
}

// The cells from an anchor to `limit`, which is infinite or half way to the next anchor.
struct Ray {
  double direction() const { return limit < anchor ? -1 : 1; }
  double length() const { return std::abs(limit - anchor); }
  double inner(const Cell& cell) const { return limit < anchor ? cell.to : cell.from; }
  double outer(const Cell& cell) const { return limit < anchor ? cell.from : cell.to; }

  double anchor;
  double limit;
  std::vector<Cell> cells = {};  // Outward.
};

// A PowerEnd whose power is still to be found.
struct OpenEnd {
  PowerEnd end;
  double step;         // Multiplies the cut's distance to give points on the side that is known.
  Witness not_finite;  // Beyond the cut.
  bool is_extreme;     // Whether the cut lies where formulas break down.
};

class Integrator {
 public:
  Integrator(const DensityAt& density, double lo, double hi)
      : density_(density), lo_(lo), hi_(hi) {}

  // Empty if the density is 0 wherever it looked.
  std::optional<Integral> run(const std::vector<double>& landmarks) && {
    choose_anchors(landmarks);
    for (std::size_t i = 0; i < anchors_.size(); ++i) {
      const double here = anchors_[i];
      if (here > lo_) follow({here, i > 0 ? std::midpoint(anchors_[i - 1], here) : lo_});
      if (here < hi_)
        follow({here, i + 1 < anchors_.size() ? std::midpoint(here, anchors_[i + 1]) : hi_});
    }
    std::ranges::sort(found_.cells, {}, &Cell::from);
    while (refine()) continue;
    if (negative_mass_ > kNoise * found_.total) negative_.refuse();
    if (found_.total == 0) return std::nullopt;
    for (const OpenEnd& open : open_ends_) close(open);
    for (const PowerEnd& end : found_.ends) found_.total += end.mass;
    require_accuracy();
    return std::move(found_);
  }

 private:
  std::vector<double> at(const std::vector<double>& points) const {
    std::vector<double> values(points.size());
    if (!points.empty()) density_(points.data(), points.size(), values.data());
    return values;
  }

  // A landmark is left out if it is next to another, or lies where a formula has broken down.
  void choose_anchors(const std::vector<double>& landmarks) {
    const auto is_free = [&](double x) {
      return x >= lo_ && x <= hi_ && std::abs(x) < kFarthest / 4 &&
             std::ranges::all_of(anchors_, [&](double other) {
               return std::abs(x - other) > std::max(0x1p-36 * std::abs(x), 0x1p20 * kNearest);
             });
    };
    for (const double x : {lo_, hi_, 0.0}) {
      if (is_free(x)) {
        anchors_.push_back(x);
      } else if (x != 0 && is_finite(x)) {
        throw ArgumentError("lo and hi are too close, or too large, to integrate between them");
      }
    }
    searched_ = anchors_;
    for (const double x : landmarks) {
      if (!is_free(x)) continue;
      const double aside = 0x1p-37 * std::abs(x);
      if (std::ranges::any_of(at({x - aside, x + aside}), is_finite)) anchors_.push_back(x);
    }
    std::ranges::sort(anchors_);
  }

  // At an anchor the density may jump or have no value, so the next double stands in for it.
  void evaluate(std::span<Cell> cells) {
    std::vector<double> points;
    for (const Cell& cell : cells) {
      for (int j = 0; j < Cell::kNodes; ++j) {
        const double x = cell.node(j);
        const bool is_anchor =
            (x == cell.from || x == cell.to) && std::ranges::count(anchors_, x) != 0;
        points.push_back(is_anchor ? std::nextafter(x, x == cell.from ? HUGE_VAL : -HUGE_VAL) : x);
      }
    }
    const std::vector<double> values = at(points);
    for (std::size_t i = 0; i < values.size(); ++i) {
      Cell& cell = cells[i / Cell::kNodes];
      const bool is_negative = values[i] < 0 && is_finite(values[i]);
      cell.values[i % Cell::kNodes] = is_negative ? 0 : values[i];
      if (!is_negative) continue;
      negative_.consider(points[i], values[i]);
      negative_mass_ -= static_cast<long double>(values[i]) * (cell.to - cell.from) / Cell::kNodes;
    }
  }

  static void integrate_all(std::span<Cell> cells) {
    if (const Witness witness = not_finite_among(cells); witness.x) witness.refuse();
    for (Cell& cell : cells) cell.integrate();
  }

  // How many cells the octave from that distance has.
  int cells_in_octave(const Ray& ray, double distance, double nearest) const {
    const double x = ray.anchor + ray.direction() * distance;
    double to_searched = HUGE_VAL;
    for (const double other : searched_) to_searched = std::min(to_searched, std::abs(x - other));
    if (to_searched < kNearestSearched || to_searched > kFarthestSearched) return 1;
    const double wanted = std::min(kCellsAnOctave * distance / to_searched, distance / nearest);
    return 1 << std::ilogb(std::clamp(std::ceil(wanted), 1.0, kCellsAnOctave));
  }

  void lay_out(Ray& ray) const {
    const double nearest = std::max(256 * spacing_at(ray.anchor), kNearest);
    const double length = std::min(ray.length(), kFarthest);
    double last = ray.anchor;
    const auto add = [&](double distance) {
      const double x =
          distance < ray.length() ? ray.anchor + ray.direction() * distance : ray.limit;
      if (x != last) ray.cells.push_back({std::min(last, x), std::max(last, x)});
      last = x;
    };
    add(nearest);
    for (int octave = std::ilogb(nearest); std::ldexp(1, octave) < length; ++octave) {
      const double distance = std::ldexp(1, octave);
      const int count = cells_in_octave(ray, distance, nearest);
      for (int j = 1; j <= count; ++j) add(distance + distance / count * j);
    }
  }

  // Takes a ray's cells, but for those at either end where doubles fail.
  void follow(Ray ray) {
    lay_out(ray);
    evaluate(ray.cells);
    const auto distance = [&](double x) { return std::abs(x - ray.anchor); };
    // A cell that peaks between zeros is not one of them.
    const auto is_lost = [&](const Cell& cell, bool is_extreme) {
      if (!std::ranges::all_of(cell.values, is_finite)) return true;
      const double at_edges = std::max(cell.values.front(), cell.values.back());
      return is_extreme && std::ranges::count(cell.values, 0.0) != 0 &&
             std::ranges::max(cell.values) <= 4 * at_edges;
    };
    std::span<Cell> kept = ray.cells;
    const Witness not_finite = not_finite_among(kept);

    std::size_t lost = 0;
    while (lost < kept.size() &&
           is_lost(kept[lost], distance(ray.outer(kept[lost])) < 1 / kExtreme))
      ++lost;
    const auto [first, last] = std::pair(kept[0].values.front(), kept[0].values.back());
    const bool is_singular =
        lost == 0 && (ray.direction() > 0 ? first > 2 * last : last > 2 * first);
    if (is_singular) lost = 1;
    const double step = is_singular ? 2 : 16;
    if (lost != 0 && step * step * distance(ray.outer(kept[lost - 1])) < ray.length() &&
        lost < kept.size()) {
      const double cut = ray.inner(kept[lost]);
      const double scale = std::max(std::abs(ray.anchor), std::min(1.0, ray.length()));
      open_ends_.push_back({{ray.anchor, cut, ray.anchor},
                            step,
                            not_finite_among(kept.first(lost)),
                            distance(cut) <= 0x1p-40 * scale});
      kept = kept.subspan(lost);
    }

    if (std::isinf(ray.limit)) {
      const auto is_far = [&](const Cell& cell) {
        return distance(ray.inner(cell)) >= kExtreme * std::max(1.0, std::abs(ray.anchor));
      };
      std::size_t count = kept.size();
      while (count > 0 && is_lost(kept[count - 1], is_far(kept[count - 1]))) --count;
      if (count == 0 && not_finite.x) not_finite.refuse();
      count = std::max<std::size_t>(count, 1);
      const double cut = ray.outer(kept[count - 1]);
      open_ends_.push_back({{ray.anchor, cut, ray.limit},
                            1. / 16,
                            not_finite_among(kept.subspan(count)),
                            distance(cut) >= kExtreme});
      kept = kept.first(count);
    }
    integrate_all(kept);
    found_.cells.insert(found_.cells.end(), kept.begin(), kept.end());
  }

  // `tail` is the smaller of the masses on the cell's two sides.
  bool needs_cutting(const Cell& cell, long double tail) const {
    if (cell.error <= kTailError * tail || tail + cell.mass < kNeverRefined * found_.total)
      return false;
    const auto [least, most] = std::ranges::minmax(cell.values);
    const double spacing = spacing_at(std::max(-cell.from, cell.to));
    // No more can be had once the error is that of moving x by a few doubles, or of underflow.
    if (cell.error <= 4.0L * spacing * (most - least) || most < 1e-290) return false;
    // A level stretch that no polynomial fits is mostly a formula's own noise.
    return cell.to - cell.from > 4 * spacing &&
           (cell.error > kNoise * found_.total || most > 4 * least);
  }

  // Cuts the cells that need it, the worst first. False if there is none, or no more room.
  bool refine() {
    std::vector<Cell>& cells = found_.cells;
    std::vector<long double> above(cells.size() + 1);
    for (std::size_t i = cells.size(); i-- > 0;) above[i] = above[i + 1] + cells[i].mass;
    found_.total = above[0];
    std::vector<std::size_t> chosen;
    long double below = 0;
    for (std::size_t i = 0; i < cells.size(); below += cells[i++].mass) {
      if (needs_cutting(cells[i], std::min(below, above[i + 1]))) chosen.push_back(i);
    }
    const std::size_t room = (kMostCells - std::min(kMostCells, cells.size())) / Cell::kNodes / 4;
    if (chosen.empty() || room < 16) return false;
    std::ranges::sort(chosen, std::greater(), [&](std::size_t i) { return cells[i].error; });
    chosen.resize(std::min(chosen.size(), room));
    std::ranges::sort(chosen);

    std::vector<Cell> parts;
    for (const std::size_t i : chosen) {
      for (int j = 1; j < Cell::kNodes; ++j) {
        const Cell part{cells[i].node(j - 1), cells[i].node(j)};
        if (part.from < part.to) parts.push_back(part);
      }
      cells[i].to = cells[i].from;
    }
    evaluate(parts);
    integrate_all(parts);
    std::erase_if(cells, [](const Cell& cell) { return cell.from == cell.to; });
    std::ranges::inplace_merge(cells, cells.insert(cells.end(), parts.begin(), parts.end()), {},
                               &Cell::from);
    return true;
  }

  // Finds the power from the cut and one point more. A third shows how well it holds.
  void close(const OpenEnd& open) {
    PowerEnd end = open.end;
    const double offset = end.cut - end.anchor;
    const std::vector<double> values =
        at({end.cut, end.anchor + offset * open.step, end.anchor + offset * open.step * open.step});
    const long double weight = std::abs(offset) * static_cast<long double>(values[0]);
    const double span = std::abs(std::log(open.step));
    const double power = std::log(values[1] / values[0] * open.step) / span;
    const double other_power = std::log(values[2] / values[1] * open.step) / span;
    if (weight <= kNegligible * found_.total) {
      end.power = power > 1 && is_finite(power) ? power : 1;
    } else if (open.not_finite.x && !open.is_extreme) {
      open.not_finite.refuse();
    } else if (!(power > 1e-9)) {
      throw ArgumentError(
          fmt::format("the density has no finite integral towards x = {:.9g}", end.end));
    } else {
      end.power = power;
      // The power is relied on for 1 / power in the logarithm of the distance.
      const long double drift = std::abs(1 / power - 1 / other_power) * weight;
      count_error(std::isnan(drift) ? weight / power : drift * std::max(1.0, 1 / (power * span)),
                  end.end);
    }
    end.mass = std::max(0.0L, weight) / end.power;
    found_.ends.push_back(end);
  }

  void count_error(long double error, double x) {
    squared_error_ += error * error;
    if (error > worst_error_) std::tie(worst_error_, worst_x_) = std::pair(error, x);
  }

  // The errors of different cells are independent, and so add as squares.
  void require_accuracy() {
    for (const Cell& cell : found_.cells) count_error(cell.error, cell.from);
    if (std::sqrt(squared_error_) <= kMostError * found_.total) return;
    throw ArgumentError(fmt::format(
        "the density is too irregular near x = {:.9g}, or falls too slowly there, to be integrated "
        "to 1e-8",
        worst_x_));
  }

  const DensityAt& density_;
  double lo_;
  double hi_;
  std::vector<double> anchors_;
  std::vector<double>
      searched_;  // The anchors whose distance sets the width of the search's cells.
  std::vector<OpenEnd> open_ends_;
  Integral found_;
  // A value below 0 counts as 0, which is forgiven where it is only a rounding error.
  Witness negative_;
  long double negative_mass_ = 0;
  long double squared_error_ = 0;
  long double worst_error_ = 0;
  double worst_x_ = 0;
};

// Where the density turns positive, on a grid that is 50 times as fine as that of the cells.
std::vector<double> search_closely(const DensityAt& density, double lo, double hi) {
  constexpr int kPointsAnOctave = 1 << 15;
  constexpr std::size_t kMostFound = 64;
  std::vector<double> found;
  for (int octave = std::ilogb(kNearestSearched); octave < std::ilogb(kFarthestSearched);
       ++octave) {
    std::vector<double> points;
    for (const auto& [start, sign] : {std::pair(std::max(lo, 0.0), 1), {std::min(hi, 0.0), -1}}) {
      for (int j = 0; j < kPointsAnOctave; ++j) {
        const double x = start + std::ldexp(sign * (kPointsAnOctave + j), octave) / kPointsAnOctave;
        if (x > lo && x < hi) points.push_back(x);
      }
    }
    std::vector<double> values(points.size());
    if (!points.empty()) density(points.data(), points.size(), values.data());
    for (std::size_t i = 0; i < values.size() && found.size() < kMostFound; ++i) {
      if (values[i] > 0 && (i == 0 || !(values[i - 1] > 0))) found.push_back(points[i]);
    }
  }
  return found;
}

}  // namespace

Integral integrate(const DensityAt& density, double lo, double hi,
                   const std::vector<double>& landmarks) {
  if (!(lo < hi)) throw ArgumentError("lo must be below hi");
  std::optional<Integral> found = Integrator(density, lo, hi).run(landmarks);
  if (!found) found = Integrator(density, lo, hi).run(search_closely(density, lo, hi));
  if (!found) {
    throw ArgumentError(
        "the density is 0 wherever it was tried; set lo and hi closer around its mass");
  }
  return std::move(*found);
}

}  // namespace randassay::stats::density
