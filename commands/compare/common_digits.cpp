#include "commands/compare/common_digits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <randassay/edf.hpp>

#include "stats/values/promoted.hpp"

namespace randassay::commands {
namespace {

// A power of ten, from half a unit in the last place.
double step_of(double rounding) {
  return rounding == 0 ? 0 : std::pow(10, std::round(std::log10(2 * rounding)));
}

}  // namespace

CommonDigits::CommonDigits(Rounding a, Rounding b, const std::array<KeptSource, 2>& sources)
    : coarser_{std::max(a.absolute, b.absolute), std::max(a.relative, b.relative)} {
  const bool is_same_grid =
      a.relative == b.relative && (a.absolute == b.absolute || a.relative != 0);
  if (is_same_grid) return;
  const int coarse = std::pair(a.relative, a.absolute) > std::pair(b.relative, b.absolute) ? 0 : 1;
  const Array pilot = sources[coarse].pilot();
  if (stats::first_nan(pilot) < pilot.view().size()) return;
  const Edf edf(pilot);
  const double low = edf.quantile(0.25);
  const double high = edf.quantile(0.75);
  // The grid must be coarse enough to make ties, and fine enough to be a rounding: values of 0.0
  // and 1.0 alone are no rounded uniforms.
  const double steps = (high - low) / step_at(std::max(-low, high));
  is_needed_ = steps > 1.5 && steps < static_cast<double>(sources[coarse].kept().size());
}

double CommonDigits::step_at(double x) const {
  const double magnitude = std::abs(x);
  const double decade =
      coarser_.relative > 0 && magnitude > 0 ? std::pow(10, std::floor(std::log10(magnitude))) : 0;
  return std::max(step_of(coarser_.absolute), step_of(coarser_.relative) * decade);
}

Array CommonDigits::round(View values, std::uint64_t first) const {
  if (!is_needed_) return Array(values);
  Array rounded(Type::f64, {values.size()});
  auto* out = static_cast<double*>(rounded.writable());
  stats::convert(on_host(values).view(), Type::f64, out);
  const double fixed_step = coarser_.relative > 0 ? 0 : step_at(0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(out[i]) || out[i] == 0) continue;
    const double step = fixed_step != 0 ? fixed_step : step_at(out[i]);
    // Finer text can lie just half way, and must then go each way equally often.
    const double nudge = (first + i) * 0x9E3779B97F4A7C15U >> 63 != 0 ? 1e-6 : -1e-6;
    const double steps = std::round(out[i] / step + nudge);
    // Ten steps of one decade must give the very double that one step of the next does.
    out[i] = step < 1 ? steps / std::round(1 / step) : steps * step;
  }
  return rounded;
}

void CommonDigits::describe(Report& report) const {
  if (!is_needed_) return;
  report.notes.push_back(
      coarser_.relative > 0
          ? fmt::format("Both were rounded to the {:.0f} significant digits of the text.",
                        1 - std::log10(step_of(coarser_.relative)))
          : fmt::format("Both were rounded to the text's steps of {:g}.", step_at(0)));
}

}  // namespace randassay::commands
