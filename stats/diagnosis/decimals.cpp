// The cause `resolution`, for values that were rounded to a decimal step or to a few digits.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "stats/diagnosis/retrial.hpp"

namespace randassay::stats {
namespace {

// Distinct values, in order.
class Sample {
 public:
  Sample(std::vector<double> sorted, const Format& format)
      : values_(std::move(sorted)), format_(format) {
    values_.erase(std::ranges::unique(values_).begin(), values_.end());
  }

  // Fewer could fit by chance.
  bool is_enough() const { return values_.size() >= 10; }
  double largest() const { return std::max(-values_.front(), values_.back()); }
  // The very largest may end in zeros by chance.
  double large() const { return std::max(-values_[4], values_[values_.size() - 5]); }

  // The largest decimal of which all are multiples.
  std::optional<double> step() const {
    for (double unit = 1; can_tell(unit); unit /= 10) {
      if (!std::ranges::all_of(values_, [&](double x) { return is_multiple(x, unit); })) continue;
      long long units = 0;
      for (const double x : values_) units = std::gcd(units, std::llround(x / unit));
      return static_cast<double>(units) * unit;
    }
    return std::nullopt;
  }

  // The fewest significant digits that all have.
  std::optional<int> digits() const {
    for (int digits = 1; can_tell(last_place(largest(), digits)); ++digits) {
      const auto fits = [&](double x) { return x == 0 || is_multiple(x, last_place(x, digits)); };
      if (std::ranges::all_of(values_, fits)) return digits;
    }
    return std::nullopt;
  }

  static double last_place(double x, int digits) {
    return std::pow(10, std::floor(std::log10(std::abs(x))) + 1 - digits);
  }

 private:
  // Whether few of the type's values are multiples of that unit.
  bool can_tell(double unit) const { return unit > 32 * format_.spacing(largest()); }
  bool is_multiple(double x, double unit) const {
    return std::abs(std::round(x / unit) * unit - x) <= 4 * format_.spacing(std::abs(x));
  }

  std::vector<double> values_;
  const Format& format_;
};

}  // namespace

// The allowance is a whole step, since the values may have been rounded down.
bool explain_decimals(Retrial& retrial) {
  const Evidence& evidence = retrial.evidence();
  if (evidence.bins().law().discrete()) return false;
  const Sample sample(retrial.sample(), evidence.bins().format());
  // Text has few digits by its nature, and the null allows for them.
  if (!sample.is_enough() || evidence.null().allowance().rounding_at(sample.largest()) > 0)
    return false;
  const std::optional<double> step = sample.step();
  const std::optional<int> digits = sample.digits();
  // A binary fraction is a decimal too, but its cause is too few bits.
  if (step && *step < 1 && std::abs(std::remainder(std::log2(*step), 1)) < 1e-9) return false;
  Hypothesis hypothesis{
      .cause = {.kind = "resolution",
                .text = "",
                .title = "values that have been rounded",
                .origin = "A call of round() usually does this, or values that were printed and "
                          "read back into an array.",
                .advice = "Audit the values before they are rounded, or give the text file itself: "
                          "its digits are allowed for."},
      .symptoms = {"resolution", "low_bits", "collisions"}};
  if (digits && Sample::last_place(sample.large(), *digits) > 2 * step.value_or(0)) {
    hypothesis.cause.text =
        fmt::format("The values have been rounded to {} significant digits.", *digits);
    hypothesis.cause.estimates = {{"digits", static_cast<double>(*digits)}};
    hypothesis.rounding.relative = std::pow(10, 1 - *digits);
  } else if (step) {
    hypothesis.cause.text =
        fmt::format("The values have been rounded to multiples of {:g}.", *step);
    hypothesis.cause.estimates = {{"step", *step}};
    hypothesis.rounding.absolute = *step;
  } else {
    return false;
  }
  retrial.assume(hypothesis);
  return true;
}

}  // namespace randassay::stats
