// Faults of each kind that a diagnosis names, and some of no such kind, at any size.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include <randassay/audit.hpp>

namespace randassay::tests {

using Values = std::vector<double>;

// The draws of one seed.
class Drawer {
 public:
  Drawer(std::uint64_t seed, std::size_t n) : seed_(seed), n_(n) {}

  std::size_t n() const { return n_; }

  Values uniforms(std::uint64_t stream = 0) const {
    std::mt19937_64 engine(seed_ * 16 + stream);
    Values all(n_);
    for (double& u : all) u = (static_cast<double>(engine() >> 12) + 0.5) * 0x1p-52;
    return all;
  }

  Values normals(std::uint64_t stream = 0) const { return inverted(Normal(), uniforms(stream)); }

  static Values inverted(const Distribution& distribution, Values uniforms) {
    const Law& law = distribution.law();
    const double first = law.quantile(1e-13);
    const double count = law.upper_quantile(1e-13) - first + 1;
    Values table(law.discrete() && count < 1e5 ? static_cast<std::size_t>(count) : 0);
    for (std::size_t k = 0; k < table.size(); ++k) table[k] = law.cdf(first + k);
    for (double& u : uniforms) {
      u = table.empty()
              ? law.quantile(u)
              : first + (std::lower_bound(table.begin(), table.end() - 1, u) - table.begin());
    }
    return uniforms;
  }

  // The law's values that have these normal scores.
  static Values with_scores(const Distribution& law, Values scores) {
    for (double& z : scores)
      z = std::clamp(std::erfc(-z / std::numbers::sqrt2) / 2, 1e-13, 1 - 1e-13);
    return inverted(law, std::move(scores));
  }

  Values of(const Distribution& law) const {
    if (!law.is(find_family("gamma"))) return inverted(law, uniforms());
    std::mt19937_64 engine(seed_);
    std::gamma_distribution<double> gamma(law.parameters()[0], law.parameters()[1]);
    Values all(n_);
    for (double& x : all) x = gamma(engine);
    return all;
  }

 private:
  std::uint64_t seed_;
  std::size_t n_;
};

struct Planted {
  Values values;
  // What the diagnosis must estimate, under this name. Empty for nothing.
  std::string estimate = {};
  double truth = 0;
};

struct Fault {
  std::string name;
  std::string kind;
  std::vector<std::string> laws;
  // The sizes that plant() takes.
  double least;
  double most;
  std::function<Planted(const Drawer&, const Distribution&, double size)> plant;
};

inline double spread_of(const Distribution& law) {
  return law.law().upper_quantile(0.25) - law.law().quantile(0.25);
}

template <class Change>
Values changed(Values values, Change change) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = change(values[i], i);
  return values;
}

inline Fault wrong_parameter(std::string name, std::size_t index, double direction, double most,
                             std::vector<std::string> laws) {
  return {std::move(name),
          "parameter",
          std::move(laws),
          2e-3,
          most,
          [=](const Drawer& draw, const Distribution& law, double size) {
            const double stated = law.parameters()[index];
            const double value = stated == 0 ? size : stated * std::pow(1 + size, direction);
            return Planted{draw.of(law.with_parameter(index, value)), law.parameter_names()[index],
                           value};
          }};
}

