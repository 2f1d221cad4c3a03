#include "stats/checks/make.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/laws/laws.hpp"

namespace randassay::stats {
namespace {

// Among the floats that are narrowed, for the edge below an ordinal.
Threshold edge_threshold(const BinnedLaw& bins, std::int64_t ordinal, Narrowing narrowing) {
  const auto [before, after] = bins.around(ordinal);
  if (narrowing == Narrowing::either_neighbour) return {before, after};
  if (narrowing == Narrowing::nearest) {
    const double middle = std::midpoint(before, after);
    return {middle, middle};
  }
  // A whole number that the type holds stays on its own side.
  const double margin = bins.law().discrete() ? 0.5 : 0;
  // Truncation may also stop at the largest value, and never overflow.
  const std::int64_t last = bins.format().last();
  if (ordinal > 0) return {after - margin, ordinal > last ? HUGE_VAL : after - margin};
  return {ordinal <= -last ? -HUGE_VAL : before + margin, before + margin};
}

// From a threshold among narrowed values to one among the floats that they were.
Threshold before_narrowing(const BinnedLaw& bins, Threshold narrowed, Narrowing narrowing) {
  if (narrowing == Narrowing::none) return narrowed;
  const Format& format = bins.format();
  if (std::isfinite(narrowed.low))
    narrowed.low = edge_threshold(bins, -format.at_or_below(-narrowed.low), narrowing).low;
  if (std::isfinite(narrowed.high))
    narrowed.high = edge_threshold(bins, format.at_or_below(narrowed.high) + 1, narrowing).high;
  return narrowed;
}

double odd_power(double x, double exponent) {
  return std::copysign(std::pow(std::abs(x), exponent), x);
}

double apply(Step::Kind kind, double operand, double x) {
  switch (kind) {
    case Step::add:
      return x + operand;
    case Step::multiply:
      return x * operand;
    case Step::power:
      return odd_power(x, operand);
    case Step::exponential:
      return std::exp(x);
    default:
      return x > 0 ? std::log(x) : -HUGE_VAL;
  }
}

double undo(const Operation& operation, double y) {
  switch (operation.kind) {
    case Step::add:
      return y - operation.operand;
    case Step::multiply:
      return y / operation.operand;
    case Step::power:
      return odd_power(y, 1 / operation.operand);
    default:
      return apply(operation.kind == Step::exponential ? Step::logarithm : Step::exponential, 0, y);
  }
}

// How far an operation in float, whose operand is a float too, may miss the result y.
double float_error(const Operation& operation, double y, Roundoff roundoff) {
  if (std::isinf(y)) return 0;
  const double size = std::abs(y);
  const double operand = std::abs(operation.operand);
  // The operand's spread, relative to the least that it may be.
  const double share = operation.spread == 0
                           ? 0
                           : operation.spread / std::max(operand - operation.spread, operand / 2);
  switch (operation.kind) {
    case Step::add:
      return roundoff.work * (size + operand) + operation.spread;
    case Step::multiply:
      return size * (3 * roundoff.work + share);
    case Step::logarithm:
      return 8 * roundoff.work * (1 + size);
    default:
      const double exponent = std::min(std::abs(std::log(size)), 1e3);
      return size * (power_error(exponent, roundoff) + std::expm1(share * exponent));
  }
}

// A step that decreases turns a threshold round.
Threshold in_order(double one, double other) {
  return {std::min(one, other), std::max(one, other)};
}

Threshold before_grid(Threshold gridded, const UniformGrid& grid) {
  const double points = std::ldexp(1, grid.bits);
  if (grid.or_finer) {
    return {gridded.low > 1 ? gridded.low : gridded.low - 1 / points,
            gridded.high < 0 ? gridded.high : gridded.high + 1 / points};
  }
  return {(std::ceil(gridded.low * points - grid.offset) - grid.shift) / points,
          (std::floor(gridded.high * points - grid.offset) + 1 - grid.shift) / points};
}

Threshold before_wrap(Threshold wrapped, const Wrap& wrap) {
  if (wrapped.high <= 0 || wrapped.low > wrap.from) return wrapped;
  return {wrapped.low + (wrapped.low > 0 ? wrap.least : 0), wrapped.high + wrap.most};
}

}  // namespace

bool Make::narrows_early() const {
  return std::ranges::any_of(operations,
                             [](const Operation& each) { return each.input != Narrowing::none; });
}

Threshold Make::standard_threshold(const BinnedLaw& bins, std::int64_t ordinal,
                                   double printed) const {
  const Format& format = bins.format();
  if (avoided != Avoided::none && ordinal <= format.last() && ordinal > -format.last()) {
    if (ordinal == format.nearest(bins.law().upper_quantile(0))) {
      ++ordinal;
    } else if (avoided == Avoided::both_ends &&
               ordinal == format.nearest(bins.law().quantile(0)) + 1) {
      --ordinal;
    }
  }
  Threshold found = edge_threshold(bins, ordinal, printed > 0 ? Narrowing::nearest : last);
  if (printed > 0) {
    // Reading rounds the text to the type. It was printed from the type, or from a float.
    found = before_narrowing(bins, {found.low - printed, found.high + printed}, last);
    found = {found.low - printed, found.high + printed};
  }
  const Roundoff roundoff = format.roundoff();
  for (std::size_t left = operations.size(); left > 0; --left) {
    const Operation& each = operations[left - 1];
    found = in_order(undo(each, found.low - float_error(each, found.low, roundoff)),
                     undo(each, found.high + float_error(each, found.high, roundoff)));
    found = before_narrowing(bins, found, each.input);
  }
  return found;
}

Threshold Make::threshold(const BinnedLaw& bins, std::int64_t ordinal, double printed) const {
  Threshold found = standard_threshold(bins, ordinal, printed);
  if (grid) found = before_grid(found, *grid);
  if (wrap) found = before_wrap(found, *wrap);
  for (const Step& step : exact_steps) {
    found = in_order(apply(step.kind, step.operand(), found.low),
                     apply(step.kind, step.operand(), found.high));
  }
  return found;
}

std::string Make::description(Type type) const {
  const Narrowing first = operations.empty() ? last : operations[0].input;
  const bool narrows_later = operations.size() > 1 &&
                             std::any_of(operations.begin() + 1, operations.end(),
                                         [](auto& each) { return each.input != Narrowing::none; });
  std::vector<std::string> parts;
  if (grid) {
    parts.push_back(grid->or_finer ? fmt::format("a uniform of {} bits or more", grid->bits)
                                   : fmt::format("a uniform of {} bits", grid->bits));
  } else if (first == Narrowing::either_neighbour) {
    parts.push_back(fmt::format("combined from several draws in {}", name_of(type)));
  } else if (narrows_early()) {
    parts.push_back(
        fmt::format("a standard draw in {}", first == Narrowing::none ? "float" : name_of(type)));
  } else {
    parts.push_back(fmt::format("computed in float and {} to {}",
                                last == Narrowing::nearest ? "rounded" : "truncated",
                                name_of(type)));
  }
  if (narrows_early() || (grid && !operations.empty())) {
    parts.push_back(narrows_later ? fmt::format("transformed step by step in {}", name_of(type))
                                  : "transformed with one more rounding");
  }
  if (rounds_operands || rounded_law)
    parts.push_back(fmt::format("with parameters in {}", name_of(type)));
  if (wrap) parts.emplace_back("with the uniform's upper end sent to its lower");
  if (avoided != Avoided::none) parts.emplace_back("kept off the ends of the support");
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace randassay::stats
