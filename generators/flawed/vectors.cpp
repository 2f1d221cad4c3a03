// A sound sampler for each law of vectors, and controls that repeat mistakes which such samplers
// have really made.
#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_set>

#include "generators/flawed/draw.hpp"
#include "stats/vectors/model.hpp"
#include "stats/vectors/whitening.hpp"

namespace randassay::generators::flawed {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// As many variates as one draw needs.
class Variates {
 public:
  explicit Variates(const Draw& draw) : draw_(draw) {}

  double uniform() { return draw_.uniform(used_++); }
  double below(double bound) {
    return static_cast<double>(draw_.word(used_++) % static_cast<std::uint64_t>(bound));
  }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  VectorXd normals(Index count) {
    VectorXd all(count);
    for (double& each : all) each = normal();
    return all;
  }

  // The logarithm of a gamma, by the method of Marsaglia and Tsang (ACM TOMS 26, 2000).
  double log_gamma(double shape) {
    if (shape < 1) {
      const double log_power = std::log(uniform()) / shape;
      return log_power + log_gamma(shape + 1);
    }
    const double d = shape - 1.0 / 3;
    for (;;) {
      const double z = normal();
      const double log_cube = 3 * std::log1p(z / std::sqrt(9 * d));
      if (std::log(uniform()) < z * z / 2 + d * (log_cube - std::expm1(log_cube)))
        return std::log(d) + log_cube;
    }
  }

  // The median of the trials' uniforms is a beta, and settles half of them at once (Devroye, 1986).
  double binomial(double trials, double chance) {
    double successes = 0;
    while (trials > 16) {
      const double rank = std::floor(trials / 2);
      const double log_below = log_gamma(rank);
      const double median = 1 / (1 + std::exp(log_gamma(trials + 1 - rank) - log_below));
      const bool succeed = median < chance;
      successes += succeed ? rank : 0;
      trials = succeed ? trials - rank : rank - 1;
      chance = succeed ? (chance - median) / (1 - median) : chance / median;
    }
    for (int i = 0; i < trials; ++i) successes += uniform() < chance ? 1 : 0;
    return successes;
  }