inline std::vector<Fault> faults_of_the_law() {
  using D = const Distribution&;
  const std::vector<std::string> mixed = {"normal", "uniform", "exponential", "lognormal",
                                          "poisson(5)"};
  return {
      wrong_parameter("FirstParameterHigh", 0, 1, 30,
                      {"normal", "exponential(2)", "gamma(3,2)", "weibull(1.5,2)", "cauchy(1,2)",
                       "lognormal", "poisson(5)", "poisson(300)", "bernoulli(0.02)", "pareto(3)"}),
      wrong_parameter("SecondParameterLow", 1, -1, 30,
                      {"normal(5,2)", "uniform(0,3)", "gamma(3,2)", "laplace", "logistic(1,2)",
                       "gumbel", "binomial(20,0.3)", "negative_binomial(4,0.6)"}),
      {"Shift",
       "shift",
       {"exponential", "gamma(3,2)", "lognormal", "weibull(1.5,2)", "uniform"},
       2e-4,
       100,
       [](const Drawer& draw, D law, double size) {
         const double shift = size * spread_of(law);
         return Planted{changed(draw.of(law), [&](double x, std::size_t) { return x + shift; }),
                        "shift", shift};
       }},
      {"WholeShift",
       "shift",
       {"geometric(0.2)", "poisson(5)", "uniform_int(0,5)", "binomial(20,0.3)"},
       0.5,
       8,
       [](const Drawer& draw, D law, double size) {
         const double shift = std::ceil(size);
         return Planted{changed(draw.of(law), [&](double x, std::size_t) { return x + shift; }),
                        "shift", shift};
       }},
      {"Modulo",
       "modulo",
       {"uniform_int(0,999)", "uniform_int(10,109)", "uniform_int(0,2999999999)"},
       1.0 / 256,
       1,
       [](const Drawer& draw, D law, double size) {
         const double first = law.parameters()[0];
         const double range = law.parameters()[1] - first + 1;
         const double bits = std::ceil(std::log2(range / size));
         return Planted{changed(draw.uniforms(),
                                [&](double u, std::size_t) {
                                  return first + std::fmod(std::floor(u * std::exp2(bits)), range);
                                }),
                        "bits", bits};
       }},
      {"RoundedNormal",
       "normal_approximation",
       {"poisson(12)", "poisson(40)", "binomial(200,0.1)", "gamma(60,1)"},
       1,
       1,
       [](const Drawer& draw, D law, double) {
         return Planted{changed(draw.normals(), [&](double z, std::size_t) {
           const double x = law.law().mean() + std::sqrt(law.law().variance()) * z;
           return law.is_discrete() ? std::max(0.0, std::round(x)) : x;
         })};
       }},
      {"FewBits",
       "resolution",
       {"normal", "uniform", "exponential", "lognormal", "cauchy"},
       0x1p-20,
       0x1p-3,
       [](const Drawer& draw, D law, double size) {
         const double bits = std::round(-2 * std::log2(size));
         return Planted{
             Drawer::inverted(law, changed(draw.uniforms(),
                                           [&](double u, std::size_t) {
                                             return (std::floor(u * std::exp2(bits)) + 0.5) /
                                                    std::exp2(bits);
                                           })),
             "bits", bits};
       }},
      {"Decimals",
       "resolution",
       {"normal", "uniform", "exponential", "lognormal", "cauchy"},
       1e-8,
       0.01,
       [](const Drawer& draw, D law, double size) {
         const double decimals = std::round(-std::log10(size));
         const double scale = std::pow(10, decimals);
         return Planted{
             changed(draw.of(law),
                     [&](double x, std::size_t) { return std::round(x * scale) / scale; }),
             "step", 1 / scale};
       }},
      {"Digits",
       "resolution",
       {"normal", "uniform", "exponential", "lognormal", "cauchy"},
       1e-8,
       0.01,
       [](const Drawer& draw, D law, double size) {
         const auto digits = static_cast<int>(std::lround(-std::log10(size)));
         const auto printed = [&](double x, std::size_t) {
           return std::stod(fmt::format("{:.{}g}", x, digits));
         };
         return Planted{changed(draw.of(law), printed), "digits", static_cast<double>(digits)};
       }},
      {"CutTail",
       "cut_tail",
       {"normal", "exponential", "lognormal", "cauchy", "laplace", "poisson(300)"},
       1e-4,
       0.1,
       [](const Drawer& draw, D law, double size) {
         const double kept = law.law().cdf(law.law().upper_quantile(size));
         return Planted{
             Drawer::inverted(
                 law, changed(draw.uniforms(), [&](double u, std::size_t) { return u * kept; })),
             "upper tail lost", 1 - kept};
       }},
      {"Clamp",
       "cut_tail",
       {"normal", "lognormal", "logistic", "poisson(300)"},
       1e-4,
       0.1,
       [](const Drawer& draw, D law, double size) {
         const double end = law.law().quantile(size);
         return Planted{
             changed(draw.of(law), [&](double x, std::size_t) { return std::max(x, end); })};
       }},
      {"PointMass", "point_mass", mixed, 1e-4, 0.2,
       [](const Drawer& draw, D law, double size) {
         const Values u = draw.uniforms(1);
         const double value = law.law().quantile(0.31);
         return Planted{changed(draw.of(law),
                                [&](double x, std::size_t i) { return u[i] < size ? value : x; }),
                        "share", size};
       }},
      {"Impossible", "impossible_value", mixed, 2e-5, 4e-3,
       [](const Drawer& draw, D law, double size) {
         const Values u = draw.uniforms(1);
         return Planted{changed(draw.of(law), [&](double x, std::size_t i) {
           return u[i] < size ? -50 - u[i] / size : x;
         })};
       }},
      {"Nan",
       "impossible_value",
       {"normal", "poisson(5)"},
       2e-5,
       0.2,
       [](const Drawer& draw, D law, double size) {
         const Values u = draw.uniforms(1);
         return Planted{
             changed(draw.of(law), [&](double x, std::size_t i) { return u[i] < size ? NAN : x; })};
       }},
      {"Unwritten", "unwritten", mixed, 2e-4, 0.5,
       [](const Drawer& draw, D law, double size) {
         return Planted{changed(draw.of(law), [&](double x, std::size_t i) {
           return i - 1003 < size * draw.n() ? 0 : x;
         })};
       }},
  };
}

