// Sound samplers of vectors, by other methods than the library's reference has.
#pragma once

#include <functional>
#include <numeric>

#include <randassay/randassay.hpp>

#include "tests/audit/samples.hpp"

namespace randassay::tests {

using Vector = std::vector<double>;

struct VectorCase {
  // So many draws, one after another.
  Vector draws(std::size_t count, std::uint64_t seed = 1) const {
    Engine engine(seed);
    Vector all;
    for (std::size_t i = 0; i < count; ++i)
      std::ranges::copy(sample(engine), std::back_inserter(all));
    return all;
  }

  Distribution law;
  std::function<Vector(Engine&)> sample;
};

inline Array matrix_of(const Vector& numbers) {
  const auto order = static_cast<std::size_t>(std::lround(std::sqrt(numbers.size())));
  return copy_of(View(numbers).reshaped({order, order}), Memory::host);
}

// The covariance of an autoregression: rho^|i - j|.
inline Array chain_matrix(std::size_t d, double rho) {
  Vector numbers;
  for (std::size_t i = 0; i < d * d; ++i)
    numbers.push_back(std::pow(rho, std::abs(static_cast<int>(i / d) - static_cast<int>(i % d))));
  return matrix_of(numbers);
}

// That autoregression about the mean 1, computed in Real. It is a t if `df` is finite.
template <class Real = double>
VectorCase chain(std::size_t d, double rho, double df = HUGE_VAL) {
  const Vector mean(d, 1);
  return {std::isinf(df) ? MultivariateNormal(mean, chain_matrix(d, rho))
                         : MultivariateT(df, mean, chain_matrix(d, rho)),
          [=](Engine& engine) {
            const auto stretch = static_cast<Real>(
                std::isinf(df) ? 1 : std::sqrt(df / std::chi_squared_distribution(df)(engine)));
            const auto fresh = static_cast<Real>(std::sqrt(1 - rho * rho));
            Vector x;
            for (Real z = polar<Real>(engine); x.size() < d;
                 z = static_cast<Real>(rho) * z + fresh * polar<Real>(engine))
              x.push_back(1 + stretch * z);
            return x;
          }};
}

// By breaking a stick, whose rest cancels as NumPy's does.
inline VectorCase dirichlet_case(const Vector& a) {
  return {Dirichlet(a), [=](Engine& engine) {
            const auto log_gamma = [&](double shape) {
              const double log_power = std::log(1 - grid_uniform<double>(engine)) / shape;
              return std::log(std::gamma_distribution(shape + 1)(engine)) + log_power;
            };
            Vector x;
            double rest = 1;
            for (std::size_t i = 0; i + 1 < a.size(); ++i) {
              const double own = log_gamma(a[i]);
              const double share =
                  1 / (1 + std::exp(log_gamma(std::reduce(a.begin() + i + 1, a.end())) - own));
              x.push_back(rest * share);
              rest *= 1 - share;
            }
            x.push_back(rest);
            return x;
          }};
}

inline VectorCase multinomial_case(int n, const Vector& p) {
  return {Multinomial(n, p), [=](Engine& engine) {
            std::discrete_distribution<std::size_t> trial(p.begin(), p.end());
            Vector counts(p.size());
            for (int i = 0; i < n; ++i) ++counts[trial(engine)];
            return counts;
          }};
}

// Rows of normals, by Gram and Schmidt.
inline Vector orthonormal_rows(std::size_t rows, std::size_t d, Engine& engine) {
  Vector x(rows * d);
  for (double& each : x) each = polar<double>(engine);
  for (double* row = x.data(); row != x.data() + x.size(); row += d) {
    for (const double* above = x.data(); above != row; above += d) {
      const double along = std::inner_product(row, row + d, above, 0.0);
      for (std::size_t i = 0; i < d; ++i) row[i] -= along * above[i];
    }
    const double length = std::sqrt(std::inner_product(row, row + d, row, 0.0));
    for (std::size_t i = 0; i < d; ++i) row[i] /= length;
  }
  return x;
}

inline VectorCase sphere_case(std::size_t d) {
  return {Sphere(d), [=](Engine& engine) { return orthonormal_rows(1, d, engine); }};
}

inline VectorCase orthogonal_case(std::size_t d) {
  return {Orthogonal(d), [=](Engine& engine) { return orthonormal_rows(d, d, engine); }};
}

// Draws again whatever has come before.
template <class Pick>
Vector distinct(std::size_t k, Pick pick, Engine& engine) {
  Vector x;
  while (x.size() < k) {
    if (const auto next = static_cast<double>(pick(engine)); std::ranges::count(x, next) == 0)
      x.push_back(next);
  }
  return x;
}

inline VectorCase subset_case(std::int64_t n, std::size_t k) {
  return {Subset(n, k), [=](Engine& engine) {
            return distinct(k, std::uniform_int_distribution<std::int64_t>(0, n - 1), engine);
          }};
}

inline VectorCase picks_case(const Vector& weights, std::size_t k) {
  return {WithoutReplacement(weights, k), [=](Engine& engine) {
            Vector left = weights;
            Vector x;
            while (x.size() < k) {
              const std::size_t pick =
                  std::discrete_distribution<std::size_t>(left.begin(), left.end())(engine);
              left[pick] = 0;
              x.push_back(static_cast<double>(pick));
            }
            return x;
          }};
}

// Every law, at ordinary parameters and at hard ones. A 16-bit type can hold each.
inline const std::vector<VectorCase>& vector_cases() {
  static const std::vector<VectorCase> all = {chain(1, 0),
                                              chain(3, 0.6),
                                              chain(12, -0.9),
                                              chain(4, 1 - 1e-9),
                                              chain(2, 0.5, 1),
                                              chain(9, 0.5, 6),
                                              dirichlet_case({1, 2, 3}),
                                              dirichlet_case({0.001, 0.02, 0.3, 0.001}),
                                              dirichlet_case(Vector(20, 0.5)),
                                              multinomial_case(1, Vector(7, 1)),
                                              multinomial_case(60, {100, 0, 3, 1e-3, 5}),
                                              sphere_case(2),
                                              sphere_case(11),
                                              orthogonal_case(2),
                                              orthogonal_case(5),
                                              subset_case(5, 3),
                                              subset_case(250, 24),
                                              picks_case({1, 0, 5, 2, 2}, 4),
                                              picks_case({1e-30, 3e-30, 1, 1e30, 2e-30, 7}, 5)};
  return all;
}

}  // namespace randassay::tests
