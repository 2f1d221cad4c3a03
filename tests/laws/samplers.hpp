// Textbook samplers of the laws that the standard library lacks. None shares code with a Law.
#pragma once

#include <functional>
#include <numbers>

#include "tests/audit/samples.hpp"

namespace randassay::tests {

// Michael, Schucany and Haas, with the root that cancels.
template <class Real>
Real wald_draw(Real mean, Real shape, Engine& engine) {
  const Real z = polar<Real>(engine);
  const Real w = mean * z * z / (2 * shape);
  const Real x = mean * (1 + w - std::sqrt(w * w + 2 * w));
  return grid_uniform<Real>(engine) <= mean / (mean + x) ? x : mean * mean / x;
}

// Best and Fisher.
template <class Real>
Real von_mises_draw(Real mean, Real kappa, Engine& engine) {
  constexpr Real kPi = std::numbers::pi_v<Real>;
  const Real tau = 1 + std::sqrt(1 + 4 * kappa * kappa);
  const Real rho = (tau - std::sqrt(2 * tau)) / (2 * kappa);
  const Real r = (1 + rho * rho) / (2 * rho);
  for (;;) {
    const Real z = std::cos(kPi * grid_uniform<Real>(engine));
    const Real cosine = std::clamp<Real>((1 + r * z) / (r + z), -1, 1);
    const Real c = kappa * (r - cosine);
    if (std::log(c / grid_uniform<Real>(engine)) + 1 < c) continue;
    const Real angle = engine() % 2 == 0 ? std::acos(cosine) : -std::acos(cosine);
    return std::remainder(mean + angle, 2 * kPi);
  }
}

// Devroye's rejection method.
inline double zipf_draw(double exponent, Engine& engine) {
  const double b = std::exp2(exponent - 1);
  for (;;) {
    const double x = std::floor(std::pow(1 - grid_uniform<double>(engine), -1 / (exponent - 1)));
    const double t = std::pow(1 + 1 / x, exponent - 1);
    if (grid_uniform<double>(engine) * x * (t - 1) / (b - 1) <= t / b) return x;
  }
}

inline double hypergeometric_draw(double good, double bad, int draws, Engine& engine) {
  double found = 0;
  for (int i = 0; i < draws; ++i)
    found += grid_uniform<double>(engine) * (good + bad - i) < good - found ? 1 : 0;
  return found;
}

// A sampler, with one of its parameters multiplied by a factor.
struct ScalarCase {
  Distribution distribution;
  std::function<double(double factor, Engine&)> sample;
};

inline const std::vector<ScalarCase>& scalar_cases() {
  const auto exponential = [](Engine& e) { return std::exponential_distribution()(e); };
  static const std::vector<ScalarCase> all = {
      {Logistic(1, 2),
       [=](double k, Engine& e) {
         const double x = exponential(e);
         return 1 + 2 * k * std::log(x / exponential(e));
       }},
      {Pareto(2.5, 3),
       [=](double k, Engine& e) { return 3 * std::exp(exponential(e) / (2.5 * k)); }},
      {F(3, 7), [](double k, Engine& e) { return k * std::fisher_f_distribution(3.0, 7.0)(e); }},
      {InverseGamma(0.5, 2),
       [](double k, Engine& e) { return 2 / std::gamma_distribution(0.5 * k)(e); }},
      {Wald(3, 1), [](double k, Engine& e) { return wald_draw(3.0, k, e); }},
      {VonMises(3, 4), [](double k, Engine& e) { return von_mises_draw(3.0, 4 * k, e); }},
      {Triangular(-1, 2, 3),
       [](double k, Engine& e) {
         const double u = grid_uniform<double>(e);
         const double v = grid_uniform<double>(e);
         return -1 + (3 - 2 * k) * std::min(u, v) + (2 * k + 1) * std::max(u, v);
       }},
      {Hypergeometric(100, 60, 20),
       [](double k, Engine& e) { return hypergeometric_draw(std::round(100 * k), 60, 20, e); }},
      {Zipf(4), [](double k, Engine& e) { return zipf_draw(4 * k, e); }},
      {Pdf("x^2*exp(-x^2/2)", 0),
       [](double k, Engine& e) { return k * std::sqrt(std::chi_squared_distribution(3.0)(e)); }},
  };
  return all;
}

}  // namespace randassay::tests
