#include "stats/laws/special.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/log1p.hpp>
#include <cmath>
#include <numbers>

#include "stats/numerics/boost_policy.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {
namespace {

double certain(Tail tail, Tail side) { return tail == side ? 1 : 0; }

}  // namespace

double shape_exponent(double shape, double excess) {
  return excess <= -shape ? INFINITY : -shape * boost::math::log1pmx(excess / shape, BoostPolicy());
}

double corrected_normal_tail(Tail tail, double root, double correction) {
  const double term = correction * std::exp(-root * root / 2) / std::sqrt(2 * std::numbers::pi);
  return std::clamp(tail == Tail::lower ? normal_cdf(root) + term : normal_cdf(-root) - term, 0.0,
                    1.0);
}

// The terms c0 and c1 of DLMF 8.12.8, and near the centre, where those cancel, their series.
double large_gamma_tail(Tail tail, double a, double excess) {
  const double root = std::copysign(std::sqrt(2 * shape_exponent(a, excess)), excess);
  const double eta = root / std::sqrt(a);
  const double mu = excess / a;
  double c0 = -1.0 / 3 + eta * (1.0 / 12 + eta * (-2.0 / 135 + eta / 864));
  double c1 = -1.0 / 540 + eta * (-1.0 / 288 + eta / 378);
  if (std::abs(eta) > 0.01) {
    c0 = 1 / mu - 1 / eta;
    c1 = 1 / (eta * eta * eta) - (1 / (mu * mu) + 1 / mu + 1.0 / 12) / mu;
  }
  return corrected_normal_tail(tail, root, -(c0 + c1 / a) / std::sqrt(a));
}

// The same two terms, from integrating the density by parts twice in the root. Near the centre
// they cancel, and are so nearly straight that a chord gives them.
double large_beta_tail(Tail tail, double a, double b, double excess) {
  const double sd = std::sqrt(a / (a + b) * b);
  const double stirling = (1 / (a + b) - 1 / a - 1 / b) / 12;
  const auto root_at = [&](double e) {
    return std::copysign(std::sqrt(2 * (shape_exponent(a, e) + shape_exponent(b, -e))), e);
  };
  const auto correction_at = [&](double e, double root) {
    const double u = e / sd;
    return 1 / root - (1 + stirling) / u + (1 + e / a) * (1 - e / b) / (u * u * u) -
           1 / (root * root * root);
  };
  const double root = root_at(excess);
  const double near = sd / 32;
  if (std::abs(excess) >= near)
    return corrected_normal_tail(tail, root, correction_at(excess, root));
  return corrected_normal_tail(
      tail, root,
      std::lerp(correction_at(-near, root_at(-near)), correction_at(near, root_at(near)),
                (excess / near + 1) / 2));
}

double gamma_tail(Tail tail, double a, double x) {
  if (x <= 0) return certain(tail, Tail::upper);
  if (std::isinf(x)) return certain(tail, Tail::lower);
  if (a >= kLargeShape) return large_gamma_tail(tail, a, x - a);
  if (x > a * 1e-9 && shape_exponent(a, x - a) > 800)
    return certain(tail, x > a ? Tail::lower : Tail::upper);
  return tail == Tail::lower ? boost::math::gamma_p(a, x, BoostPolicy())
                             : boost::math::gamma_q(a, x, BoostPolicy());
}

double beta_tail(Tail tail, double a, double b, double x, double y) {
  if (x <= 0) return certain(tail, Tail::upper);
  if (y <= 0) return certain(tail, Tail::lower);
  if (x > y) return beta_tail(tail == Tail::lower ? Tail::upper : Tail::lower, b, a, y, x);
  const double excess = std::fma(x, a + b, -a);
  if (std::min(a, b) >= kLargeShape) return large_beta_tail(tail, a, b, excess);
  const double total = shape_exponent(a, excess) + shape_exponent(b, -excess);
  if (total > 800 && std::isfinite(total))
    return certain(tail, excess > 0 ? Tail::lower : Tail::upper);
  // Boost would round 1 - x. The gamma limit is good to a^3 / b^2 (Wise, Biometrika 37, 1950).
  if (b > 1e6 && b > 1e4 * a * std::sqrt(a))
    return gamma_tail(tail, a, -(b + (a - 1) / 2) * std::log1p(-x));
  return tail == Tail::lower ? boost::math::ibeta(a, b, x, BoostPolicy())
                             : boost::math::ibetac(a, b, x, BoostPolicy());
}

double log_gamma(double x) { return boost::math::lgamma(x, BoostPolicy()); }

}  // namespace randassay::stats