 private:
  const Draw& draw_;
  std::uint64_t used_ = 0;
};

std::vector<double> vector_of(const Distribution& law, std::size_t argument, std::size_t axes = 1) {
  return stats::shared_numbers(law.arguments()[argument], axes);
}

Eigen::Map<VectorXd> as_vector(std::span<double> out) { return {out.data(), std::ssize(out)}; }

enum class Ellipse : std::uint8_t { sound, transposed, chi_square_for_each };

template <Ellipse kKind>
VectorSampler elliptical(const Distribution& law) {
  const bool is_student = law.arguments().size() == 3;
  const double df = law.parameters()[0];
  std::vector<double> mean = vector_of(law, is_student ? 1 : 0);
  const auto size = std::ssize(mean);
  MatrixXd matrix = MatrixXd::Map(vector_of(law, is_student ? 2 : 1, 2).data(), size, size);
  Eigen::LLT<MatrixXd> cholesky(matrix);
  MatrixXd factor = cholesky.matrixL();
  if (cholesky.info() != Eigen::Success) factor = stats::PivotedFactor(matrix).factor;
  if (kKind == Ellipse::transposed) factor.transposeInPlace();
  return [=, mean = VectorXd(as_vector(mean))](const Draw& draw, std::span<double> out) {
    Variates random(draw);
    const auto stretch = [&] {
      return is_student ? std::sqrt(df / 2) * std::exp(-random.log_gamma(df / 2) / 2) : 1;
    };
    VectorXd x = factor * random.normals(size);
    const double shared = stretch();
    for (double& each : x) each *= kKind == Ellipse::chi_square_for_each ? stretch() : shared;
    as_vector(out) = mean + x;
  };
}

VectorSampler dirichlet(const Distribution& law) {
  return [a = vector_of(law, 0)](const Draw& draw, std::span<double> out) {
    Variates random(draw);
    for (std::size_t i = 0; i < a.size(); ++i) out[i] = random.log_gamma(a[i]);
    const double largest = std::ranges::max(out);
    for (double& each : out) each = std::exp(each - largest);
    as_vector(out) /= as_vector(out).sum();
  };
}

VectorSampler multinomial(const Distribution& law) {
  const std::vector<double> p = vector_of(law, 1);
  return [n = law.parameters()[0], p, from = stats::suffix_sums(p)](const Draw& draw,
                                                                    std::span<double> out) {
    Variates random(draw);
    double left = n;
    for (std::size_t i = 0; i < p.size(); left -= out[i++])
      out[i] = from[i + 1] == 0 ? left : random.binomial(left, p[i] / from[i]);
  };
}

template <bool kFromCube>
VectorSampler sphere(const Distribution& /*law*/) {
  return [](const Draw& draw, std::span<double> out) {
    Variates random(draw);
    for (double& each : out) each = kFromCube ? 2 * random.uniform() - 1 : random.normal();
    as_vector(out).normalize();
  };
}

// The Q of a matrix of normals, as a product of Householder's reflections (Stewart, 1980). Haar's
// measure needs each column's sign set by R's diagonal, which LAPACK leaves as it falls.
template <bool kWithSigns>
VectorSampler orthogonal(const Distribution& law) {
  return
      [order = static_cast<Index>(law.draw_shape()[0])](const Draw& draw, std::span<double> out) {
        Variates random(draw);
        Eigen::Map<Eigen::Matrix<double, -1, -1, Eigen::RowMajor>> q(out.data(), order, order);
        q.setIdentity();
        for (Index size = 1; size <= order; ++size) {
          VectorXd mirror = random.normals(size);
          const double diagonal = -std::copysign(mirror.norm(), mirror[0]);
          mirror[0] -= diagonal;
          mirror.normalize();
          auto corner = q.bottomRightCorner(size, size);
          for (Index column = 0; column < size; ++column)
            corner.col(column) -= 2 * mirror.dot(corner.col(column)) * mirror;
          if (kWithSigns && diagonal < 0) corner.col(0) *= -1;
        }
      };
}

// Floyd's method.
VectorSampler subset(const Distribution& law) {
  return [n = law.parameters()[0], first = law.parameters()[2]](const Draw& draw,
                                                                std::span<double> out) {
    Variates random(draw);
    std::unordered_set<double> taken;
    double last = n - static_cast<double>(out.size());
    for (double& each : out) {
      const double pick = random.below(last + 1);
      each = taken.contains(pick) ? last : pick;
      taken.insert(each);
      each += first;
      ++last;
    }
  };
}

// Item i, from 0, must enter with the chance k / (i + 1).
VectorSampler reservoir(const Distribution& law) {
  const auto n = static_cast<std::uint64_t>(law.parameters()[0]);
  if (n > 1 << 20)
    throw ArgumentError("this reservoir reads all n items, which may be 2^20 at most");
  return [n, first = law.parameters()[2]](const Draw& draw, std::span<double> out) {
    std::iota(out.begin(), out.end(), first);
    for (std::uint64_t i = out.size(); i < n; ++i) {
      if (const std::uint64_t slot = draw.word(i) % i; slot < out.size())
        out[slot] = first + static_cast<double>(i);
    }
  };
}

// The classes ring in the order of exponential clocks, whose rates are their weights.
VectorSampler without_replacement(const Distribution& law) {
  return [weights = vector_of(law, 0), first = law.parameters()[2]](const Draw& draw,
                                                                    std::span<double> out) {
    std::vector<std::pair<double, std::size_t>> times(weights.size());
    for (std::size_t i = 0; i < times.size(); ++i)
      times[i] = {-std::log(draw.uniform(i)) / weights[i], i};
    std::ranges::partial_sort(times, times.begin() + std::ssize(out));
    for (std::size_t i = 0; i < out.size(); ++i)
      out[i] = first + static_cast<double>(times[i].second);
  };
}

}  // namespace

VectorSampler sound_vectors(const Distribution& law) {
  static const std::map<std::string, VectorSampler (*)(const Distribution&)> by_family = {
      {"multivariate_normal", elliptical<Ellipse::sound>},
      {"multivariate_t", elliptical<Ellipse::sound>},
      {"dirichlet", dirichlet},
      {"multinomial", multinomial},
      {"sphere", sphere<false>},
      {"orthogonal", orthogonal<true>},
      {"subset", subset},
      {"without_replacement", without_replacement}};
  const auto found = by_family.find(law.name());
  return found == by_family.end() || law.has_law() ? nullptr : found->second(law);
}

std::vector<Control> vector_controls() {
  const auto control = [](std::string_view name, std::string_view summary, std::string_view example,
                          VectorSampler (*prepare)(const Distribution&)) {
    return Control{.name = name,
                   .summary = summary,
                   .example = example,
                   .sample = nullptr,
                   .prepare = prepare};
  };
  return {
      control("transposed_factor", "the Cholesky factor is transposed",
              "multivariate_normal([0,0],[[1,0.5],[0.5,1]])", elliptical<Ellipse::transposed>),
      control("chi_square_for_each", "each coordinate has a chi-square of its own",
              "multivariate_t(5,[0,0],[[1,0],[0,1]])", elliptical<Ellipse::chi_square_for_each>),
      control("qr_without_signs", "the Q of a matrix of normals, with LAPACK's signs",
              "orthogonal(3)", orthogonal<false>),
      control("cube_directions", "a point in a cube, over its length", "sphere(3)", sphere<true>),
      control("reservoir", "draws below i, where i + 1 is due", "subset(100,10)", reservoir),
  };
}

}  // namespace randassay::generators::flawed
