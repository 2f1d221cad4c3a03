// von_mises(mean,kappa): an angle with a density proportional to exp(kappa cos(x - mean)), wrapped
// to [-π, π] as NumPy, SciPy and PyTorch draw it. von_mises(0,kappa,loc=mean) is not wrapped.
#include <boost/math/quadrature/gauss.hpp>
#include <numbers>

#include "stats/laws/laws.hpp"

namespace randassay::stats {

using std::numbers::pi;

class VonMisesLaw final : public TailLaw {
 public:
  explicit VonMisesLaw(Parameters given)
      : mode_(std::remainder(given[0], 2 * pi)), kappa_(given[1]) {
    if (kappa_ < 0) throw ArgumentError("kappa must be 0 or more");
    whole_ = 2 * integral_from(0);
    wrapped_ = mode_ == 0 ? 0 : beyond(pi - std::abs(mode_));
  }

  double quantile(double p) const override { return p > 0 ? Law::quantile(p) : -pi; }
  double upper_quantile(double p) const override { return p > 0 ? Law::upper_quantile(p) : pi; }

  // The sampler of Best and Fisher (Appl. Statist. 28, 1979) takes the arccosine of a number that
  // is off by a few roundoffs. It then adds the mean, and wraps by adding and subtracting π.
  double arithmetic_error(double x, Roundoff roundoff) const override {
    const double cosine_error = 8 * roundoff.work;
    const double slope = std::isinf(x) ? 1 : std::abs(std::sin(x - mode_));
    return roundoff.output * (std::abs(mode_) + 4 * pi) +
           cosine_error / std::max(slope, std::sqrt(cosine_error / 2));
  }

 private:
  // The integral of exp(kappa (cos t - 1)) from an angle to π. In v = tan(t / 4) the exponent is
  // rational. The range ends where the integrand has fallen by e^-36, so one rule suits any kappa.
  double integral_from(double angle) const {
    const double from = std::tan(std::min(angle, pi) / 4);
    const double first_sine = 2 * from / (1 + from * from);  // Of half the angle.
    const double last_square = std::min(1.0, first_sine * first_sine + 18 / kappa_);
    const double to = std::sqrt(last_square) / (1 + std::sqrt(1 - last_square));
    const auto integrand = [&](double v) {
      const double inverse = 1 / (1 + v * v);
      const double sine = 2 * v * inverse;
      return std::exp(-2 * (kappa_ * sine * sine)) * inverse;
    };
    return boost::math::quadrature::gauss<double, 25>::integrate(integrand, from, to);
  }

  // The probability of lying that far or further on one side of the mode.
  double beyond(double angle) const { return integral_from(angle) / whole_; }

  double tail(Tail which, double x) const override {
    if (std::abs(x) >= pi) return (which == Tail::lower) == (x > 0) ? 1 : 0;
    // Mirrored so that the mode is not negative. The lowest values then come from beyond π.
    if (mode_ < 0) which = other(which);
    const double angle = mode_ < 0 ? mode_ - x : x - mode_;
    double outer = 0;
    if (angle < -pi) {
      outer = wrapped_ - beyond(angle + 2 * pi);
    } else {
      outer = angle <= 0 ? wrapped_ + beyond(-angle) : beyond(angle) - wrapped_;
    }
    outer = std::clamp(outer, 0.0, 1.0);
    return (which == Tail::lower) == (angle <= 0) ? outer : 1 - outer;
  }

  double mode_;
  double kappa_;
  double whole_;
  double wrapped_;
};

template LawFactory make_law<VonMisesLaw>;

}  // namespace randassay::stats
