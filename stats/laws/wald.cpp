// wald(mean,shape): the inverse Gaussian, with the variance mean^3 / shape. NumPy calls the shape
// its scale, and SciPy's is invgauss(mean / shape, scale=shape).
#include <numbers>

#include "stats/laws/laws.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::stats {
namespace {

double normal_density(double z) { return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi); }

// P(Z > z) over the density at z. Far out it is Laplace's continued fraction.
double mills_ratio(double z) {
  if (z < 12) return normal_cdf(-z) / normal_density(z);
  double fraction = z;
  for (int i = 12; i > 0; --i) fraction = z + i / fraction;
  return 1 / fraction;
}

}  // namespace

class WaldLaw final : public TailLaw {
 public:
  explicit WaldLaw(Parameters given)
      : mean_(positive(given[0], "mean")), shape_(positive(given[1], "shape")) {}

  double quantile(double p) const override { return p > 0 ? Law::quantile(p) : 0; }
  double mean() const override { return mean_; }
  double variance() const override { return mean_ * mean_ * (mean_ / shape_); }

  // The sampler of Michael, Schucany and Haas (Amer. Statist. 30, 1976) takes a root of a quadratic
  // in a normal draw. The normal's error is carried through. The usual formula for the root also
  // cancels, by the square of x / mean or its reciprocal, which may cost up to half of the digits.
  double arithmetic_error(double x, Roundoff roundoff) const override {
    if (x <= 0) return 0;
    const double ratio = std::max(x / mean_, mean_ / x);
    const double carried = 32 * roundoff.work * (1 + std::sqrt(x / shape_) / (1 + x / mean_));
    const double cancelled =
        std::min(8 * roundoff.work * ratio * ratio, std::sqrt(16 * roundoff.work));
    return x * (3 * roundoff.output + std::min(carried, 0.5) + cancelled);
  }

 private:
  // The CDF is Φ(z) + exp(2 shape / mean) Φ(-z - 2 reach). Mills's ratio keeps that from
  // overflowing.
  double tail(Tail which, double x) const override {
    const double reach = std::sqrt(shape_) / std::sqrt(x);
    const double z = reach * ((x - mean_) / mean_);
    if (!(std::abs(z) < 39)) return (which == Tail::lower) == (x > mean_) ? 1 : 0;
    if (z < -1 || (z < 1 && which == Tail::lower)) {
      const double below = normal_cdf(z) + normal_density(z) * mills_ratio(z + 2 * reach);
      return which == Tail::lower ? below : 1 - below;
    }
    // Two ratios that would cancel are taken further apart, where their difference is still linear.
    const double wider = std::max(0.0, 1e-5 * (1 + std::abs(z)) - reach);
    const double above = normal_density(z) * reach / (reach + wider) *
                         (mills_ratio(z - wider) - mills_ratio(z + 2 * reach + wider));
    return which == Tail::upper ? above : 1 - above;
  }

  double mean_;
  double shape_;
};

template LawFactory make_law<WaldLaw>;

}  // namespace randassay::stats