inline std::vector<Fault> faults_of_the_order() {
  using D = const Distribution&;
  const std::vector<std::string> mixed = {"normal", "uniform", "lognormal", "poisson(5)",
                                          "bernoulli(0.7)"};
  const auto leaning = [](std::size_t lag) {
    return [lag](const Drawer& draw, D law, double r) {
      Values z = draw.normals();
      for (std::size_t i = lag; i < z.size(); ++i)
        z[i] = r * z[i - lag] + std::sqrt(1 - r * r) * z[i];
      const bool is_linear = law.is(find_family("normal"));
      return Planted{Drawer::with_scores(law, z), is_linear ? "correlation" : "", r};
    };
  };
  const auto off = [](auto is_in_part) {
    return [is_in_part](const Drawer& draw, D law, double size) {
      return Planted{Drawer::with_scores(law, changed(draw.normals(), [&](double z, std::size_t i) {
                                           return is_in_part(i) ? z + size : z;
                                         }))};
    };
  };
  return {
      {"Block",
       "repeat",
       {"normal", "uniform", "lognormal"},
       1e-3,
       0.45,
       [](const Drawer& draw, D law, double size) {
         Values x = draw.of(law);
         std::copy_n(x.begin() + 17, static_cast<std::size_t>(size * x.size()),
                     x.begin() + x.size() / 2);
         return Planted{x, "distance", x.size() / 2.0 - 17};
       }},
      {"Period", "repeat", mixed, 2, 64,
       [](const Drawer& draw, D law, double size) {
         Values x = draw.of(law);
         const auto period = static_cast<std::size_t>(x.size() / size);
         for (std::size_t i = period; i < x.size(); ++i) x[i] = x[i - period];
         return Planted{x};
       }},
      {"Shuffled",
       "repeat",
       {"normal", "uniform", "lognormal"},
       2,
       16,
       [](const Drawer& draw, D law, double size) {
         Values x = draw.of(law);
         const auto drawn = static_cast<std::size_t>(x.size() / std::round(size));
         for (std::size_t i = drawn; i < x.size(); ++i) x[i] = x[i - drawn];
         std::ranges::shuffle(x, std::mt19937_64(drawn));
         return Planted{x, "copies", std::round(size)};
       }},
      {"NearLag", "correlation", mixed, 0.01, 0.8, leaning(1)},
      {"FarLag", "correlation", mixed, 0.01, 0.8, leaning(5003)},
      {"Lane", "position", mixed, 0.05, 3, off([](std::size_t i) { return i % 48 == 7; })},
      {"Stretch", "position", mixed, 0.05, 3, off([](std::size_t i) { return i - 20000 < 3000; })},
  };
}

inline std::vector<Fault> faults_of_no_kind() {
  using D = const Distribution&;
  const auto warped = [](auto warp) {
    return [warp](const Drawer& draw, D law, double size) {
      return Planted{Drawer::with_scores(
          law, changed(draw.normals(), [&](double z, std::size_t) { return warp(z, size); }))};
    };
  };
  const std::vector<std::string> laws = {"normal", "exponential", "lognormal", "uniform",
                                         "poisson(30)"};
  return {
      {"Skew",
       "unexplained",
       {"normal", "uniform", "logistic"},
       2e-3,
       0.15,
       warped([](double z, double size) { return z + size * (z * z - 1); })},
      {"HeavyTails",
       "unexplained",
       {"normal", "lognormal", "poisson(30)"},
       1e-3,
       0.1,
       warped([](double z, double size) { return z + size * z * (z * z - 3); })},
      {"Ripple", "unexplained", laws, 2e-3, 0.15,
       warped([](double z, double size) { return z + size * std::sin(5 * z); })},
      {"Dent", "unexplained", laws, 0.02, 1,
       [](const Drawer& draw, D law, double size) {
         const Values chance = draw.uniforms(1);
         const Values again = draw.uniforms(2);
         return Planted{
             Drawer::inverted(law, changed(draw.uniforms(), [&](double u, std::size_t i) {
                                return u > 0.6 && u < 0.8 && chance[i] < size ? again[i] : u;
                              }))};
       }},
  };
}

}  // namespace randassay::tests
