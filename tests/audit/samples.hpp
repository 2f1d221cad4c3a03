// Sound samplers of the common makes, written apart from the library, and ways to read a report.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include <randassay/audit.hpp>

namespace randassay::tests {

using Engine = std::mt19937_64;

// On the grid of the type's precision, in [0,1).
template <class Real>
Real grid_uniform(Engine& engine) {
  constexpr int kBits = std::numeric_limits<Real>::digits;
  return static_cast<Real>(engine() >> (64 - kBits)) / static_cast<Real>(1ULL << kBits);
}

template <class Real>
Real box_muller(Engine& engine) {
  const Real radius = std::sqrt(-2 * std::log(1 - grid_uniform<Real>(engine)));
  return radius * std::cos(2 * std::numbers::pi_v<Real> * grid_uniform<Real>(engine));
}

template <class Real>
Real polar(Engine& engine) {
  return std::normal_distribution<Real>()(engine);
}

// Newton's method on erfc, from a uniform on the type's grid.
template <class Real>
Real inverse_cdf(Engine& engine) {
  const double u = grid_uniform<Real>(engine);
  if (u == 0) return inverse_cdf<Real>(engine);
  const double tail = std::min(u, 1 - u);
  const double t = std::sqrt(-2 * std::log(tail));
  double z = t - (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t);
  for (int i = 0; i < 3; ++i) {
    z += (std::erfc(z / std::numbers::sqrt2) / 2 - tail) * std::exp(z * z / 2) * 2.5066282746310002;
  }
  return static_cast<Real>(u < 0.5 ? -z : z);
}

// Marsaglia and Tsang's method with 128 layers (J. Stat. Softw. 5, 2000).
template <class Real>
Real ziggurat(Engine& engine) {
  constexpr double kTail = 3.442619855899;
  constexpr double kArea = 9.91256303526217e-3;
  const auto height = [](double x) { return std::exp(-x * x / 2); };
  static const std::array<double, 129> widths = [&] {
    std::array<double, 129> x{kArea / height(kTail), kTail};
    for (int i = 2; i < 128; ++i)
      x[i] = std::sqrt(-2 * std::log(kArea / x[i - 1] + height(x[i - 1])));
    return x;
  }();
  for (;;) {
    const std::uint64_t word = engine();
    const int layer = static_cast<int>(word % 128);
    const Real sign = (word & 128) != 0 ? 1 : -1;
    const Real x = grid_uniform<Real>(engine) * static_cast<Real>(widths[layer]);
    if (x < widths[layer + 1]) return sign * x;
    while (layer == 0) {
      const Real beyond = -std::log(1 - grid_uniform<Real>(engine)) / static_cast<Real>(kTail);
      if (-2 * std::log(1 - grid_uniform<Real>(engine)) > beyond * beyond) {
        return sign * (static_cast<Real>(kTail) + beyond);
      }
    }
    const double low = height(widths[layer]);
    if (low + grid_uniform<Real>(engine) * (height(widths[layer + 1]) - low) < height(x))
      return sign * x;
  }
}

template <class Sampler>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a sampler may have a state.
auto draw(std::size_t n, Sampler sampler, std::uint64_t seed = 1) {
  Engine engine(seed);
  std::vector<decltype(sampler(engine))> values(n);
  for (auto& value : values) value = sampler(engine);
  return values;
}

template <class To, class From, class Function>
std::vector<To> mapped(const std::vector<From>& values, Function function) {
  std::vector<To> results(values.size());
  std::ranges::transform(values, results.begin(), [&](From x) { return To(function(x)); });
  return results;
}

template <class To, class From>
std::vector<To> rounded(const std::vector<From>& values) {
  return mapped<To>(values, [](From x) { return x; });
}

inline std::vector<std::string> failed_checks(const Report& report) {
  std::vector<std::string> names;
  for (const Check& check : report.checks) {
    if (check.verdict == Verdict::fail) names.push_back(check.name);
  }
  return names;
}

// Empty if there is none of that name.
inline std::string fact_of(const Report& report, const std::string& name) {
  const auto found = std::ranges::find(report.facts, name, &Fact::name);
  return found == report.facts.end() ? "" : found->value;
}

// The report's checks alone, for comparing runs.
inline std::string checks_of(const Report& report) {
  Report bare;
  bare.checks = report.checks;
  return to_json(bare);
}

}  // namespace randassay::tests
